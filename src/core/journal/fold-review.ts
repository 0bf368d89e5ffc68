import { uniq } from "es-toolkit"
import { lastPerKey } from "../../base/lists"
import { commandLine } from "../../protocol/checks"
import { verdictWord } from "../../protocol/receipts"
import type { Checkpoint, ReviewEvent, ReviewState } from "../../protocol/review"
import type { WorkspaceEvent, WorkspaceState } from "../../protocol/workspace"

const CHECKPOINTS_KEPT = 100
const REVERSALS_KEPT = 50
const NOTICES_KEPT = 50
const PATHS_KEPT = 5000

export const isReviewEvent = (event: WorkspaceEvent): event is ReviewEvent => event.type.startsWith("review-")

/** What the workspace's other events mean for review. */
export function withReview(state: WorkspaceState, event: WorkspaceEvent): WorkspaceState {
  const review = applyToReview(state.review, event)
  return review === state.review ? state : { ...state, review }
}

function applyToReview(review: ReviewState, event: WorkspaceEvent): ReviewState {
  switch (event.type) {
    case "review-moved":
      return { ...review, pending: updated(review.pending, event, ({ path }) => path) }
    case "outputs-found":
      return { ...review, pending: updated(review.pending, { set: [], done: event.paths }, ({ path }) => path) }
    case "review-worked": {
      const created = updated(uniq(review.created), { set: event.created, done: event.disowned }, (path) => path)
      return { ...review, newestWork: event.work ?? review.newestWork, created: created.slice(-PATHS_KEPT) }
    }
    case "review-checkpointed":
      return withCheckpoint(review, event.checkpoint)
    case "checked": {
      const { id, at, tree, verdict, command, args } = event.receipt
      const label = command === null ? "No check" : `${verdictWord(event.receipt)}: ${commandLine({ command, args })}`
      return withCheckpoint(review, { id, at, tree, label, kind: verdict === "pass" ? "pass" : "check", session: null })
    }
    case "review-reversed": {
      const reversals = lastPerKey([...review.reversals, event.reversal], ({ id }) => id)
      return { ...review, reversals: reversals.filter(({ files }) => files.length > 0).slice(-REVERSALS_KEPT) }
    }
    case "review-forgot":
      return {
        ...review,
        checkpoints: review.checkpoints.filter(({ at }) => at > event.before),
        reversals: review.reversals.filter(({ at }) => at > event.before),
      }
    case "review-commented":
      return { ...review, comments: lastPerKey([...review.comments, event.comment], ({ id }) => id) }
    case "review-comments-removed":
      return { ...review, comments: review.comments.filter(({ id }) => !event.ids.includes(id)) }
    case "review-noticed":
      return { ...review, notices: updated(review.notices, event, ({ id }) => id).slice(-NOTICES_KEPT) }
    case "review-shelved":
      return { ...review, shelved: updated(review.shelved, event, ({ path }) => path).slice(-PATHS_KEPT) }
    case "review-folders-changed":
      return { ...review, folders: updated(review.folders, event, ({ path }) => path).slice(-PATHS_KEPT) }
    case "review-concealed":
      return { ...review, confidential: updated(review.confidential, event, (path) => path) }
    case "review-write-began":
      return { ...review, writing: event.intent }
    case "review-write-ended":
      return { ...review, writing: null, unfinished: event.unfinished }
    default:
      return review
  }
}

function updated<T>(items: T[], { set, done }: { set: T[]; done: string[] }, keyOf: (item: T) => string) {
  const gone = new Set(done)
  return lastPerKey([...items, ...set], keyOf).filter((item) => !gone.has(keyOf(item)))
}

/** The last pass stays however old it is. */
function withCheckpoint(review: ReviewState, checkpoint: Checkpoint): ReviewState {
  const all = lastPerKey([...review.checkpoints, checkpoint], ({ id }) => id)
  const lastPass = all.findLast(({ kind }) => kind === "pass")
  return { ...review, checkpoints: all.filter((one, at) => one === lastPass || at >= all.length - CHECKPOINTS_KEPT) }
}
