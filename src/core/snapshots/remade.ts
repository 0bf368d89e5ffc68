// Which ignored files a build, an install or a tool makes again. They are not kept, and so never fill the review.
import { posix } from "node:path"
import { TOOLCHAINS } from "../../toolchains"
import { fileKind, fromFileNames, inToolFolder, VENDORED } from "../../toolchains/file-kinds"
import { isDependencyFolder } from "./dependencies"

type Listing = Pick<ReadonlySet<string>, "has">

const FOLDERS = new Set([
  ...["build", "_build", "out", "target", "obj", "bin", "_site", "coverage", "test-results", ...VENDORED],
  ...fromFileNames(({ remadeFolders }) => remadeFolders),
])
const DISTRIBUTION = /^dist([-_].+)?$/
const FOLDERS_BESIDE = fromFileNames(({ remadeBeside }) => remadeBeside)
const FILES = /\.(map|pid|swp|swo)$|(^|\/)\.idea\/workspace\.xml$/

export async function isRemadeFolder(root: string, folder: string, content: Listing) {
  const name = posix.basename(folder)
  if (FOLDERS.has(name) || DISTRIBUTION.test(name) || inToolFolder(`${folder}/`)) return true
  const isBeside = (file: string) => content.has(posix.join(folder, "..", file))
  return (
    FOLDERS_BESIDE.some(([names, files]) => names.test(name) && files.some(isBeside)) ||
    isDependencyFolder(root, folder)
  )
}

export function isRemadeFile(path: string, content: Listing) {
  if (FILES.test(path) || fileKind(posix.basename(path)) === "output") return true
  return TOOLCHAINS.some(({ files }) => files.isRemadeFile?.(path, (other) => content.has(other)))
}
