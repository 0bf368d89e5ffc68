import * as z from "zod"
import { Entry, EXECUTABLE, FileEdit, Folder, ObjectId, StoredRecord } from "./content"
import type { GradedLine } from "./grades"
import { Owner } from "./owner"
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
  /**
   * `tool`: an edit tool made the first edit. An added file is `moved-in` if it is older than the command that put it
   * here, and `converted` if that command took away a file too large to store.
   */
  origin: z.enum(["tool", "moved-in", "converted"]).optional(),
  /** A command moved a file here. `entry` is that file without any agent's edit. */
  movedFrom: z.object({ path: z.string(), entry: Entry }).optional(),
})
export type Pending = z.infer<typeof Pending>

export const Checkpoint = z.object({
  id: z.string(),
  at: z.string(),
  kind: z.enum(["turn", "pass", "check", "restore"]),
  label: z.string(),
  tree: ObjectId,
  session: z.string().nullable(),
  /** A `CheckpointDetails`. */
  details: StoredRecord.optional(),
})
export type Checkpoint = z.infer<typeof Checkpoint>

/** What a checkpoint holds beside its tree. */
export const CheckpointDetails = z.object({
  pending: z.array(Pending),
  newestWork: z.string().nullable(),
  head: z.string().nullable(),
  surroundings: StoredRecord.optional(),
  /** The ignored files that agents have changed, which may be newer than `surroundings`. */
  ignored: z.array(z.object({ path: z.string(), entry: Entry.nullable() })),
})
export type CheckpointDetails = z.infer<typeof CheckpointDetails>

/** A folder that an agent made, and an undo may remove, or one of the user's that an undo may bring back or give its permissions back. */
export const ChangedFolder = Folder.extend({
  change: z.enum(["made", "removed", "altered"]),
  work: z.string().nullable(),
})
export type ChangedFolder = z.infer<typeof ChangedFolder>

/** What an undo or a restore wrote, and the review of those files before it. */
export const Reversal = z.object({
  id: z.string(),
  at: z.string(),
  kind: z.enum(["undo", "restore"]),
  author: Authorship,
  files: z.array(FileEdit),
  pending: z.array(Pending),
  madeFolders: z.array(z.string()).optional(),
})
export type Reversal = z.infer<typeof Reversal>

/** One file of a write. `review` is what waits in it once it is written, and `words` tell the agent of an undo. */
export const PlannedFile = FileEdit.extend({
  review: Pending.nullable(),
  author: Authorship.optional(),
  words: z.string().optional(),
})
export type PlannedFile = z.infer<typeof PlannedFile>

/** Why files are written. A `move` is one whose caller keeps its own record, as Horizon does. */
export const Purpose = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("undo") }),
  z.object({ kind: z.literal("restore"), checkpoint: Checkpoint, newestWork: z.string().nullable() }),
  z.object({ kind: z.literal("redo"), reversal: z.string() }),
  z.object({ kind: z.literal("move") }),
  /** A Horizon feature's edits, which are this session's and wait for review. */
  z.object({ kind: z.literal("land"), session: z.string() }),
])
export type Purpose = z.infer<typeof Purpose>

/** A write to the user's files. It is on record before the first byte, so anybody can tell how far it got. */
export const Intent = z.object({
  id: z.string(),
  at: z.string(),
  owner: Owner,
  purpose: Purpose,
  files: z.array(PlannedFile),
  /** Missing folders, outermost first. With no permissions, a folder gets those of any new one. */
  make: z.array(z.object({ path: z.string(), permissions: z.int().nullable(), empty: z.boolean() })),
  /** Folders that go if they end up empty, innermost first. */
  prune: z.array(Folder),
  /** Folders that get these permissions back. */
  mend: z.array(Folder),
})
export type Intent = z.infer<typeof Intent>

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
  /** Reviews of edits that git has put away, as a stash does. Each waits again when its edits return. */
  shelved: z.array(Pending).default([]),
  folders: z.array(ChangedFolder).default([]),
  /** Files that agents changed, copied or uncovered while git ignored them. Only the editor shows their content. */
  confidential: z.array(z.string()).default([]),
  writing: Intent.nullable().default(null),
  /** Says how to finish the last write or take it back, if it stopped halfway. */
  unfinished: z.string().nullable().default(null),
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
  event("shelved", { set: z.array(Pending), done: z.array(z.string()) }),
  event("folders-changed", { set: z.array(ChangedFolder), done: z.array(z.string()) }),
  event("concealed", { set: z.array(z.string()), done: z.array(z.string()) }),
  event("write-began", { intent: Intent }),
  event("write-ended", { unfinished: z.string().nullable() }),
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
  opaque: "binary" | "too large" | "link" | "no longer stored" | "may hold secrets" | null
  added: number
  removed: number
  hunks: Hunk[]
}

