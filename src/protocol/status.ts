import type { Decision, Mode, Preflight, Ruling } from "./change"
import type { FileEdit, Skipped } from "./content"
import type { Finding, FindingDraft, Proof, Question } from "./findings"
import type { Grades } from "./grades"
import type { ReceiptSummary } from "./receipts"
import type { CheckProgress } from "./workspace"

/** The reference quotes these comments. */
export const STATE_WORDS = {
  idle: "Idle", // There is no change yet, or you have since committed or checked out other content
  ready: "Ready", // The preflight is recorded, and nothing has changed yet
  unverified: "Unverified", // Files changed, and no check has run on this content
  checking: "Checking", // A check is running
  failed: "Failed", // A check failed on this content
  inconclusive: "Inconclusive", // The check was skipped or could not finish
  flagged: "Flagged", // The check passed, but a blocking finding is open. It reads "Needs your OK" where only questions are
  verified: "Verified", // The check passed on this content, and no finding blocks. This is the only green
  accepted: "Accepted", // There is no pass, but a person accepted known failures or an override
  stale: "Stale", // The content has changed since it held. Going back to it needs no new run
} as const
export type State = keyof typeof STATE_WORDS

/** What a pass does not say: that the agent changed anything, or that any test ran. Or that only questions flag it. */
export type Caveat = "no-changes" | "no-tests" | "questions"

export const NEEDS_OK = "Needs your OK"

const CAVEAT_MARKS: Record<Caveat, string> = {
  "no-changes": "No files changed",
  "no-tests": "Verified, but no tests ran",
  questions: NEEDS_OK,
}

/** The state as people read it. */
export const markOf = ({ state, caveat }: { state: State; caveat?: Caveat | null }) =>
  caveat && state === (caveat === "questions" ? "flagged" : "verified") ? CAVEAT_MARKS[caveat] : STATE_WORDS[state]

/** Marks text that a model wrote, which nothing has measured. */
export const agentsWords = (text: string) => `The agent says: ${text}`

export interface Step {
  id: "ambiguity" | "invariants" | "gate" | "design" | "decision" | "summary"
  title: string
  status: "pending" | "running" | "done" | "failed" | "attention" | "not-needed"
  /** A few words for one line. */
  note: string
  /** What the agent wrote for this step. */
  text: string | null
}

/** `blocking` is false once a person has accepted it. */
export interface JudgedFinding extends Finding {
  ruling: Ruling | null
  /** For a question: why the agent said that this file had to change. */
  agentsReason?: string
}

/** A question that waits for a person. */
export const isOpenQuestion = <One extends FindingDraft & { ruling?: Ruling | null }>(
  finding: One,
): finding is One & { question: Question } => finding.question !== undefined && finding.blocking && !finding.ruling

/** Whether something blocks, and nothing does but open questions. */
export function onlyQuestionsBlock(findings: (FindingDraft & { ruling?: Ruling | null })[]) {
  const blocking = findings.filter((finding) => finding.blocking)
  return blocking.length > 0 && blocking.every(isOpenQuestion)
}

export interface Score {
  value: number
  grade: "S" | "A" | "B" | "C" | "D" | "F"
  parts: { name: string; points: number; of: number }[]
}

/** A change, judged against the disk now. */
export interface Trace {
  format: 1
  id: string
  session: string
  openedAt: string
  state: State
  /** Null unless the state is `verified` or `flagged`. */
  caveat: Caveat | null
  /** How it stood when it was last edited, checked, ruled on or closed, whatever has become of the files since. */
  lastWord: { state: State; caveat: Caveat | null }
  /** One sentence on why the state is what it is. */
  explanation: string
  decision: Decision | null
  summary: string | null
  preflight: Preflight | null
  steps: Step[]
  files: string[]
  /** The same files, at the baseline and now. */
  edits: FileEdit[]
  findings: JudgedFinding[]
  proof: Proof | null
  /** Null until its lines are graded on the present content. */
  grades: Grades | null
  /** The newest receipt on the present content. */
  receipt: ReceiptSummary | null
  receipts: ReceiptSummary[]
  /** Tests that fail now as they did at the baseline and that nobody has accepted; empty if anything else fails. */
  acceptableFailures: string[]
  /** A person's ruling on going on without a pass, while the content stays as it was. */
  override: Ruling | null
  /** The agent closed with `override`, and no person has answered. */
  overrideRequested: boolean
  /** Three checks failed in a row, and edits wait for a fresh diagnosis or for a person. */
  editsStopped: boolean
  /** Null for a person's own check, and where only docs or trivial files changed. */
  score: Score | null
}

export interface RunningCheck {
  id: string
  command: string
  startedAt: string
  progress?: CheckProgress
}

/** Such as "The new test on the old code, 2 of 3, about 20 s left". */
export function describeProgress(progress: CheckProgress | undefined, now = Date.now()) {
  if (!progress) return "A check is running"
  const { what, number, of, endsAt = 0 } = progress
  const seconds = Math.round((endsAt - now) / 1000)
  const left = seconds >= 90 ? `${Math.round(seconds / 60)} min` : `${seconds} s`
  return [what, of > 1 && `${number} of ${of}`, seconds > 0 && `about ${left} left`].filter(Boolean).join(", ")
}

/** What every surface shows. */
export interface Status {
  root: string
  state: State
  mode: Mode
  /** Newest first. The first one gives `state`. */
  changes: Trace[]
  /** Snapshot ids that hold the present content. A receipt on any other is stale. */
  currentTrees: string[]
  running: RunningCheck | null
  /** The newest grades of the present content, whichever change or person asked for them. */
  grades: Grades | null
  /** The gate's last refusal, until the agent gets past it. */
  refusal: { at: string; message: string } | null
  configError: string | null
  /** The limit that a check ran into. `autoVerify` waits until it or the checks change, or a check finishes. */
  timedOutAfterMs: number | null
  /** Things that the user should know and that block nothing, such as damaged records. */
  notices: string[]
  skipped: Skipped[]
}

export const isStale = (receipt: ReceiptSummary, status: Status) =>
  !status.currentTrees.includes(receipt.tree) ||
  status.changes.some((change) => change.id === receipt.change && change.state === "stale")

/** Whether the change has content with no pass, which a person could accept as it is. */
export const canOverride = ({ state }: Trace) => !["idle", "ready", "checking", "verified", "accepted"].includes(state)
