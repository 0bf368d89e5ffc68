import * as z from "zod"
import { Entry, FileEdit, ObjectId } from "./content"
import type { JudgedFinding } from "./status"

/** `unknown` is unattributed, and may be the user's. `both` is an agent's edit that the user has since edited. */
export const Authorship = z.enum(["agent", "unknown", "both"])
export type Authorship = z.infer<typeof Authorship>

/** Lines `start` up to `end` of a layer's `now` replaced bytes `from` up to `to` of its `base`. */
const Span = z.object({
  id: z.string(),
  start: z.int(),
  end: z.int(),
  from: z.int(),
  to: z.int(),
  author: Authorship,
})

/** Unreviewed edits of one file: `base` is `now` without them. */
export const Layer = z.object({
  base: Entry.nullable(),
  now: Entry.nullable(),
  /** Null while all that differs is `author`'s, which spares a diff at every edit. */
  spans: z.array(Span).nullable(),
  author: Authorship,
})
export type Layer = z.infer<typeof Layer>

export const Pending = z.object({
  path: z.string(),
  all: Layer,
  /** The last change to edit it. An agent that keeps no changes counts by its session. */
  work: z.string().nullable(),
  /** That change's share, where the file holds earlier edits too. */
  latest: Layer.nullable(),
  sessions: z.array(z.string()),
})
export type Pending = z.infer<typeof Pending>

export const Checkpoint = z.object({
  id: z.string(),
  at: z.string(),
  kind: z.enum(["turn", "pass", "check", "restore"]),
  label: z.string(),
  tree: ObjectId,
  session: z.string().nullable(),
})
export type Checkpoint = z.infer<typeof Checkpoint>

/** What an undo or a restore wrote, and the review of those files before it. */
export const Reversal = z.object({
  id: z.string(),
  at: z.string(),
  kind: z.enum(["undo", "restore"]),
  author: Authorship,
  files: z.array(FileEdit),
  pending: z.array(Pending),
})
export type Reversal = z.infer<typeof Reversal>

/** `start` and `end` are lines of `blob`, counted from 0, with `end` left out. */
export const Comment = z.object({
  id: z.string(),
  path: z.string(),
  blob: ObjectId,
  start: z.int(),
  end: z.int(),
  quote: z.string(),
  text: z.string(),
})
export type Comment = z.infer<typeof Comment>

/** Word of an undo, for the sessions that made the edit and for the next one to begin a turn. */
const Notice = z.object({
  id: z.string(),
  text: z.string(),
  waiting: z.array(z.string()),
  delivered: z.boolean(),
  /** These heard it in a tool's result, perhaps a subagent's, so they hear it again with their next turn. */
  interrupted: z.array(z.string()),
})
export type Notice = z.infer<typeof Notice>

export const ReviewState = z.object({
  pending: z.array(Pending).default([]),
  newestWork: z.string().nullable().default(null),
  /** Files that agents created. A restore removes no others. */
  created: z.array(z.string()).default([]),
  /** These three are oldest first. */
  checkpoints: z.array(Checkpoint).default([]),
  reversals: z.array(Reversal).default([]),
  comments: z.array(Comment).default([]),
  notices: z.array(Notice).default([]),
})
export type ReviewState = z.infer<typeof ReviewState>

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(`review-${type}`), ...shape })

export const ReviewEvent = z.discriminatedUnion("type", [
  event("moved", { set: z.array(Pending), done: z.array(z.string()) }),
  event("worked", { work: z.string().nullable(), created: z.array(z.string()), disowned: z.array(z.string()) }),
  event("checkpointed", { checkpoint: Checkpoint }),
  /** One with no files is forgotten. */
  event("reversed", { reversal: Reversal }),
  event("forgot", { before: z.string() }),
  event("commented", { comment: Comment }),
  event("comments-removed", { ids: z.array(z.string()) }),
  event("noticed", { set: z.array(Notice), done: z.array(z.string()) }),
])
export type ReviewEvent = z.infer<typeof ReviewEvent>

/** One decision: some lines, a file's executable bit, or a whole file. Its id never passes to another. */
export interface Hunk {
  id: string
  scope: "lines" | "mode" | "file"
  author: Authorship
  /** Lines of the file now, counted from 0, with `end` left out. */
  start: number
  end: number
  /** For display, without line ends. Empty unless the scope is `lines`. */
  removed: string[]
  added: string[]
}

/** `before` is the file as it is now, without the hunks. */
export interface ChangedFile extends FileEdit {
  kind: "modified" | "added" | "deleted" | "renamed"
  /** A renamed file's old path, where `before` was. */
  from: string | null
  /** Why it has no lines to show. */
  opaque: "binary" | "too large" | "link" | "no longer stored" | null
  added: number
  removed: number
  hunks: Hunk[]
}

export interface ReviewFile extends ChangedFile {
  highRisk: boolean
  findings: JudgedFinding[]
  /** What the checks of the present content say of it. */
  coverage: "passed" | "failed" | "not covered" | "not checked"
}

export interface Review {
  format: 1
  /** Flagged and high-risk files come first. */
  files: ReviewFile[]
  /** At their lines in the files as they are now. */
  comments: Comment[]
  /** These two are newest first. */
  checkpoints: Checkpoint[]
  reversals: Pick<Reversal, "id" | "at" | "kind" | "files">[]
}

/** Hunks as they were shown. One that has changed since is passed over. */
export interface Selection {
  path: string
  from?: string | null
  hunks: string[]
}

export interface LeftAlone {
  path: string
  reason: string
  /** The version that was wanted, where the user's own edits are in its way. */
  conflict?: { wanted: Entry | null }
}

export interface Written {
  files: FileEdit[]
  leftAlone: LeftAlone[]
  /** Names it to `redo`. Null when nothing was written. */
  reversal: string | null
}

export const selectionOf = (file: ChangedFile, hunks = file.hunks): Selection => ({
  path: file.path,
  from: file.from,
  hunks: hunks.map(({ id }) => id),
})

/** An edit that waits for a person. `after` is null where only the patch can be shown. */
export interface ProposedEdit {
  path: string
  before: string
  after: string | null
  patch: string
}

export const EditAnswer = z.object({ approved: z.boolean(), reason: z.string() })
export type EditAnswer = z.infer<typeof EditAnswer>
