import * as z from "zod"
import { Pause } from "./horizon"
import { ConnectedModel } from "./models"
import { CHECK_RIGHTS } from "./rights"
import { SessionModel } from "./task"

export const TaskStep = z.discriminatedUnion("type", [
  /** `title` is what the user sees of the message, and `prompt` is for the model. */
  z.object({ type: z.literal("turn"), title: z.string(), prompt: z.string() }),
  z.object({ type: z.literal("debate"), id: z.string() }),
  /** It is a person's move. */
  z.object({ type: z.literal("wait"), text: z.string() }),
  /** The task is over, or another run has it. */
  z.object({ type: z.literal("end"), text: z.string() }),
])
export type TaskStep = z.infer<typeof TaskStep>

const Running = z.object({ run: z.string() })

/** A person's orders are not among these. */
export const TASK_REQUESTS = {
  /** `model` is the session's. */
  nextTaskStep: {
    params: Running.extend({ ...CHECK_RIGHTS, model: SessionModel, models: z.array(ConnectedModel) }),
    result: TaskStep,
  },
  /** The `wait` or `end` that the task rests at, if it does. It reads the log only. */
  pollTask: { params: Running, result: TaskStep.nullable() },
  endTaskTurn: { params: Running.extend({ text: z.string(), model: SessionModel.nullable() }), result: z.null() },
  endTaskDebate: { params: Running.extend({ text: z.string() }), result: z.null() },
  stopTask: { params: Running.extend({ stop: Pause }), result: z.null() },
  /** An unapproved plan passes to `session`, where the user can ask for changes to it. */
  releaseTask: { params: Running.extend({ session: z.string() }), result: z.null() },
  /** A turn that the user began has ended well, with this reply. */
  noteReplyToUser: { params: z.object({ session: z.string(), text: z.string() }), result: z.null() },
  /** Why the session may change nothing now, or null. */
  taskHold: { params: z.object({ session: z.string() }), result: z.object({ text: z.string().nullable() }) },
} as const
