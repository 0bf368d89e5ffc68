import { homedir } from "node:os"
import { dirname, join, resolve } from "node:path"
import { uniqBy } from "es-toolkit"
import { exists } from "../../base/files/files"
import type { Environment } from "../../protocol/checks"

export type Scope = "global" | "project"

/** Where OpenCode reads config from. */
export interface Place {
  scope: Scope
  /** The folder of its `agents/`, `skills/` and `plugins/`. */
  folder: string | null
  /** In the order in which OpenCode reads them. The first `opencode.json` is the one to create. */
  files: string[]
  /** OpenCode 1 takes only the last `plugin` list among these files. Elsewhere it joins the lists. */
  lastListWins: boolean
  /** The options that point `parallax install` at this place, or null if none do. */
  flags: string | null
}

export interface Where {
  /** The project's folder. */
  root: string
  /** Stands in for OPENCODE_CONFIG_DIR and the default folder. */
  configDir?: string
  env?: Environment
  home?: string
}

const filesIn = (folder: string) => ["opencode.json", "opencode.jsonc"].map((name) => join(folder, name))

const defaultFolder = ({ env = process.env, home = homedir() }: Where) =>
  resolve(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode")

function globalFolder(where: Where) {
  const { env = process.env, home = homedir() } = where
  const given = (where.configDir || env.OPENCODE_CONFIG_DIR)?.replace(/^~(?=[\\/]|$)/, () => home)
  return given ? resolve(given) : defaultFolder(where)
}

function globalPlace(folder: string, where: Where): Place {
  const isDefault = folder === defaultFolder(where)
  const files = [...(isDefault ? [join(folder, "config.json")] : []), ...filesIn(folder)]
  const flags = folder === globalFolder({ ...where, configDir: undefined }) ? "" : `--config-dir "${folder}"`
  return { scope: "global", folder, files, lastListWins: isDefault, flags }
}

function projectPlace(root: string): Place {
  const folder = join(root, ".opencode")
  const files = [...filesIn(root), ...filesIn(folder)]
  return { scope: "project", folder, files, lastListWins: false, flags: "--project" }
}

function singleFile(file: string): Place {
  return { scope: "global", folder: null, files: [file], lastListWins: false, flags: null }
}

/** The place that `install` writes to. */
export const placeOf = (scope: Scope, where: Where): Place =>
  scope === "project" ? projectPlace(where.root) : globalPlace(globalFolder(where), where)

/** Every place that an OpenCode started in `root` reads. */
export async function placesInForce(where: Where): Promise<Place[]> {
  const { env = process.env, home = homedir() } = where
  const places = [placeOf("global", where)]
  if (!where.configDir) {
    places.push(globalPlace(defaultFolder(where), where), globalPlace(join(home, ".opencode"), where))
    if (env.OPENCODE_CONFIG) places.push(singleFile(resolve(env.OPENCODE_CONFIG)))
  }
  for (let folder = where.root; ; folder = dirname(folder)) {
    places.push(projectPlace(folder))
    if (dirname(folder) === folder || (await exists(join(folder, ".git")))) break
  }
  return uniqBy(places, ({ folder }) => folder)
}
