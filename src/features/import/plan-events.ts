import { shortId } from "../../base/words"
import { BlockerKind, FINAL, type PlanEvent } from "../../protocol/horizon"
import { LONG_AGO } from "./old-records"
import type { OldAttempt, OldFeature, OldNote, OldPlan } from "./plan-files"

/** Keeps each old id that is usable and not taken, and numbers the rest. */
function idsFor(prefix: string, items: { id?: string }[]) {
  const wanted = new Set(items.map(({ id }) => id))
  const taken = new Set([FINAL])
  let last = 0
  return ({ id }: { id?: string }) => {
    let free = id && /^[\w.-]{1,40}$/.test(id) && !taken.has(id) ? id : undefined
    while (!free) if (!wanted.has(`${prefix}${++last}`)) free = `${prefix}${last}`
    taken.add(free)
    return free
  }
}

function attemptEvents(feature: string, attempt: OldAttempt, succeeded: boolean): PlanEvent[] {
  const { receipt, verdict, summary, audit, auditSummary = "" } = attempt
  const check = receipt ? ` Its receipt ${shortId(receipt)}${verdict ? ` (${verdict})` : ""} is no evidence.` : ""
  const origin = `Made under parallax-opencode.${check}`
  const events: PlanEvent[] = [{ type: "attempt-started", feature }]
  if (summary) events.push({ type: "worked", feature, report: summary })
  if (audit) {
    const given = audit === "accept" ? "accept" : "corrective"
    events.push({
      type: "audited",
      feature,
      audit: { verdict: given, summary: `${auditSummary}\n${origin}`.trim(), score: null },
    })
  }
  const reason = `It did not complete the feature. ${audit ? `${auditSummary}\n` : ""}${origin}`
  return succeeded ? events : [...events, { type: "attempt-failed", feature, reason, stuck: false }]
}

function featureEvents({ id: feature, status, attempts, blocker }: OldFeature & { id: string }): PlanEvent[] {
  const isDone = status === "completed"
  const events = attempts.flatMap((one, at) => attemptEvents(feature, one, isDone && at === attempts.length - 1))
  if (isDone) return events
  // Reopening keeps the old attempts from counting against today's limit.
  events.push({ type: "reopened", feature, fresh: false })
  if (status !== "blocked") return events
  const kind = BlockerKind.catch("platform").parse(blocker?.kind)
  const evidence = blocker?.evidence ?? "parallax-opencode recorded no reason."
  return [...events, { type: "blocked", feature, blocker: { kind, evidence } }]
}

/** The log that an old plan would have had. No event in it holds evidence, so only a new final check can complete it. */
export function eventsOf(old: OldPlan, notes: OldNote[]): PlanEvent[] {
  const at = old.createdAt ?? LONG_AGO
  const milestoneId = idsFor("m", old.milestones)
  const featureId = idsFor(
    "f",
    old.milestones.flatMap(({ features }) => features),
  )
  const milestones = old.milestones.map((one) => ({ ...one, id: milestoneId(one) }))
  const features = milestones.flatMap(({ id: milestone, features }) =>
    features.map((one) => ({ ...one, id: featureId(one), milestone })),
  )
  const completed = features.filter(({ status }) => status === "completed").map((one) => one.id)
  const { version, id, root = "", goal = `Plan ${id}`, autonomy = "full", completedAt = null } = old
  const events: PlanEvent[] = [
    { type: "created", setup: { id, root, goal, autonomy, at } },
    {
      type: "written",
      milestones: milestones.map(({ id, name = id }) => ({ id, name })),
      features: features.map(({ id, milestone, name = id, criteria }) => {
        return { id, milestone, name, criteria: criteria || name, dependsOn: [] }
      }),
      dropped: [],
    },
    ...features.flatMap(featureEvents),
    ...notes.map((note, index): PlanEvent => {
      const feature = features.find((one) => one.id === note.feature)?.id ?? null
      return { type: "noted", note: { ...note, at: note.at ?? at, request: `inherited:${index}`, feature } }
    }),
    { type: "inherited", origin: { version, id, completed, completedAt, settings: {}, takenUp: false } },
  ]
  // 0.7.4 stopped the whole plan for one blocked feature, where today the others go on.
  const isOfFeature = features.some(({ status, blocker }) => status === "blocked" && blocker?.evidence === old.pause)
  if (!old.pause || old.completedAt || isOfFeature) return events
  return [...events, { type: "paused", pause: { kind: "cancelled", reason: `It stood still: ${old.pause}`, at: 0 } }]
}
