import * as z from "zod"
import { Verdict } from "./checks"
import { FileEdit, ObjectId } from "./content"
import { event } from "./event"
import { TestChange } from "./findings"
import { Autonomy } from "./horizon-config"
import { Origin } from "./imported"
import { Owner } from "./owner"
import { ReceiptSummary } from "./receipts"

export { AUDITOR, SUPERVISOR, WORKER } from "./names"

/** Stands in for a feature's id in the audit of the whole plan. */
export const FINAL = "final"

export const Spend = z.object({
  cost: z.number(),
  tokens: z.number(),
  unpricedTokens: z.number(),
  steps: z.number(),
  ms: z.number(),
})
export type Spend = z.infer<typeof Spend>
export const NO_SPEND: Spend = { cost: 0, tokens: 0, unpricedTokens: 0, steps: 0, ms: 0 }

export const BlockerKind = z.enum(["credentials", "external-service", "platform", "framework", "structural"])
const Blocker = z.object({ kind: BlockerKind, evidence: z.string() })

export const Directive = z.enum(["correct", "replan", "research", "decompose"])
export type Directive = z.infer<typeof Directive>

/** What the ledger says of a worker's change, or of the whole tree. */
export const Evidence = z.object({
  /** `good` is verified or accepted, or under `full` autonomy has nothing open but questions. */
  result: z.enum(["good", "flagged", "bad"]),
  state: z.string(),
  /** The receipt and the findings in words. */
  text: z.string(),
  receipt: z.object({ id: z.string(), offset: z.int(), verdict: Verdict }).nullable(),
  /** The user's content with the edits in it. */
  tree: ObjectId,
  /** A hash of the edits alone. */
  work: z.string().optional(),
  blocking: z.array(z.object({ id: z.string(), message: z.string() })),
  declared: z.array(TestChange),
  /** The lines that no test runs, and the breaks that survived, in words. */
  testGaps: z.string().optional(),
  /** The two dimensions of an audit's score that no model gives. */
  protocol: z.number(),
  verification: z.number(),
})
export type Evidence = z.infer<typeof Evidence>

export const AuditVerdict = z.enum(["accept", "corrective"])
export const Audit = z.object({ verdict: AuditVerdict, summary: z.string(), score: z.number().nullable() })
export type Audit = z.infer<typeof Audit>

/** A check and the audit that follows it. */
export const Scrutiny = z.object({
  evidence: Evidence.nullable(),
  auditor: z.string().nullable(),
  audit: Audit.nullable(),
  /** Why auditors gave no verdict. */
  auditFailures: z.array(z.string()),
})
export type Scrutiny = z.infer<typeof Scrutiny>
export const NO_SCRUTINY: Scrutiny = { evidence: null, auditor: null, audit: null, auditFailures: [] }

export const Attempt = Scrutiny.extend({
  directive: Directive.nullable(),
  /** More than one when it was interrupted. */
  workers: z.array(z.string()),
  declared: z.array(TestChange),
  /** The last words of the worker that finished. They are no evidence. */
  report: z.string().nullable(),
  failure: z.string().nullable(),
  /** Other people's edits failed it, so it does not count against the limit. */
  isExcused: z.boolean().optional(),
  spent: Spend,
})
export type Attempt = z.infer<typeof Attempt>

export const FeatureSpec = z.object({
  id: z.string(),
  milestone: z.string(),
  name: z.string(),
  criteria: z.string(),
  dependsOn: z.array(z.string()),
})
export type FeatureSpec = z.infer<typeof FeatureSpec>

/**
 * `review` is under audit, and `landing` is in the merge queue. `flagged` waits for a person, `waiting` for their files
 * and `stuck` for the supervisor.
 */
export const FeatureStatus = z.enum([
  ...["pending", "running", "review", "landing", "completed"],
  ...["waiting", "flagged", "stuck", "blocked", "skipped", "reverted", "dropped"],
] as const)
export type FeatureStatus = z.infer<typeof FeatureStatus>

