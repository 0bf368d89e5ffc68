import { join } from "node:path"
import { findNodeAtLocation, getNodeValue, parseTree } from "jsonc-parser"
import { ParallaxError } from "../../base/errors"
import { readConfigText } from "../../core/config/file"
import { requireConfig } from "../../core/config/parse"
import { readJsonc } from "../../core/config/read-jsonc"
import type { Config } from "../../protocol/config"
import { HorizonConfig07 } from "./old-plans"

/** A broken file is refused, as 0.7.4 refused it: to skip it could drop the approvals that it asks for. */
export async function horizonConfig07(home: string) {
  const file = join(home, "horizon", "config.json")
  const text = ((await readConfigText(file)) ?? "").replace(/^\uFEFF/, "")
  const { tree, fault } = readJsonc(text)
  const value: unknown = tree && getNodeValue(tree)
  const { data, error } = HorizonConfig07.safeParse(value ?? {})
  if (data && !fault) return data
  const problem =
    !fault && error?.issues[0]?.path.length
      ? '"autonomyLevel" must be "full", "semi" or "supervised"'
      : "it is not a JSON object"
  throw new ParallaxError(
    `${file}, from parallax-opencode: ${problem}. Correct or delete it, or set horizon.autonomy in the project's config.`,
    "INVALID_INPUT",
  )
}

/**
 * The config, with 0.7.4's `autonomyLevel` where the project names no autonomy. That file is not guarded against
 * agents, so nothing else is taken from it: this one value can only ask for more approvals than the default.
 */
export async function configWithOldAutonomy(home: string, text: string | null): Promise<Config> {
  const config = requireConfig(text)
  const tree = parseTree(text ?? "")
  if (tree && findNodeAtLocation(tree, ["horizon", "autonomy"])) return config
  const autonomy = (await horizonConfig07(home)).autonomyLevel ?? config.horizon.autonomy
  return { ...config, horizon: { ...config.horizon, autonomy } }
}
