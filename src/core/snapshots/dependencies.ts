import { join, posix } from "node:path"
import { statOf } from "./disk"
import { foldersAbove } from "./paths"

/** Small caches, left out without a word. */
export const CACHES = ["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"]

const PACKAGES = "node_modules"
const MARKERS = ["pyvenv.cfg", "CACHEDIR.TAG"]

export const isInCache = (path: string) => foldersAbove(path).some((folder) => CACHES.includes(posix.basename(folder)))

export async function isDependencyFolder(root: string, folder: string) {
  if (posix.basename(folder) === PACKAGES) return (await statOf(join(root, folder)))?.isDirectory() ?? false
  return (await Promise.all(MARKERS.map((name) => statOf(join(root, folder, name))))).some(Boolean)
}

/** The outermost dependency folders that these paths give away. */
export function dependencyFoldersIn(paths: string[]) {
  const found = new Set<string>()
  for (const path of paths) {
    const at = `/${path}`.indexOf(`/${PACKAGES}/`)
    if (at >= 0) found.add(path.slice(0, at + PACKAGES.length))
    else if (MARKERS.some((name) => path.endsWith(`/${name}`))) found.add(posix.dirname(path))
  }
  return [...found].filter((folder) => !foldersAbove(folder).some((above) => found.has(above)))
}
