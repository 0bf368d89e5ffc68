import { tmpdir } from "node:os"
import { isAbsolute, resolve } from "node:path"
import { uniq } from "es-toolkit"
import { realPathOf, within } from "../../base/files/paths"
import type { Workspace } from "../journal/workspace"
import { Spelling } from "../snapshots/spelling"
import { STATE_FOLDER } from "../store/paths"

/** Where a write really lands. `path` is relative to the root for `inside`, otherwise absolute. */
export interface Target {
  place: "inside" | "outside" | "temporary" | "records"
  path: string
  /** The name that it was asked for by, relative to the root. */
  asked: string
}

export async function locate({ root, paths }: Workspace, requested: string): Promise<Target> {
  const named = resolve(root, requested)
  const real = await realPathOf(named)
  const asked = within(root, named) ?? named
  const inside = within(root, real)
  const isState = (path: string) => path.toLowerCase().split("/")[0] === STATE_FOLDER
  if (
    isState(asked) ||
    isState(inside ?? "") ||
    (inside === null && within(await realPathOf(paths.home), real) !== null)
  ) {
    return { place: "records", path: real, asked }
  }
  if (inside) return { place: "inside", path: await new Spelling(root).ofTarget(inside), asked }
  const isDirect = isAbsolute(requested) && within(root, named) === null
  return { place: isDirect && (await isTemporary(root, real)) ? "temporary" : "outside", path: real, asked }
}

/** A project can itself live in the temporary folder, and then its neighbours are no scratch files. */
async function isTemporary(root: string, file: string) {
  const folders = await Promise.all(uniq([tmpdir(), "/tmp"]).map((folder) => realPathOf(folder)))
  return folders.some((folder) => {
    const top = within(folder, file)?.split("/")[0]
    return top !== undefined && top !== within(folder, root)?.split("/")[0]
  })
}
