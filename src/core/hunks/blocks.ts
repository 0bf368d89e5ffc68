import { digest } from "../../base/hash"
import type { Authorship } from "../../protocol/review"
import { editsBetween, growthOf, sameLines } from "./lines"
import { applyReplacements, overlap, type Replacement } from "./merge"

// Hunks are carried through every later edit and never found afresh. A new diff could pair other lines, and hand
// the user's to the agent.

/** A hunk, as the replacement that undoes it. */
export interface Block extends Replacement {
  id: string
  author: Authorship
}

/** A text and its unreviewed hunks, in order. */
export interface Marked {
  lines: string[]
  blocks: Block[]
}

/** `restore` is the user's write of content that may be anybody's. */
export type Writer = "agent" | "unknown" | "user" | "restore"

const CAUTION: Authorship[] = ["agent", "unknown", "both"]

export const mostCautious = (authors: Authorship[]) => CAUTION.findLast((one) => authors.includes(one)) ?? "agent"

const shifted = <T extends Replacement>(item: T, by: number): T => ({
  ...item,
  start: item.start + by,
  end: item.end + by,
})

/** `seed` names the versions, so that the same edit gets the same ids in every process. */
export function blocksBetween(older: string[], newer: string[], author: Authorship, seed: string): Block[] {
  return editsBetween(newer, older).map((edit, index) => ({ ...edit, author, id: `${seed}${index.toString(36)}` }))
}

/** The hunks after someone has turned the text into `next`. */
export function follow({ lines, blocks }: Marked, next: string[], writer: Writer, seed: string): Marked {
  const isUsers = writer === "user" || writer === "restore"
  const found = editsBetween(lines, next)
  const edits = isUsers ? slideOntoBlocks(lines, found, blocks) : found
  const standing = isUsers ? blocks : blocks.flatMap((block) => (block.author === "both" ? cut(block, edits) : block))
  const result: Block[] = []
  let shift = 0
  for (const cluster of clustersOf(standing, edits, isUsers ? null : writer)) {
    const start = cluster.start + shift
    const apply = (list: Replacement[]) =>
      applyReplacements(
        lines.slice(cluster.start, cluster.end),
        list.map((one) => shifted(one, -cluster.start)),
      )
    const [first] = cluster.blocks
    const authors = cluster.blocks.map(({ author }) => author)
    if (cluster.edits.length === 0) {
      result.push(...cluster.blocks.map((block) => shifted(block, shift)))
    } else if (!isUsers || (first && writer === "restore" && !authors.includes("both"))) {
      const author = mostCautious([...authors, isUsers ? "unknown" : writer])
      const parts = blocksBetween(apply(cluster.blocks), apply(cluster.edits), author, digest([seed, start], 10))
      result.push(...parts.map((block) => shifted(block, start)))
    } else if (first) {
      const [older, newer] = [apply(cluster.blocks), apply(cluster.edits)]
      const shared: Block = { id: first.id, author: "both", start, end: start + newer.length, lines: older }
      if (!sameLines(older, newer)) result.push(shared)
    }
    for (const edit of cluster.edits) shift += growthOf(edit)
  }
  return { lines: next, blocks: result }
}

export function undoBlocks({ lines, blocks }: Marked, undone: Block[]): Marked {
  let shift = 0
  const rest = blocks.flatMap((block) => {
    if (!undone.includes(block)) return shifted(block, shift)
    shift += growthOf(block)
    return []
  })
  return { lines: applyReplacements(lines, undone), blocks: rest }
}

/** A last line with no line end would run into one that the user has put after it. */
export function wouldJoinLines(text: string[], { start, end, lines }: Replacement) {
  const isOpen = (line: string | undefined) => line !== undefined && !line.endsWith("\n")
  return (end < text.length && isOpen(lines.at(-1))) || (lines.length > 0 && isOpen(text[start - 1]))
}

interface Cluster extends Replacement {
  blocks: Block[]
  edits: Replacement[]
  authors: Set<Authorship | null>
}

/** Groups what overlaps. An edit by `author` also joins its neighbours of the same author. */
function clustersOf(blocks: Block[], edits: Replacement[], author: Authorship | null): Cluster[] {
  const items = [
    ...blocks.map((block) => ({ ...block, blocks: [block], edits: [], authors: new Set([block.author]) })),
    ...edits.map((edit) => ({ ...edit, blocks: [], edits: [edit], authors: new Set([author]) })),
  ].sort((a, b) => a.start - b.start || a.end - b.end)
  const clusters: Cluster[] = []
  for (const item of items) {
    const last = clusters.at(-1)
    const isAlike = (one: Cluster) => author !== null && one.authors.size === 1 && one.authors.has(author)
    if (!last || !(overlap(last, item) || (last.end === item.start && isAlike(last) && isAlike(item)))) {
      clusters.push(item)
      continue
    }
    last.end = Math.max(last.end, item.end)
    last.blocks.push(...item.blocks)
    last.edits.push(...item.edits)
    for (const one of item.authors) last.authors.add(one)
  }
  return clusters
}

/** Takes an agent's new edits out of a hunk that holds lines of the user's, so that undoing them brings those back. */
function cut(block: Block, edits: Replacement[]): Block[] {
  const inside = edits.filter((edit) => overlap(edit, block))
  if (inside.length === 0) return [block]
  const starts = [block.start, ...inside.map(({ end }) => end)]
  return starts
    .map((start, index) => ({ start, end: inside[index]?.start ?? block.end }))
    .filter(({ start, end }) => start < end)
    .map((range, index) =>
      index === 0 ? { ...block, ...range } : { ...block, ...range, id: digest([block.id, range], 11), lines: [] },
    )
}

/** Of two equal lines, nothing says which one the user deleted. If one is the agent's, it was that one. */
function slideOntoBlocks(lines: string[], edits: Replacement[], blocks: Block[]) {
  const isOnBlock = (edit: Replacement) => blocks.some((block) => block.end > block.start && overlap(edit, block))
  const slid: Replacement[] = []
  for (const [index, edit] of edits.entries()) {
    const places = [edit]
    if (edit.lines.length === 0 && !isOnBlock(edit)) {
      const [floor, ceiling] = [slid.at(-1)?.end ?? 0, edits[index + 1]?.start ?? lines.length]
      const canRise = ({ start, end }: Replacement) => start > floor && lines[start - 1] === lines[end - 1]
      const canSink = ({ start, end }: Replacement) => end < ceiling && lines[start] === lines[end]
      for (let at = edit; canRise(at); at = shifted(at, -1)) places.push(shifted(at, -1))
      for (let at = edit; canSink(at); at = shifted(at, 1)) places.push(shifted(at, 1))
    }
    slid.push(places.find(isOnBlock) ?? edit)
  }
  return slid
}
