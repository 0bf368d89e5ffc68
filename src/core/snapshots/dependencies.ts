import { join, posix } from "node:path"
import { fromToolchains } from "../../toolchains"
import { CACHES } from "../../toolchains/file-kinds"
import { inFolderNamed } from "../../toolchains/shared/patterns"
import { statOf } from "./disk"
import { foldersAbove } from "./paths"

const PACKAGES = fromToolchains(({ installed }) => installed?.modules?.name)
const MARKERS = ["CACHEDIR.TAG", ...fromToolchains(({ installed }) => installed?.environment?.marker)]
const IN_PACKAGES = inFolderNamed(PACKAGES)

export const isInCache = (path: string) => foldersAbove(path).some((folder) => CACHES.includes(posix.basename(folder)))

export async function isDependencyFolder(root: string, folder: string) {
  if (PACKAGES.includes(posix.basename(folder))) return (await statOf(join(root, folder)))?.isDirectory() ?? false
  return (await Promise.all(MARKERS.map((name) => statOf(join(root, folder, name))))).some(Boolean)
}

/** The outermost dependency folders that these paths give away. */
export function dependencyFoldersIn(paths: string[]) {
  const found = new Set<string>()
  for (const path of paths) {
    const match = IN_PACKAGES.exec(path)
    if (match) found.add(path.slice(0, match.index + match[0].length - 1))
    else if (MARKERS.some((name) => path.endsWith(`/${name}`))) found.add(posix.dirname(path))
  }
  return [...found].filter((folder) => !foldersAbove(folder).some((above) => found.has(above)))
}
