import * as z from "zod"
import { Citation, type DebateView, LiveTurn } from "./debate-view"

/** Which debate a panel shows. The editor keeps it across a reload. */
export const PanelAddress = z.object({ project: z.string(), debate: z.string() })
export type PanelAddress = z.infer<typeof PanelAddress>

export const PanelState = z.object({
  format: z.literal(1),
  address: PanelAddress,
  scroll: z.number(),
  /** The sections that the user opened or closed. */
  open: z.record(z.string(), z.boolean()),
})
export type PanelState = z.infer<typeof PanelState>

export const ToPanel = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("debate"),
    address: PanelAddress,
    view: z.custom<DebateView>((view) => z.object({ format: z.literal(1) }).safeParse(view).success),
  }),
  /** Every reply in progress. */
  z.object({ type: z.literal("live"), turns: z.array(LiveTurn) }),
  z.object({ type: z.literal("unavailable"), reason: z.string() }),
])
export type ToPanel = z.infer<typeof ToPanel>

export const Side = z.enum(["author", "reviewer"])
export type Side = z.infer<typeof Side>

/** The editor checks each against the debate, so a panel can ask only for what it was shown. */
export const FromPanel = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  /** The page has drawn what it was sent. */
  z.object({ type: z.literal("shown") }),
  z.object({ type: z.literal("answer"), question: z.string(), choice: z.string() }),
  z.object({ type: z.literal("cancel") }),
  z.object({ type: z.literal("resume") }),
  z.object({ type: z.literal("force") }),
  z.object({ type: z.literal("take-side"), finding: z.string(), side: Side }),
  z.object({ type: z.literal("copy-result") }),
  z.object({ type: z.literal("open"), what: z.enum(["transcript", "plan"]) }),
  Citation.pick({ path: true, line: true, endLine: true }).extend({ type: z.literal("open-citation") }),
])
export type FromPanel = z.infer<typeof FromPanel>