export const Feature = FeatureSpec.extend({
  status: FeatureStatus,
  attempts: z.array(Attempt),
  /** Attempts from before it was reopened, which do not count against the limit. */
  forgiven: z.int(),
  approved: z.boolean(),
  /** The supervisor has heard that it is stuck. */
  told: z.boolean(),
  /** The gaps in its tests for which a worker was sent back. That happens once. */
  testsAsked: z.string().optional(),
  blocker: Blocker.nullable(),
  /** What a person told its workers when they unblocked it. */
  note: z.string().optional(),
  /** Its earlier edits that others' have displaced, as a patch for the next worker. */
  displaced: z.string().optional(),
  /** The findings that a person accepted. */
  accepted: z.array(z.object({ id: z.string(), reason: z.string() })),
  /** Why it waits, or was skipped or dropped. */
  reason: z.string().nullable(),
  /** Its workers' edits, one for each file. */
  edits: z.array(FileEdit),
  /** Once it is completed: the same edits, split wherever someone else wrote in between. */
  steps: z.array(FileEdit),
  /** Its workers edited the project itself, as they did before features had copies. */
  inTree: z.boolean(),
})
export type Feature = z.infer<typeof Feature>

export const Milestone = z.object({ id: z.string(), name: z.string() })

export const Note = z.object({
  at: z.string(),
  request: z.string(),
  kind: z.enum(["decision", "research", "skill"]),
  feature: z.string().nullable(),
  text: z.string(),
  name: z.string().optional(),
  ambiguity: z.string().optional(),
  reason: z.string().optional(),
  confidence: z.enum(["low", "medium", "high"]).optional(),
  sources: z.array(z.string()).optional(),
})
export type Note = z.infer<typeof Note>

export const Pause = z.object({
  kind: z.enum(["cancelled", "permission", "person", "budget", "quota", "no-progress", "conflict", "error"]),
  reason: z.string(),
  at: z.number(),
})
export type Pause = z.infer<typeof Pause>

/** The check of a merge, and the change that it becomes in the project. */
export const Landing = z.object({
  evidence: Evidence,
  receipt: ReceiptSummary,
  /** The user's, when the merge was made. On another, it is made and checked again. */
  commit: z.string().optional(),
  /** The check ran with packages that the project lacks. */
  hadOwnPackages: z.boolean(),
})
export type Landing = z.infer<typeof Landing>

/** Files about to be written. It is on record first, so that a crash halfway loses nothing. */
export const Move = z.object({
  feature: z.string(),
  /** `aside` takes out the edits of a feature that is `inTree`. Only stored plans have `back`, which put them in. */
  kind: z.enum(["land", "revert", "aside", "back"]),
  landing: Landing.optional(),
  writes: z.array(FileEdit),
  /** Files where someone else's edits are in the way. */
  conflicts: z.array(z.string()),
})
export type Move = z.infer<typeof Move>

export const Role = z.enum(["worker", "auditor"])
const Child = z.object({
  call: z.string(),
  role: Role,
  feature: z.string(),
  session: z.string(),
  isAsking: z.boolean().optional(),
})

/** A working copy that was laid out for a feature, or for `final`. `tree` is the user's content, and `base` the copy's. */
export const Place = z.object({ feature: z.string(), id: z.string(), slot: z.int(), tree: ObjectId, base: ObjectId })
export type Place = z.infer<typeof Place>

/** A feature, or `final`, waits until the user's content is no longer `tree`, or until none of `unsaved` is. */
export const Hold = z.object({ feature: z.string(), reason: z.string(), tree: ObjectId, unsaved: z.array(z.string()) })
export type Hold = z.infer<typeof Hold>

const Runner = z.object({ run: z.string(), owner: Owner })

const Setup = z.object({ id: z.string(), root: z.string(), goal: z.string(), autonomy: Autonomy, at: z.string() })

/** The fold of a plan's log. */
export const Plan = z.object({
  setup: Setup.default({ id: "", root: "", goal: "", autonomy: "full", at: "" }),
  origin: Origin.optional(),
  /** The supervisor's. */
  session: z.string().nullable().default(null),
  /** When that session last turned to this plan. A session supervises one plan at a time. */
  supervisedAt: z.number().default(0),
  milestones: z.array(Milestone).default([]),
  features: z.array(Feature).default([]),
  notes: z.array(Note).default([]),
  final: Scrutiny.default(NO_SCRUTINY),
  started: z.boolean().default(false),
  completedAt: z.string().nullable().default(null),
  /** When it completed, the project had yet to install what its features depend on. */
  lacksPackages: z.boolean().optional(),
  abandonedAt: z.string().nullable().default(null),
  pause: Pause.nullable().default(null),
  runner: Runner.nullable().default(null),
  children: z.array(Child).default([]),
  places: z.array(Place).default([]),
  holds: z.array(Hold).default([]),
  /** Features in the order in which their audits accepted them. */
  queue: z.array(z.string()).default([]),
  move: Move.nullable().default(null),
  spent: Spend.default(NO_SPEND),
  /** What had been spent when a person last granted the budget again. */
  budgetFrom: Spend.default(NO_SPEND),
  /** The totals of the latest calls, so that a repeated report counts once. */
  meters: z.array(z.object({ call: z.string(), spent: Spend })).default([]),
  /** Since the last completed feature. */
  continuations: z.int().default(0),
  /** The request for the last of them, so that a repeat of it gets the same reply. */
  continuedBy: z.string().optional(),
  /** When a run last ended. */
  restedAt: z.number().default(0),
  /** Nothing has sent the supervisor back to work since then, so its next `run` is a continuation of its own. */
  handedBack: z.boolean().default(false),
  /** A person has acted, and nothing has taken the plan up since. */
  wanted: z.boolean().default(false),
  /** When a person or the supervisor last set it going, until a run begins. */
  calledAt: z.number().default(0),
})
export type Plan = z.infer<typeof Plan>

