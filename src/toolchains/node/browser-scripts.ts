import { isWithin } from "../../base/files/paths"
import { areValidJavaScript } from "../../base/syntax/valid-javascript"
import type { Package, ProjectFiles } from "../toolchain"

const SERVED_SCRIPT = /(^|\/)_?(static|assets|public|templates|wwwroot)\/.*\.m?js$/
const MOST_CHARS = 500_000

/**
 * Those of `paths` that a server in another language hands to browsers as they are, and that parse. Such a project has
 * no JavaScript toolchain to ask a check of.
 */
export async function soundBrowserScripts(paths: string[], files: ProjectFiles, packages: Package[]) {
  const scripts = new Map<string, string>()
  for (const path of paths) {
    const isServed = !packages.some(({ ecosystem, dir }) => ecosystem === "node" && isWithin(dir, path))
    const text = isServed && SERVED_SCRIPT.test(path) ? await files.read(path) : null
    if (text !== null && text.length <= MOST_CHARS) scripts.set(path, text)
  }
  const areValid = await areValidJavaScript([...scripts.values()])
  return [...scripts.keys()].filter((_, at) => areValid[at])
}
