import { some } from "../../base/words"
import type { Plan } from "../../protocol/horizon"
import { NO_EVIDENCE, type Origin } from "../../protocol/imported"

/** An old plan that nobody has acted on. It is shown, and asks for nobody's attention. */
export const isHistory = ({ origin }: Plan) => origin?.takenUp === false

/** Only our own final check counts: a plan that the old plugin completed is not proven. */
export const isProven = ({ completedAt, origin }: Plan) => completedAt !== null && !origin?.completedAt

export const inherited = (plan: Plan, origin: Origin): Plan => ({
  ...plan,
  origin,
  started: true,
  completedAt: origin.completedAt,
  features: plan.features.map((one) => (origin.completed.includes(one.id) ? { ...one, status: "completed" } : one)),
})

export const OLD_COMPLETION = `parallax-opencode recorded it as completed. ${NO_EVIDENCE}`
export const OLD_STANDSTILL = "parallax-opencode left it unfinished. Resume it to go on."

export function describeOrigin({ origin }: Plan) {
  if (!origin) return null
  const settings = Object.entries(origin.settings).map(([key, value]) => `${key} ${JSON.stringify(value)}`)
  return [
    `History: this was plan ${origin.id} of parallax-opencode ${origin.version}.`,
    origin.completed.length > 0 && `It completed ${some(origin.completed, 10)}, and its passes are no evidence.`,
    settings.length > 0 && `Its settings: ${some(settings, 10)}.`,
  ]
    .filter(Boolean)
    .join(" ")
}
