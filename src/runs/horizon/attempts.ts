import { type Attempt, Directive, type Feature, NO_SCRUTINY, NO_SPEND } from "../../protocol/horizon"

/** An attempt that has neither failed nor completed its feature. */
export function openAttempt({ attempts, status }: Feature) {
  const last = attempts.at(-1)
  return last?.failure === null && status !== "completed" ? last : undefined
}

export function ended(feature: Feature, failure: string): Pick<Feature, "attempts"> {
  const open = openAttempt(feature)
  return { attempts: open ? feature.attempts.with(-1, { ...open, failure }) : feature.attempts }
}

export const reopened = ({ attempts }: Feature) =>
  ({ status: "pending", forgiven: attempts.length, blocker: null, reason: null }) as const

/** Work that only met other people's edits needs no new approach. */
export function newAttempt(earlier: Attempt[]): Attempt {
  const failures = earlier.filter(({ isExcused }) => !isExcused).length
  const needsDirective = failures > 0 && !earlier.at(-1)?.isExcused
  return {
    ...NO_SCRUTINY,
    directive: needsDirective ? (Directive.options[(failures - 1) % Directive.options.length] ?? null) : null,
    workers: [],
    declared: [],
    report: null,
    failure: null,
    spent: NO_SPEND,
  }
}

/** So many attempts may fail over other people's edits, before those count too. */
const MOST_EXCUSED = 5

export function failureOf(one: Feature, limit: number, reason: string, { isOthers = false, givesUp = false } = {}) {
  const recent = one.attempts.slice(one.forgiven)
  const excused = recent.filter((attempt) => attempt.isExcused).length
  const isExcused = isOthers && excused < MOST_EXCUSED
  const stuck = givesUp || (!isExcused && recent.length - excused >= limit)
  return { type: "attempt-failed", feature: one.id, reason, stuck, ...(isExcused && { isExcused }) } as const
}
