// A debate as the webview, the transcripts and the CLI show it. Every string that a model or a user wrote is untrusted.
import * as z from "zod"

export const DebateKind = z.enum(["panel", "hyperplan", "plan", "diff"])
export type DebateKind = z.infer<typeof DebateKind>

export const KIND_WORDS = { panel: "Panel", hyperplan: "Hyperplan", plan: "Plan review", diff: "Diff review" } as const

export const DEBATE_STATUS_WORDS = {
  running: "Running",
  /** `question` is set. */
  waiting: "Waiting for you",
  /** Nothing is running it. It can be resumed. */
  interrupted: "Interrupted",
  done: "Done",
  /** Hyperplan found the plan too simple to attack. */
  skipped: "Skipped",
  /** The user cancelled it, or chose to abort at a gate. */
  cancelled: "Cancelled",
} as const
export type DebateStatus = keyof typeof DEBATE_STATUS_WORDS

export const Spend = z.object({
  tokens: z.number(),
  /** In dollars, of the calls whose price is known. */
  cost: z.number(),
  /** The part of `tokens` that has no known price. */
  unpricedTokens: z.number(),
})
export type Spend = z.infer<typeof Spend>

export const StartedDebate = z.object({ id: z.string() })

export interface MemberView {
  id: string
  /** What other members see: "Participant 1", "Critic 2", "Author", "Reviewer". */
  label: string
  /** What the user sees: the id in `config.yaml`, a critic's angle, or the model's name. */
  name: string
  /** `provider/model`. */
  model: string
  variant: string | null
  vendor: string | null
  /** The model that a backup took over from. */
  replaced: string | null
  status: "waiting" | "thinking" | "done" | "failed" | "dropped"
  spend: Spend
}

export const Citation = z.object({
  /** Relative to the root, with forward slashes. Open it only when `problem` is null. */
  path: z.string(),
  line: z.int(),
  endLine: z.int().nullable(),
  quote: z.string().nullable(),
  /** As the member wrote it, such as `src/a.ts:12-14`. */
  written: z.string(),
  /** Why code struck it. */
  problem: z.string().nullable(),
})
export type Citation = z.infer<typeof Citation>

/** `claim` is a verbatim part of the turn's text. */
export const StruckClaim = z.object({ claim: z.string(), reason: z.string() })
export type StruckClaim = z.infer<typeof StruckClaim>

export const Verdict = z.enum(["PASS", "FIX", "ESCALATE"])
export type Verdict = z.infer<typeof Verdict>

export interface TurnView {
  member: string
  /** Markdown. In Hyperplan and reviews it lists the member's findings and answers too. */
  text: string
  /** A panel's flags, from round 2. */
  consensusReached: boolean | null
  recommendStopping: boolean | null
  verdict: Verdict | null
  citations: Citation[]
  struck: StruckClaim[]
  /** The outcome of the project's check, where the member asked for it. */
  check: string | null
}

export interface RoundView {
  /** From 1. */
  number: number
  /** "Opening positions", "Cross-attack" and the like. */
  title: string
  /** The ids of those who speak in it. A member without a turn is still to answer, or dropped out. */
  members: string[]
  turns: TurnView[]
  complete: boolean
  degraded: boolean
  /** How many of `of` report consensus and recommend stopping. Null in round 1 and outside panels. */
  consensus: { reached: number; stopping: number; of: number } | null
}

export const Severity = z.enum(["critical", "major", "minor"])
export type Severity = z.infer<typeof Severity>

export const FATE_WORDS = {
  open: "Open",
  /** Nobody attacked it. */
  unchallenged: "Unchallenged",
  defended: "Defended",
  refined: "Refined",
  /** Its author gave it up. */
  conceded: "Conceded",
  /** The other side of a review agrees. */
  accepted: "Accepted",
  contested: "Contested",
  escalated: "Escalated",
  struck: "Struck",
} as const
export type Fate = keyof typeof FATE_WORDS

export interface FindingView {
  /** "F1". */
  id: string
  member: string
  round: number
  severity: Severity
  claim: string
  /** What should be done about it. */
  remedy: string | null
  /** In a diff review, the first sound one is where its comment goes. */
  citations: Citation[]
  fate: Fate
  /** It still stands: it is neither conceded nor struck. */
  survives: boolean
  /** The diff departs from the frozen plan here. */
  departure: boolean
  /** `action` is a word such as "attacked", "defended" or "struck". A null member is Parallax itself. */
  history: { round: number; member: string | null; action: string; text: string }[]
}

