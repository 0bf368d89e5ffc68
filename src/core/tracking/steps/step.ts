import type { FileEdit, Surroundings } from "../../../protocol/content"
import type { Pending } from "../../../protocol/review"
import type { Agent, Seen, WorkspaceState } from "../../../protocol/workspace"
import type { Author, AuthoredEdit } from "../attribute"
import type { HeadMove } from "../commits"

/** One look at the disk, as review needs it. */
export interface Look {
  /** As it was before the look. */
  state: WorkspaceState
  seen: Seen
  move: HeadMove
  /** The files that may differ from the last look, and those among them that snapshots leave out. */
  files: FileEdit[]
  outsideContent: Set<string>
  attribute: (files: FileEdit[]) => AuthoredEdit[]
  isOutput: (edit: FileEdit, author: Author) => boolean
}

/** The surroundings at the last look and at this one. Each is read from the store when it is first asked for. */
export type Around = Record<"older" | "newer", () => Promise<Surroundings | null>>

/** A stretch of one file's way, as an undo must see it. */
export interface Step extends FileEdit {
  /** What `git` brings in moves the pending hunks along. What is `nobody`'s ends the file's review. */
  author: Author | "git" | "nobody"
  /** It happened under an agent's command, and yet may hold other people's work. */
  doubtful?: true
  origin?: Pending["origin"]
  /** The review that these edits had before git put them away. */
  returns?: Pending
}

/** An agent's, or unattributed. */
export const isForReview = (step: Step): step is Step & { author: Agent[] } => Array.isArray(step.author)

export const commandsIn = ({ calls }: WorkspaceState) => calls.filter(({ targets }) => targets === null)

export const headMoved = ({ state, seen }: Look) => state.seen?.head?.commit !== seen.head?.commit

export const stashGrew = ({ state, seen }: Look) =>
  (seen.stashes ?? []).some(({ commit }) => state.seen?.stashes?.every((known) => known.commit !== commit))
