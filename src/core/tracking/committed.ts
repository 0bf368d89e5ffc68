import type { Layer, Pending } from "../../protocol/review"
import type { Block } from "../hunks/blocks"
import { narrow, openLayer } from "../hunks/layers"
import { editsBetween } from "../hunks/lines"
import { overlap, splitLines } from "../hunks/merge"
import { mapLayers, type Moves } from "../hunks/pending"
import type { Workspace } from "../journal/workspace"
import { readSmall } from "../snapshots/git-blobs"
import { filesOfCommit, type GitFiles } from "../snapshots/git-content"
import { committedPaths } from "../snapshots/history"
import { findRepository, type Repository } from "../snapshots/repository"

/** Git may store LF where the disk has CRLF. */
const withLf = (lines: string[]) => lines.map((line) => line.replace(/\r\n$/, "\n"))

/** The user's commit keeps the hunks that it brought into HEAD: not those left unstaged, nor an agent's own commits. */
export async function keepCommitted(
  { root, store }: Workspace,
  files: Pending[],
  { from, to }: { from: string | undefined; to: string },
): Promise<Moves> {
  const moves: Moves = new Map()
  const repository = files.length > 0 && (await findRepository(root))
  if (!repository) return moves
  const none: GitFiles = new Map()
  const [older, newer] = await Promise.all([
    // An amended commit may have been collected.
    from ? filesOfCommit(repository, from).catch(() => none) : none,
    filesOfCommit(repository, to),
  ])
  const differs = (path: string) => JSON.stringify(older.get(path)) !== JSON.stringify(newer.get(path))
  const changed = files.filter(({ path }) => differs(path))
  const whole = await committedPaths(store, root, to, new Map(changed.map(({ path, all }) => [path, all.now])))

  for (const pending of changed) {
    const { path } = pending
    const keepParts = async (layer: Layer) => {
      const marked = await openLayer(store, path, layer)
      if (!marked) return layer
      const wasIn = await holderOf(repository, older.get(path)?.id, marked.lines)
      const isIn = await holderOf(repository, newer.get(path)?.id, marked.lines)
      return narrow(store, layer, { ...marked, blocks: marked.blocks.filter((block) => wasIn(block) || !isIn(block)) })
    }
    moves.set(path, whole.has(path) ? null : await mapLayers(pending, keepParts))
  }
  return moves
}

/** Tells whether a committed version has a hunk of `lines` as it is there. */
async function holderOf(repository: Repository, id: string | undefined, lines: string[]) {
  const bytes = id && (await readSmall(repository, [id])).get(id)
  if (!bytes) return () => false
  const differences = editsBetween(withLf(lines), withLf(splitLines(bytes)))
  // A diff may put lines that are still missing on either side of equal neighbours, so touching counts as differing.
  const touches = (block: Block, { start, end }: { start: number; end: number }) =>
    block.start === block.end && start <= block.end && block.start <= end
  return (block: Block) => !differences.some((edit) => overlap(edit, block) || touches(block, edit))
}
