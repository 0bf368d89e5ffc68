import * as z from "zod"

/** Why a call to a child session gave no reply to work with. */
export const ChildFailure = z.object({
  kind: z.enum([
    "auth",
    "quota",
    /** The model or agent is unknown, or the provider rejects the model. */
    "model",
    /** Another model answered than the one that was asked. */
    "wrong-model",
    "provider",
    "empty",
    "cut-off",
    "timeout",
    "steps",
    "permission",
    /** The session to resume is gone. */
    "session-lost",
    /** The caller's limit on spending was reached. */
    "budget",
    "cancelled",
  ]),
  message: z.string(),
  /** OpenCode has asked the provider again already. */
  retried: z.boolean(),
})
export type ChildFailure = z.infer<typeof ChildFailure>
