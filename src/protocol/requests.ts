import * as z from "zod"
import { Mode } from "./change"
import { DEBATE_REQUESTS } from "./debate-requests"
import { HORIZON_REQUESTS } from "./horizon-requests"
import { Owner } from "./owner"
import { EditAnswer } from "./review"
import { CHECK_RIGHTS } from "./rights"
import { TASK_REQUESTS } from "./task-requests"
import { TOOLS } from "./tools"

/** A subagent acts under its parent's `session`. */
const Actor = z.object({ session: z.string(), gated: z.boolean(), subagent: z.boolean(), owner: Owner })
export type Actor = z.infer<typeof Actor>

const Identified = z.object({ session: z.string(), request: z.string() })
const Text = z.object({ text: z.string() })
const Note = z.object({ note: z.string().nullable() })

const TurnVerdict = z.object({ text: z.string(), green: z.boolean() }).nullable()

/** What the plugin asks of the engine, in its own process or over the link. None of it is a person's ruling. */
export const REQUESTS = {
  /** `prompt` is the beginning of the user's message, which names the turn's checkpoint. */
  startTurn: { params: Actor.extend({ prompt: z.string().optional() }), result: Note },
  /** The model stopped at this time. What is written later is the user's, though the turn has yet to be wound up. */
  stopTurn: { params: z.object({ session: z.string(), at: z.number() }), result: z.null() },
  /** Gives the verdict too, which spares a second look at the disk. */
  endTurn: { params: z.object({ session: z.string() }), result: TurnVerdict },
  /** `paths` are an edit tool's targets; null is a call that may write anywhere. Throws to refuse. */
  startCall: {
    params: Actor.extend({ call: z.string(), paths: z.array(z.string()).nullable() }),
    /** Not null when the call had to wait for unsaved typing. */
    result: z.object({ unsaved: z.array(z.string()), refused: z.boolean() }).nullable(),
  },
  /** Asks the user in the editor about an edit. Null when nobody was asked, or they gave no answer. */
  confirmEdit: {
    params: z.object({ files: z.array(z.object({ path: z.string(), patch: z.string() })) }),
    result: EditAnswer.nullable(),
  },
  /** Asked again, it gives the same note. */
  endCall: { params: z.object({ call: z.string() }), result: Note },
  /** Gives advice in place of a shell command that would only repeat a slow check. */
  beforeCommand: { params: z.object({ session: z.string(), command: z.string() }), result: Note },
  preflight: { params: Identified.extend({ ...CHECK_RIGHTS, args: TOOLS.parallax_preflight.args }), result: Text },
  verify: {
    params: Identified.extend(CHECK_RIGHTS),
    result: z.union([Text, z.object({ needsApproval: z.array(z.string()) })]),
  },
  /** Checks only if the config asks for it at this `moment` and edits are unchecked. */
  autoVerify: {
    params: Identified.extend({ ...CHECK_RIGHTS, moment: z.enum(["turn", "write"]) }),
    result: z.object({ text: z.string(), needsAgent: z.boolean() }).nullable(),
  },
  /** Records the answer to OpenCode's own permission prompt. */
  approveCommands: { params: z.object({ commands: z.array(z.string()) }), result: z.null() },
  close: { params: Identified.extend({ args: TOOLS.parallax_receipt.args }), result: Text },
  trace: { params: z.object({ session: z.string(), args: TOOLS.parallax_trace.args }), result: Text },
  setMode: { params: z.object({ session: z.string(), mode: Mode }), result: Text },
  /** What the plugin needs between steps. It reads the logs only. */
  brief: {
    params: z.object({ session: z.string() }),
    result: z.object({
      mode: Mode,
      checksEachBatch: z.boolean(),
      failure: z.object({ marker: z.string(), text: z.string() }).nullable(),
    }),
  },
  /** The ledger's word on the session's change, for the user. Null when the turn had no change. */
  verdict: { params: z.object({ session: z.string() }), result: TurnVerdict },
  ...DEBATE_REQUESTS,
  ...HORIZON_REQUESTS,
  ...TASK_REQUESTS,
} as const

export type Method = keyof typeof REQUESTS
export type Params<M extends Method> = z.infer<(typeof REQUESTS)[M]["params"]>
export type Result<M extends Method> = z.infer<(typeof REQUESTS)[M]["result"]>

export type AgentApi = { [M in Method]: (params: Params<M>, signal?: AbortSignal) => Promise<Result<M>> }
