import { realpath } from "node:fs/promises"
import { dirname, isAbsolute, join, resolve } from "node:path"
import { fileURLToPath } from "node:url"
import { exists, readJson } from "../../base/files/files"

export const PREDECESSOR = "parallax-opencode"

const PREDECESSOR_PACKAGE = /^(?:parallax-opencode|parallax-engine|@parallax\/opencode)(?:@|$)/
const PREDECESSOR_FILE = /[\\/]parallax-engine\.js$/
/** Where npm and VS Code put us. After an upgrade, the path may be all that is left to go by. */
const USUAL_FOLDER = /[\\/]parallax(?:\.parallax-\d[^\\/]*)?[\\/]dist[\\/]plugin$/

type Identity =
  | {
      kind: "parallax"
      /** The plugin directory, with links resolved. */
      folder: string
      version: string | null
      /** `older` is a build that cannot give way to another copy. */
      state: "present" | "older" | "missing"
    }
  | { kind: "predecessor" }
  | { kind: "other" }

/** Read by hand, since the plugin's entry does without zod. */
async function manifestIn(folder: string) {
  const fields = Object(await readJson(join(folder, "package.json")).catch(() => null)) as Record<string, unknown>
  const [name, version, publisher] = [fields.name, fields.version, fields.publisher].map((value) =>
    typeof value === "string" ? value : undefined,
  )
  return { name, version, publisher }
}

/** The path that a plugin entry names, or null for a package. `base` is the folder of the config that lists it. */
export function pathOfSpec(spec: string, base: string): string | null {
  if (!spec.startsWith("file://")) return spec.startsWith(".") || isAbsolute(spec) ? resolve(base, spec) : null
  try {
    return resolve(fileURLToPath(spec))
  } catch {
    return null
  }
}

/** Whose plugin an entry is. The npm name `parallax` belongs to somebody else, so only a path can be ours. */
export async function identify(spec: string, base: string): Promise<Identity> {
  const path = pathOfSpec(spec, base)
  if (!path) return { kind: PREDECESSOR_PACKAGE.test(spec) ? "predecessor" : "other" }
  if (PREDECESSOR_FILE.test(path)) return { kind: "predecessor" }

  const named = path.replace(/[\\/]index\.js$/, "")
  const manifest = await manifestIn(named)
  const packageName = /[\\/]dist[\\/]plugin\.js$/.test(path) ? (await manifestIn(dirname(dirname(path)))).name : null
  if ([manifest.name, packageName].includes(PREDECESSOR)) return { kind: "predecessor" }

  const isOurPackage = manifest.name === "parallax" && manifest.publisher === "parallax"
  const given = isOurPackage ? join(named, "dist", "plugin") : named
  const folder = await realpath(given).catch(() => given)
  const has = (file: string) => exists(join(folder, file)).catch(() => false)
  if (!(await has("index.js")))
    return USUAL_FOLDER.test(given) ? { kind: "parallax", folder, version: null, state: "missing" } : { kind: "other" }
  if (!(await has("agents/parallax.md")) || !(await has("agents/synthesiser.md"))) return { kind: "other" }

  const { version } = await manifestIn(folder)
  if (version) return { kind: "parallax", folder, version, state: "present" }
  const ofThePackage = await manifestIn(join(folder, "../.."))
  return { kind: "parallax", folder, version: ofThePackage.version ?? null, state: "older" }
}
