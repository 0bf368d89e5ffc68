import { posix } from "node:path"

/** Whether `path` is `dir` or below it. Both are relative to the root, which is `.`. */
export const isWithin = (dir: string, path: string) => dir === "." || path === dir || path.startsWith(`${dir}/`)

/** Every folder that holds one of `paths` at any depth, the root included. */
export function foldersOf(paths: Iterable<string>) {
  const folders = new Set(["."])
  for (const path of paths) {
    for (let dir = posix.dirname(path); !folders.has(dir); dir = posix.dirname(dir)) folders.add(dir)
  }
  return folders
}
