// What parallax-opencode 0.7.4 and 1.0 left in `~/.parallax/horizon/`.
import * as z from "zod"
import { Autonomy } from "../../protocol/horizon-config"
import { listOf, maybeText, maybeTime } from "./old-records"

const MAX_ATTEMPTS = 1000

const Obstacle = z.object({ kind: maybeText, evidence: maybeText }).nullish().catch(null)
const criteria = z.union([z.array(z.string()).transform((lines) => lines.join("\n")), maybeText])
const autonomy = Autonomy.optional().catch(undefined)
const milestonesOf = <Feature extends z.ZodType>(feature: Feature) =>
  listOf(z.object({ id: maybeText, name: maybeText, features: listOf(feature) }))

export const Feature07 = z.object({
  ...{ id: maybeText, name: maybeText, description: maybeText, acceptanceCriteria: criteria, status: maybeText },
  attempts: z.int().min(0).max(MAX_ATTEMPTS).catch(0),
  attemptHistory: listOf(z.object({ attempt: z.int(), receiptId: maybeText })),
  subAgentSessionId: maybeText,
  workerSummary: maybeText,
  verification: z.object({ receiptId: maybeText, verdict: maybeText }).catch({}),
  audit: z.object({ verdict: maybeText, summary: maybeText }).catch({}),
  blocker: Obstacle,
})

/** 0.7.4's `sessions/<id>/plan.json`. Its entry in `index.json` is the same without milestones. */
export const Plan07 = z.object({
  ...{ goal: maybeText, status: maybeText, workspaceRoot: maybeText, openCodeSessionId: maybeText },
  ...{ autonomyLevel: autonomy, createdAt: maybeTime, completedAt: maybeTime },
  milestones: milestonesOf(Feature07),
})
export const Index07 = z.object({ sessions: z.record(z.string(), z.unknown()) })
export const State07 = z.object({ pauseReason: maybeText, blocker: Obstacle })
export const Decision07 = z.object({
  ...{ timestamp: maybeTime, feature: maybeText, ambiguity: maybeText, researchResult: maybeText },
  ...{ decision: z.string(), rationale: maybeText },
  confidence: z.enum(["low", "medium", "high"]).optional().catch(undefined),
})
export const Sources07 = z
  .union([z.record(z.string(), z.unknown()), z.array(z.unknown())])
  .transform((links) => Object.values(links).filter((link) => typeof link === "string"))
export const HorizonConfig07 = z.looseObject({ autonomyLevel: Autonomy.optional() })

/** 1.0's `<id>/plan.json`. */
export const Plan10 = z.object({
  v: z.literal(2),
  ...{ session: maybeText, root: maybeText, goal: maybeText, autonomy: maybeText, pause: Obstacle },
  ...{ createdAt: maybeTime, completedAt: maybeTime },
  milestones: milestonesOf(
    z.object({
      ...{ id: maybeText, name: maybeText, criteria, status: maybeText, blocker: Obstacle },
      attempts: listOf(
        z.object({
          ...{ receipt: maybeText, verdict: maybeText, summary: maybeText },
          ...{ audit: maybeText, auditSummary: maybeText },
        }),
      ),
    }),
  ),
})
export const Note10 = z.object({
  ...{ at: maybeTime, feature: maybeText, text: z.string() },
  kind: z.enum(["decision", "research"]),
})

/** `autopilot.lock`, which either version renews while it runs a plan. */
export const Lease = z.object({ expiresAt: z.number() })
