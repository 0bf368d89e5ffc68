import { parse } from "acorn"
import { contains, type Package, type ProjectFiles } from "./packages"

const SERVED_SCRIPT = /(^|\/)_?(static|assets|public|templates|wwwroot)\/.*\.m?js$/
/** Parsing holds the thread. */
const MOST_CHARS = 500_000

function parses(text: string, sourceType: "script" | "module") {
  try {
    return Boolean(parse(text, { ecmaVersion: "latest", sourceType }))
  } catch {
    return false
  }
}

/**
 * Those of `paths` that a server in another language hands to browsers as they are, and that parse. Such a project has
 * no JavaScript toolchain to ask a check of.
 */
export async function soundBrowserScripts(paths: string[], files: ProjectFiles, packages: Package[]) {
  const sound: string[] = []
  for (const path of paths) {
    const isServed = !packages.some(({ ecosystem, dir }) => ecosystem === "node" && contains(dir, path))
    const text = isServed && SERVED_SCRIPT.test(path) ? await files.read(path) : null
    if (text !== null && text.length <= MOST_CHARS && (parses(text, "script") || parses(text, "module")))
      sound.push(path)
  }
  return sound
}
