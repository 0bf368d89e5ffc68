// A debate's log, `.parallax/debates/<id>.jsonl`, and the state that it folds to.
import * as z from "zod"
import { ChildFailure } from "./children"
import { FileEdit } from "./content"
import { Citation, DebateKind, FrozenPlan, Spend, StruckClaim } from "./debate-view"
import { Side } from "./debate-webview"
import { event } from "./event"
import { Owner } from "./owner"
import { Starter } from "./starter"

/** A model as it fills a seat. `model` is `provider/model`. */
export const Occupant = z.object({
  name: z.string(),
  model: z.string(),
  variant: z.string().nullable(),
  vendor: z.string().nullable(),
  priced: z.boolean(),
})
export type Occupant = z.infer<typeof Occupant>

export const Member = Occupant.extend({ id: z.string(), label: z.string() })
export type Member = z.infer<typeof Member>

/** Everything that is settled before the first call, so that no later change of files or config alters a debate. */
export const Setup = z.object({
  id: z.string(),
  at: z.string(),
  kind: DebateKind,
  topic: z.string(),
  session: z.string(),
  /** Names what was asked for. The same request again resumes an unfinished debate. */
  fingerprint: z.string(),
  set: z.string().nullable(),
  continuation: z.enum(["ask", "discretion"]),
  maxRounds: z.int(),
  members: z.array(Member),
  synthesiser: Member,
  /** Parallax chose the members, and some of their providers have not been allowed yet. */
  needsConsent: z.boolean(),
  /** The task whose plan or diff it reviews. */
  task: z.string().optional(),
  /** A review for which no other vendor's model was connected. The first in a project says what one would add. */
  oneVendor: z.object({ isFirst: z.boolean() }).optional(),
  complexity: z.int(),
  limits: z.object({ cost: z.number(), unpricedTokens: z.number(), deadlineMs: z.int(), steps: z.int() }),
  folder: z.string(),
  diff: z
    .object({
      tree: z.string(),
      edits: z.array(FileEdit),
      patch: z.string(),
      /** What the tests hold of its lines, in words. */
      grades: z.string().optional(),
      plan: FrozenPlan.extend({ text: z.string() }).nullable(),
    })
    .nullable(),
})
export type Setup = z.infer<typeof Setup>

/** What code found in one text of a reply, which `of` names by its digest. */
export const Marks = z.object({ of: z.string(), citations: z.array(Citation), struck: z.array(StruckClaim) })
export type Marks = z.infer<typeof Marks>

const Slot = z.object({ round: z.int(), member: z.string() })

/** `reply` has passed its format's schema. */
export const Turn = Slot.extend({ reply: z.unknown(), marks: z.array(Marks), wantsCheck: z.boolean() })
export type Turn = z.infer<typeof Turn>

/** A call that gave no turn. Without a `failure`, the reply broke the schema. */
export const Setback = Slot.extend({ text: z.string(), failure: ChildFailure.nullable() })
export type Setback = z.infer<typeof Setback>

const QuestionKind = z.enum(["providers", "failure", "continuation", "cap"])

/** What a choice does. */
export const Effect = z.object({
  /** This member's setbacks so far are forgiven. */
  member: z.string().optional(),
  /** It goes on in a new session, with this model. */
  occupant: Occupant.optional(),
  drop: z.boolean().optional(),
  degraded: z.string().optional(),
  rounds: z.int().optional(),
  raiseCap: z.boolean().optional(),
  wrapUp: z.boolean().optional(),
  abort: z.boolean().optional(),
})
export type Effect = z.infer<typeof Effect>

export const Answer = z.object({
  question: z.string(),
  choice: z.string().optional(),
  kind: QuestionKind,
  round: z.int(),
  text: z.string(),
  by: z.literal("user").nullable(),
  effect: Effect,
})
export type Answer = z.infer<typeof Answer>

const Run = z.object({ id: z.string(), owner: Owner })
const Cost = z.object({ call: z.string(), member: z.string(), spend: Spend })
const Check = z.object({ afterTurns: z.int(), text: z.string() })
const End = z.object({ at: z.string(), cancelled: z.boolean(), run: z.string().nullable() })
/** Whose side a person took on a point that a review left to them. */
const Ruling = z.object({ finding: z.string(), side: Side })
const Transcript = z.object({
  files: z.object({ markdown: z.string(), html: z.string() }).nullable(),
  error: z.string().nullable(),
})
/** `tree` is the content before the first implementer began. */
const Implementer = z.object({ session: z.string(), tree: z.string() })

export const DebateEvent = z.discriminatedUnion("type", [
  /** It comes again if a person chooses other members before the first call. */
  event("set-up", { setup: Setup }),
  event("starting", { starter: Starter.nullable() }),
  event("run-started", { run: Run, backups: z.array(Occupant) }),
  event("run-ended", {}),
  event("seated", { member: z.string(), session: z.string() }),
  event("spent", { cost: Cost }),
  event("spoke", { turn: Turn }),
  event("set-back", { setback: Setback }),
  event("checked", { text: z.string() }),
  event("answered", { answer: Answer }),
  event("ruled", { ruling: Ruling }),
  event("frozen", { plan: FrozenPlan }),
  event("ended", { end: End }),
  event("transcribed", { transcript: Transcript }),
  event("implementing", { implementer: Implementer }),
])
export type DebateEvent = z.infer<typeof DebateEvent>

export const Seat = Member.extend({
  session: z.string().nullable(),
  /** Its present session holds its earlier turns. */
  remembers: z.boolean(),
  /** Models that held the seat before. */
  before: z.array(z.string()),
  droppedIn: z.int().nullable(),
  /** How many of the debate's setbacks came before its last fresh start. */
  forgiven: z.int(),
})
export type Seat = z.infer<typeof Seat>

export const DebateState = z.object({
  setup: Setup.nullable().default(null),
  starter: Starter.nullable().default(null),
  run: Run.nullable().default(null),
  backups: z.array(Occupant).default([]),
  /** The members, and then the synthesiser. */
  seats: z.array(Seat).default([]),
  /** Every session that a seat has had. */
  sessions: z.array(z.string()).default([]),
  turns: z.array(Turn).default([]),
  setbacks: z.array(Setback).default([]),
  answers: z.array(Answer).default([]),
  costs: z.array(Cost).default([]),
  check: Check.nullable().default(null),
  rulings: z.array(Ruling).default([]),
  frozen: FrozenPlan.nullable().default(null),
  end: End.nullable().default(null),
  transcript: Transcript.nullable().default(null),
  implementer: Implementer.nullable().default(null),
})
export type DebateState = z.infer<typeof DebateState>
export type Debate = DebateState & { setup: Setup }