export interface ReviewHunk extends Hunk {
  /** Those of its lines that are graded on the present content. */
  grades: GradedLine[]
}

export interface ReviewFile extends ChangedFile {
  /** In the order of their lines. `leastTestedFirst` gives the order in which to list them. */
  hunks: ReviewHunk[]
  highRisk: boolean
  /** It appeared, or is ignored and changed, while an agent's command ran. Nobody can know that the command did it. */
  mayBeYours: boolean
  findings: JudgedFinding[]
  /** What the checks of the present content say of it. */
  coverage: "passed" | "failed" | "not covered" | "not checked"
}

/** Graded lines, and the content on which they were measured. */
export interface GradedFile {
  path: string
  blob: string
  lines: GradedLine[]
}

export interface Review {
  format: 1
  /** Flagged files come first, then the least tested, and among equals the high-risk ones. */
  files: ReviewFile[]
  /** The graded lines that are still to be read: those of the hunks, and a person's own until they are committed. */
  graded: GradedFile[]
  /** At their lines in the files as they are now. */
  comments: Comment[]
  /** These two are newest first. */
  checkpoints: Checkpoint[]
  reversals: Pick<Reversal, "id" | "at" | "kind" | "files">[]
  /** How to finish or take back a write that stopped halfway. */
  unfinished: string | null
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
  conflict?: { wanted: Entry }
}

export interface Written {
  files: FileEdit[]
  leftAlone: LeftAlone[]
  /** Names it to `redo`. Null when nothing was written. */
  reversal: string | null
  /** How to go on, if it was stopped or a write failed. */
  unfinished?: string | null
}

/** For a write that a person watches. A stop takes effect between two files. */
export interface Watching {
  signal?: AbortSignal
  onProgress?: (done: number, total: number) => void
}

export const selectionOf = (file: ChangedFile, hunks: Hunk[] = file.hunks): Selection => ({
  path: file.path,
  from: file.from,
  hunks: hunks.map(({ id }) => id),
})

/** A finding names the changed line, or the test that it is in. One with no line is about all of its file. */
export function hunksOfFinding({ hunks }: ReviewFile, line: number | undefined): Hunk[] {
  const withLines = hunks.filter(({ scope }) => scope === "lines")
  const nearest = line && (withLines.find(({ start, end }) => Math.max(end, start + 1) >= line) ?? withLines.at(-1))
  return nearest ? [nearest] : hunks
}

export function modeChangeOf({ before, after }: FileEdit) {
  const [was, is] = [before?.mode === EXECUTABLE, after?.mode === EXECUTABLE]
  if (!before || !after || was === is) return null
  return is ? "made executable" : "no longer executable"
}

/** The written files by name. The two halves of a rename that was taken back are one file. */
export function namesOfUndone({ files }: Written, selections: Selection[]) {
  const oldPaths = new Map(selections.map(({ path, from }) => [path, from]))
  const renamedBack = new Set(files.map(({ path }) => oldPaths.get(path)))
  return files
    .filter(({ path }) => !renamedBack.has(path))
    .map(({ path }) => (oldPaths.get(path) ? `${path} → ${oldPaths.get(path)}` : path))
}

/** A renamed file is two edits: one path goes, and another comes. */
export const editsOf = ({ path, from, before, after }: ChangedFile): FileEdit[] =>
  from === null
    ? [{ path, before, after }]
    : [
        { path: from, before, after: null },
        { path, before: null, after },
      ]

/** An edit that waits for a person. `after` is null where only the patch can be shown. */
export interface ProposedEdit {
  path: string
  before: string
  after: string | null
  patch: string
}

export const EditAnswer = z.object({ approved: z.boolean(), reason: z.string() })
export type EditAnswer = z.infer<typeof EditAnswer>
