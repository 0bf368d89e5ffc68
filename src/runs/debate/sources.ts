import { readFile, realpath, stat } from "node:fs/promises"
import { resolve } from "node:path"
import { within } from "../../base/files/paths"
import type { Workspace } from "../../core/journal/workspace"
import { holdsSecrets } from "../../toolchains/file-kinds"
import { type Entry, NOT_STORED } from "../../protocol/content"
import type { Debate } from "../../protocol/debate"
import { type FindSource, PLAN, type Source } from "./citations"

const MAX_BYTES = 10 * 1024 * 1024

/** Null when it lies outside the root. */
export const pathInRoot = (root: string, written: string) => within(root, resolve(root, written.replaceAll("\\", "/")))

export async function readSource(root: string, written: string): Promise<Source> {
  const outside = { problem: "It is outside the project." }
  const path = pathInRoot(root, written)
  if (path === null) return outside
  try {
    const real = await realpath(resolve(root, path))
    const stats = await stat(real)
    if (!stats.isFile()) return null
    if (pathInRoot(root, real) === null) return outside
    if (holdsSecrets(real)) return { problem: "Members may not read it." }
    return stats.size > MAX_BYTES
      ? { problem: "It is too large to check." }
      : { path, versions: [await readFile(real, "utf8")] }
  } catch {
    return null
  }
}

/** Where one reply's citations are looked up. The files of a diff are read as they were reviewed. */
export function sourcesOf({ root, store }: Workspace, { setup, turns }: Debate): FindSource {
  const { kind, topic, diff } = setup
  const plan = diff ? diff.plan?.text : kind === "panel" ? undefined : topic
  const cited = turns.flatMap(({ marks }) => marks.flatMap(({ citations }) => citations))
  const known = new Set([...cited.filter(({ problem }) => !problem), ...(diff?.edits ?? [])].map(({ path }) => path))
  const textOf = async (entry: Entry | null) =>
    entry && entry.mode !== NOT_STORED ? [(await store.read(entry.blob)).toString()] : []

  async function find(written: string): Promise<Source> {
    const edit = diff?.edits.find(({ path }) => path === pathInRoot(root, written) && !holdsSecrets(path))
    const versions = edit ? [...(await textOf(edit.after)), ...(await textOf(edit.before))] : []
    return edit && versions.length > 0 ? { path: edit.path, versions } : readSource(root, written)
  }

  return async (written) => {
    if (written === PLAN) return plan === undefined ? null : { path: PLAN, versions: [plan] }
    // A file that was cited in full may go by its name afterwards.
    const [only, another] = [...known].filter((path) => path.endsWith(`/${written}`))
    const source = (await find(written)) ?? (only && !another ? await find(only) : null)
    if (source && "path" in source) known.add(source.path)
    return source
  }
}