/** The answer to the `providers` question that seats the default member set. */
export const OTHER_MEMBERS = "members"

export interface Choice {
  id: string
  label: string
  detail: string
  recommended: boolean
}

export interface QuestionView {
  id: string
  /** `providers` asks before code is first sent, `failure` is the consent gate, and `cap` is about money. */
  kind: "providers" | "failure" | "continuation" | "cap"
  title: string
  /** Plain text, a paragraph each. */
  details: string[]
  choices: Choice[]
}

export interface BundleItem {
  finding: string
  text: string
  severity: Severity
  /** Such as "sentinel, round 1; attacked by architect; defended". */
  provenance: string
}

export type DebateResult =
  | { type: "synthesis" }
  | { type: "skipped"; complexity: number }
  | {
      type: "bundle"
      complexity: number
      /** 0 to 100. */
      confidence: number
      constraints: BundleItem[]
      decisions: BundleItem[]
      risks: BundleItem[]
      questions: BundleItem[]
    }
  | {
      type: "verdict"
      verdict: Verdict
      /** One sentence on why. */
      reason: string
      /** Both positions on each point that the user has to settle, and the side that they took. */
      deadlocks: { finding: string; claim: string; author: string; reviewer: string; ruling?: "author" | "reviewer" }[]
    }

/** `path` is relative to the root, and `hash` is the SHA-256 of that file. */
export const FrozenPlan = z.object({ path: z.string(), hash: z.string(), debate: z.string(), degraded: z.boolean() })
export type FrozenPlan = z.infer<typeof FrozenPlan>

export interface DebateView {
  format: 1
  id: string
  kind: DebateKind
  /** Verbatim, and perhaps many lines. For Hyperplan and a plan review it is the plan. */
  topic: string
  /** One short line. */
  title: string
  /** Lower-case kebab case, for file names. */
  slug: string
  /** ISO times. */
  startedAt: string
  endedAt: string | null
  status: DebateStatus
  /** It is `running`, but no OpenCode has taken it on yet. */
  starting: boolean
  /** The task whose plan or diff it reviews. */
  task: string | null
  set: string | null
  /** As configured, without extensions. */
  maxRounds: number
  roundsCompleted: number
  members: MemberView[]
  /** The last may be in progress. */
  rounds: RoundView[]
  findings: FindingView[]
  /** A panel's last count: "Yes", "No" or a split such as "2 of 3". Null elsewhere and before round 2. */
  consensus: string | null
  /** Why the rounds ended, in a few words. */
  stopReason: string | null
  question: QuestionView | null
  /** What was lost. When this is set, show `caveatOf` wherever the debate shows. */
  degraded: string | null
  /** Nothing failed, but no other vendor's model was connected for this review. `advice` is given once in a project. */
  oneVendor: { advice: string | null } | null
  /** Extensions, consents and backups, oldest first. A null `by` is Parallax itself. */
  decisions: { round: number; kind: QuestionView["kind"]; text: string; by: "user" | null }[]
  /** Replies that broke the schema, and calls that failed. */
  problems: { round: number; member: string; kind: "schema" | "failure"; text: string }[]
  /** The synthesis is being written. Its live text has the member `SYNTHESISER`. */
  synthesising: boolean
  result: DebateResult | null
  /** The result as Markdown, for every kind: the synthesis, the bundle or the verdict. Null until there is one. */
  synthesis: string | null
  /** The plan that this review froze, or that this diff was held against. */
  plan: FrozenPlan | null
  /** What a diff review is bound to. `stale` says that the content has changed since. */
  reviewed: { tree: string; files: string[]; stale: boolean } | null
  spend: Spend
  cap: { cost: number; unpricedTokens: number }
  /** Absolute paths. */
  transcript: { markdown: string; html: string } | null
  transcriptError: string | null
}

export const SYNTHESISER = "synthesis"

/** `text` is the whole reply so far, readable and no longer JSON. `spend` is this call's, and not yet in the view. */
export const LiveTurn = z.object({
  debate: z.string(),
  member: z.string(),
  round: z.int(),
  text: z.string(),
  spend: Spend,
  /** How the provider turned the call away, while it is waited out. */
  refusal: z.string().optional(),
  /** Since the last sign of life, and until the call's deadline. They are spans, since a panel has another clock. */
  silentMs: z.number(),
  leftMs: z.number(),
})
export type LiveTurn = z.infer<typeof LiveTurn>
