import * as z from "zod"
import { ChildFailure } from "./children"
import { FileEdit } from "./content"
import { DebateKind } from "./debate-view"
import { ConnectedModel } from "./models"
import { Owner } from "./owner"
import { CHECK_RIGHTS } from "./rights"

// @limit characters: A debate's topic or plan
export const MAX_TOPIC = 100_000

export const DebateRequest = z.object({
  kind: DebateKind,
  topic: z.string(),
  rounds: z.number().optional(),
  set: z.string().optional(),
  force: z.boolean().optional(),
  /** The exact files of a diff review. Without them it takes the newest change. */
  edits: z.array(FileEdit).optional(),
  /** A diff review takes in everything since HEAD left this commit. */
  base: z.string().max(1000).optional(),
})
export type DebateRequest = z.infer<typeof DebateRequest>

/** One model call to make. `key` is the same until its outcome is recorded. */
export const DebateCall = z.object({
  key: z.string(),
  round: z.int(),
  member: z.string(),
  title: z.string(),
  session: z.string().nullable(),
  model: z.string(),
  variant: z.string().nullable(),
  prompt: z.string(),
  deadlineMs: z.int(),
  maxSteps: z.int(),
  mayRetry: z.boolean(),
})
export type DebateCall = z.infer<typeof DebateCall>

export const DebateStep = z.discriminatedUnion("type", [
  z.object({ type: z.literal("calls"), calls: z.array(DebateCall), progress: z.string() }),
  z.object({ type: z.literal("check") }),
  /** `text` asks the user in OpenCode's interface, and `blocked` is the result when nobody can answer. */
  z.object({ type: z.literal("ask"), question: z.string(), title: z.string(), text: z.string(), blocked: z.string() }),
  /** `fix` is for the implementer whose work was reviewed. */
  z.object({
    type: z.literal("end"),
    text: z.string(),
    fix: z.object({ session: z.string(), text: z.string() }).nullable(),
  }),
])
export type DebateStep = z.infer<typeof DebateStep>

const Usage = z.object({ tokens: z.number(), cost: z.number() })
const Running = z.object({ id: z.string(), run: z.string() })
/** `call` names one attempt at a `DebateCall`. */
const Calling = Running.extend({ call: z.string(), member: z.string() })

export const DEBATE_REQUESTS = {
  /** `model` is the session's. */
  startDebate: {
    params: DebateRequest.extend({
      session: z.string(),
      request: z.string(),
      model: z.object({ id: z.string(), variant: z.string().optional() }),
      models: z.array(ConnectedModel),
      /** The process that is about to run it. */
      owner: Owner.optional(),
    }),
    result: z.object({ id: z.string() }),
  },
  /** One run at a time drives a debate. */
  claimDebate: { params: Running.extend({ owner: Owner, models: z.array(ConnectedModel) }), result: z.null() },
  releaseDebate: { params: Running, result: z.null() },
  /** `attended` says whether a person could answer a question. */
  nextDebateStep: { params: Running.extend({ attended: z.boolean() }), result: DebateStep },
  seatDebater: { params: Calling.extend({ session: z.string() }), result: z.null() },
  chargeDebate: { params: Calling.extend({ usage: Usage }), result: z.object({ overCap: z.boolean() }) },
  showDebateText: {
    params: Calling.extend({ round: z.int(), text: z.string(), refusal: z.string().optional(), deadline: z.number() }),
    result: z.null(),
  },
  recordDebateCall: {
    params: Calling.extend({ key: z.string(), usage: Usage, text: z.string(), failure: ChildFailure.nullable() }),
    result: z.null(),
  },
  checkForDebate: { params: Running.extend(CHECK_RIGHTS), result: z.object({ needsApproval: z.array(z.string()) }) },
  /** Gives an implementer its frozen plan, or null if it has it already. Throws if there is none, or it was altered. */
  bindImplementer: {
    params: z.object({ session: z.string(), prompt: z.string() }),
    result: z.object({ plan: z.string().nullable() }),
  },
} as const