const feature = z.string()

export const PlanEvent = z.discriminatedUnion("type", [
  event("created", { setup: Setup }),
  event("inherited", { origin: Origin }),
  event("supervised", { session: z.string(), at: z.number().optional() }),
  event("written", {
    milestones: z.array(Milestone),
    features: z.array(FeatureSpec),
    dropped: z.array(z.object({ id: z.string(), reason: z.string() })),
  }),
  event("noted", { note: Note }),
  event("claimed", { runner: Runner }),
  event("released", { at: z.number().optional() }),
  event("paused", { pause: Pause }),
  event("resumed", { by: z.enum(["person", "message"]) }),
  event("wanted", { at: z.number().optional() }),
  event("continued", { request: z.string().optional() }),
  event("charged", { call: z.string(), feature: feature.nullable(), total: Spend }),
  event("approved", { features: z.array(feature) }),
  event("attempt-started", { feature }),
  event("seated", { child: Child }),
  /** A permission prompt of the child has opened or closed. */
  event("child-asks", { call: z.string(), isAsking: z.boolean() }),
  event("child-left", { call: z.string().optional() }),
  event("placed", { place: Place, edits: z.array(FileEdit), displaced: z.string().optional() }),
  /** The edits that were in its copy. */
  event("saved", { feature, edits: z.array(FileEdit) }),
  event("held", { hold: Hold }),
  /** Its attempt goes on after a wait. */
  event("let-go", { feature }),
  event("worked", { feature, report: z.string() }),
  /** These three also take `final`. */
  event("bound", { feature, evidence: Evidence, edits: z.array(FileEdit) }),
  event("audited", { feature, audit: Audit }),
  event("audit-failed", { feature, reason: z.string() }),
  event("tests-asked", { feature, gaps: z.string() }),
  event("attempt-failed", { feature, reason: z.string(), stuck: z.boolean(), isExcused: z.boolean().optional() }),
  event("feature-completed", { feature, evidence: Evidence, edits: z.array(FileEdit), steps: z.array(FileEdit) }),
  event("told", { feature }),
  event("blocked", { feature, blocker: Blocker }),
  event("skipped", { feature, reason: z.string() }),
  event("findings-accepted", { feature, reason: z.string() }),
  /** `fresh` leaves its edits behind. */
  event("reopened", { feature, fresh: z.boolean(), note: z.string().optional() }),
  event("moving", { move: Move }),
  event("moved", { written: z.array(FileEdit) }),
  /** None of the move's files is written. */
  event("move-undone", {}),
  /** The files changed under the final audit. */
  event("final-lapsed", { evidence: Evidence }),
  event("completed", { at: z.string(), evidence: Evidence, lacksPackages: z.boolean().optional() }),
  event("abandoned", { at: z.string() }),
])
export type PlanEvent = z.infer<typeof PlanEvent>

export type PlanStatus =
  "planning" | "starting" | "running" | "waiting" | "paused" | "blocked" | "completed" | "abandoned"

/** What every surface shows of a plan. */
export interface PlanView {
  plan: Plan
  status: PlanStatus
  /** What it is doing, or what it waits for. */
  detail: string
  needsPerson: boolean
  /** An OpenCode has it in hand, if only to wait for the user's files. */
  isRunning: boolean
  /** What is being done to each feature that is under way, by its id. */
  activities: Record<string, string>
  /** The features that the next approval covers. */
  awaitingApproval: string[]
  done: number
  total: number
  budget: string
}
