import { join } from "node:path"
import { findNodeAtLocation, getNodeValue, parseTree } from "jsonc-parser"
import * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { readJsonc } from "../../base/jsonc/read"
import type { Paths } from "../../core/store/paths"
import type { Collection, Kind } from "./collection"
import { HorizonConfig07 } from "./old-plans"

const Settings = z.object({ settings: HorizonConfig07 })
export type Settings = z.infer<typeof Settings>

function parseSettings(text: string) {
  const { tree, fault } = readJsonc(text)
  return fault ? undefined : HorizonConfig07.safeParse((tree && getNodeValue(tree)) ?? {}).data
}

/** 0.7.4's Horizon config, which held for all projects. */
export function horizonSettings({ home }: Paths): Kind<Settings> {
  const file = join(home, "horizon", "config.json")
  return {
    name: "settings",
    schema: Settings,
    find: (files) => (files.exists(file) ? [file] : []),
    async *read(files) {
      const settings = await files.read(file, parseSettings)
      if (settings) yield { settings }
    },
    keyOf: () => "settings",
  }
}

/**
 * The old `autonomyLevel`, where the project's config names no autonomy. The old file is not guarded against agents,
 * so nothing else is taken from it: this one value can only ask for more approvals than the default.
 */
export async function oldAutonomy(imported: Collection<Settings>, config: string | null) {
  const tree = parseTree(config ?? "")
  if (tree && findNodeAtLocation(tree, ["horizon", "autonomy"])) return undefined
  const [broken] = await imported.unreadable()
  // To skip a broken file could drop the approvals that it asks for.
  if (broken) {
    throw new ParallaxError(
      `${broken}, from parallax-opencode: "autonomyLevel" must be "full", "semi" or "supervised", in a JSON object. ` +
        "Correct or delete it, or set horizon.autonomy in the project's config.",
      "INVALID_INPUT",
    )
  }
  const [first] = await imported.all()
  return first?.settings.autonomyLevel
}
