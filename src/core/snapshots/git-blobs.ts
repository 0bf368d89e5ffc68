// Reads files from the user's objects, which a partial clone may lack and a filter may have encrypted.
import { posix } from "node:path"
import { chunk } from "es-toolkit"
import { messageOf, ParallaxError } from "../../base/errors"
import { catObjects, joinLines, joinNul, splitLines, splitNul } from "../../base/git"
import type { Repository } from "./repository"
import { MAX_FILE_BYTES } from "./working-files"

/** Those that the clone has. Asking for any other would make git fetch it. */
export async function presentAmong({ git }: Repository, ids: string[]) {
  if (ids.length === 0) return new Set<string>()
  const args = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin"]
  return new Set(splitLines(await git(args, { input: joinLines(ids) })))
}

/** The stored bytes of those blobs that are present and small enough to store. */
export async function readSmall(repository: Repository, wanted: string[]) {
  const { git } = repository
  const ids = [...(await presentAmong(repository, wanted))]
  const rows = splitLines(await git(["cat-file", "--batch-check", "--buffer"], { input: joinLines(ids) }))
  return catObjects(
    git,
    ids.filter((_, index) => Number(rows[index]?.split(" ")[2]) <= MAX_FILE_BYTES),
  )
}

/** The attribute, for each of these files that a checkout rewrites in more than its line ends. LFS would download. */
export async function conversionsOf({ git }: Repository, paths: string[]) {
  if (paths.length === 0) return new Map<string, string>()
  const args = ["check-attr", "-z", "--stdin", "filter", "working-tree-encoding", "ident"]
  const rows = chunk(splitNul(await git(args, { input: joinNul(paths) })), 3)
  const applied = rows.filter(([, , value = ""]) => !["unspecified", "unset", "lfs"].includes(value))
  return new Map(applied.map(([path = "", name, value]) => [path, `${name} "${value}"`]))
}

/** The bytes that a checkout of this blob gives. `conversion` is from `conversionsOf`. */
export const readConverted = ({ git, descent }: Repository, path: string, id: string, conversion: string) =>
  git(["cat-file", "--filters", `--path=${posix.join(...descent, path)}`, id]).catch((error: unknown) => {
    throw new ParallaxError(
      `${path} could not be read through git's ${conversion}. Unlock or mend that, so that \`git checkout\` works. ${messageOf(error)}`,
      "UNAVAILABLE",
    )
  })
