import { join } from "node:path"
import { findNodeAtLocation, parseTree } from "jsonc-parser"
import type { Config } from "../../protocol/config"
import { HorizonConfig07 } from "../../protocol/legacy-plans"
import { requireConfig } from "../config/parse"
import { oldJson } from "./files"

export const horizonConfig07 = (home: string) => oldJson(join(home, "horizon", "config.json"), HorizonConfig07)

/**
 * The config, with 0.7.4's `autonomyLevel` where the project names no autonomy. That file is not guarded against
 * agents, so nothing else is taken from it: this one value can only ask for more approvals than the default.
 */
export async function configWithOldAutonomy(home: string, text: string | null): Promise<Config> {
  const config = requireConfig(text)
  const tree = parseTree(text ?? "")
  if (tree && findNodeAtLocation(tree, ["horizon", "autonomy"])) return config
  const autonomy = (await horizonConfig07(home))?.autonomyLevel ?? config.horizon.autonomy
  return { ...config, horizon: { ...config.horizon, autonomy } }
}
