import * as z from "zod"
import { ChildFailure } from "./children"
import { Pause, Role, Spend } from "./horizon"
import { HORIZON_TOOLS } from "./horizon-tools"
import { Owner } from "./owner"
import { CHECK_RIGHTS } from "./rights"

export const ChildStep = z.object({
  type: z.literal("child"),
  role: Role,
  feature: z.string(),
  /** The working copy. */
  folder: z.string(),
  title: z.string(),
  prompt: z.string(),
  model: z.string().nullable(),
  deadlineMs: z.number(),
  maxSteps: z.number(),
})
export type ChildStep = z.infer<typeof ChildStep>

/** The next step of one feature. */
export const HorizonStep = z.discriminatedUnion("type", [
  ChildStep,
  /** The engine took a step of its own. */
  z.object({ type: z.literal("again") }),
  z.object({ type: z.literal("permission"), commands: z.array(z.string()) }),
])
export type HorizonStep = z.infer<typeof HorizonStep>

export const DueWork = z.discriminatedUnion("type", [
  /** These have a step to take, side by side. */
  z.object({ type: z.literal("features"), features: z.array(z.string()) }),
  z.object({ type: z.literal("again") }),
  /** Nothing can run until the user's files change. */
  z.object({ type: z.literal("wait"), text: z.string(), notice: z.string() }),
  z.object({ type: z.literal("end"), text: z.string() }),
])
export type DueWork = z.infer<typeof DueWork>

const Text = z.object({ text: z.string() })
const Caller = z.object({ session: z.string(), request: z.string(), agent: z.string() })
const Running = z.object({ id: z.string(), run: z.string() })
const Calling = Running.extend({ call: z.string() })

export const HORIZON_REQUESTS = {
  horizonPlan: {
    params: Caller.extend({ args: HORIZON_TOOLS.horizon_plan.args, askedAt: z.number().optional() }),
    /** Null for `run`, which the caller may then carry out. */
    result: z.object({ text: z.string().nullable() }),
  },
  horizonFeature: { params: Caller.extend({ args: HORIZON_TOOLS.horizon_feature.args }), result: Text },
  horizonNote: { params: Caller.extend({ args: HORIZON_TOOLS.horizon_note.args }), result: Text },
  /** One run at a time drives a plan. `askedAt` is the time of the user's last message, which can lift a pause. */
  claimPlan: {
    params: z.object({
      id: z.string().optional(),
      run: z.string(),
      session: z.string(),
      owner: Owner,
      askedAt: z.number(),
    }),
    result: z.object({ id: z.string(), budget: z.string() }),
  },
  releasePlan: { params: Running.extend({ stop: Pause.nullable() }), result: Text },
  duePlanWork: { params: Running, result: DueWork },
  nextPlanStep: { params: Running.extend({ ...CHECK_RIGHTS, feature: z.string() }), result: HorizonStep },
  /** Whether the run has to stop now, as after a pause from another process. */
  pollPlan: { params: Running, result: z.object({ stop: z.boolean() }) },
  seatPlanChild: {
    params: Calling.extend({ role: Role, feature: z.string(), session: z.string() }),
    result: z.null(),
  },
  chargePlanChild: {
    params: Calling.extend({ total: Spend, isAsking: z.boolean().optional() }),
    result: z.object({ stop: z.boolean() }),
  },
  endPlanChild: {
    params: Calling.extend({ total: Spend, text: z.string(), failure: ChildFailure.nullable() }),
    result: z.null(),
  },
  /** These concern the plan that `session` supervises, and do nothing without one. */
  chargeSupervisor: {
    params: z.object({ session: z.string(), call: z.string(), total: Spend }),
    result: z.object({ stop: z.boolean() }),
  },
  stopSupervisor: { params: z.object({ session: z.string(), stop: Pause }), result: z.null() },
  permissionGranted: { params: z.object({ session: z.string() }), result: z.null() },
  /** Whether the supervisor may put a question to the user. */
  supervisorMayAsk: { params: z.object({ session: z.string() }), result: z.boolean() },
  /** The message that sends an idle supervisor back to work. With `onlyIfWanted`, only after a person's action. */
  continuePlan: {
    params: z.object({
      session: z.string(),
      id: z.string().optional(),
      onlyIfWanted: z.boolean(),
      request: z.string().optional(),
    }),
    result: z.object({ prompt: z.string().nullable(), isOpen: z.boolean() }),
  },
  /** The session supervises plan `id` from now on. Gives the model that the config names for supervisors. */
  greetSupervisor: {
    params: z.object({ session: z.string(), id: z.string().optional() }),
    result: z.object({ model: z.string().nullable() }),
  },
} as const
