import { randomUUID } from "node:crypto"
import { ParallaxError } from "../../base/errors"
import { pathsOf } from "../../base/lists"
import { count } from "../../base/words"
import type { Comment } from "../../protocol/review"
import type { WorkspaceState } from "../../protocol/workspace"
import { isText, linesOf, readVersions } from "../hunks/layers"
import { editsBetween, rangeAfter, readable } from "../hunks/lines"
import { splitLines } from "../hunks/merge"
import type { Workspace } from "../journal/workspace"
import { checkPath } from "../snapshots/paths"
import type { SnapshotStore } from "../snapshots/store"
import { entriesIn } from "../tracking/originals"
import { secrecyIn } from "./confidential"

const QUOTED_LINES = 20
const QUOTED_WIDTH = 300

/** `content` is the text that the user saw, saved or not. With no lines, the comment is on the whole file. */
export interface NewComment extends Pick<Comment, "path" | "start" | "end" | "text"> {
  content: string
  /** Lines that the agent deleted at this place. */
  deleted?: string[]
  /** The comment is on those alone, and its lines only say where they were. */
  isOnDeleted?: boolean
}

export function prefixed(lines: string[], prefix: string, limit = QUOTED_LINES) {
  const shown = lines.slice(0, limit).map((line) => prefix + line.slice(0, QUOTED_WIDTH))
  return lines.length > limit ? [...shown, `${prefix}[${count(lines.length - limit, "more line")}]`] : shown
}

export async function addComment({ store, journal }: Workspace, given: NewComment) {
  const { content, path, start, end, text, deleted = [], isOnDeleted } = given
  checkPath(path)
  if (!text.trim()) throw new ParallaxError("The comment is empty. Write what should change.", "INVALID_INPUT")
  const bytes = Buffer.from(content)
  const isQuotable = !secrecyIn(await journal.read())(path)
  const present = isOnDeleted ? [] : splitLines(bytes).slice(start, end).map(readable)
  const quote = isQuotable ? [...prefixed(deleted, "> [deleted] "), ...prefixed(present, "> ")].join("\n") : ""
  const comment = { id: randomUUID(), path, start, end, quote, text: text.trim(), blob: await store.write(bytes) }
  await journal.transact((draft) => draft.append({ type: "review-commented", comment }))
  return comment.id
}

/** Each comment at the lines that its own have become. */
export async function placeComments(store: SnapshotStore, { review, seen }: WorkspaceState): Promise<Comment[]> {
  if (!seen || review.comments.length === 0) return []
  const present = await entriesIn(store, seen, pathsOf(review.comments))
  const placed: Comment[] = []
  for (const comment of review.comments) {
    const [then, now] = [{ mode: "100644", blob: comment.blob } as const, present.get(comment.path) ?? null]
    const blobs = await readVersions(store, [then, now])
    const [older, newer] = [linesOf(blobs, then), linesOf(blobs, now)]
    const canFollow = now && isText(older) && isText(newer) && comment.end > comment.start
    const edits = canFollow ? editsBetween(older.map(readable), newer.map(readable)) : []
    placed.push({ ...comment, ...rangeAfter(edits, comment) })
  }
  return placed
}

export function placeOf({ path, start, end }: Pick<Comment, "path" | "start" | "end">) {
  if (end <= start) return path
  return `${path}:${start + 1}${end > start + 1 ? `-${end}` : ""}`
}

/** All comments as one message to the agent. */
export function reviewMessage(comments: Comment[]) {
  const inOrder = comments.toSorted((a, b) => a.path.localeCompare(b.path) || a.start - b.start)
  return [
    `I reviewed your changes and have ${count(comments.length, "comment")}. Address each one.`,
    ...inOrder.map((comment) => [placeOf(comment), comment.quote, comment.text].filter(Boolean).join("\n")),
  ].join("\n\n")
}
