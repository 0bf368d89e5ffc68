/** How long a check usually takes, and so how long it may take. */
import { median } from "es-toolkit"
import type { Check, CheckRun } from "../../protocol/checks"
import type { TimeLimits } from "../checks/time-limits"
import { namedFailures } from "./names"
import { RunCache } from "./run-cache"
import type { EvidenceContext } from "./types"

const MINUTE = 60_000
/** Below this, running everything costs less than working out what to leave out. */
const SLOW_FROM_MS = 8000
const RUNS_KEPT = 5

export const FIRST_LIMITS = { timeoutMs: 60 * MINUTE, quietMs: 5 * MINUTE }
export const LEAST_LIMITS = { timeoutMs: 10 * MINUTE, quietMs: 2 * MINUTE }
const TIMES_THE_LONGEST = { run: 10, silence: 3 }

export class Pace {
  private readonly cache: RunCache

  constructor(private readonly context: Pick<EvidenceContext, "cacheDir" | "root" | "config">) {
    this.cache = new RunCache(context.cacheDir, context.root)
  }

  /** A run that broke off says nothing. After a timeout the suite may have grown, so its history is dropped. */
  async note(run: CheckRun) {
    const { check, durationMs, longestSilenceMs = durationMs } = run
    if (run.timedOut) return this.cache.putTimes(check, [])
    if (run.verdict !== "pass" && !namedFailures(run)) return
    const times = [...(await this.cache.times(check)), { durationMs, longestSilenceMs }]
    await this.cache.putTimes(check, times.slice(-RUNS_KEPT))
  }

  async usualMs(check: Check) {
    const times = await this.cache.times(check)
    return times.length > 0 ? median(times.map(({ durationMs }) => durationMs)) : null
  }

  async isSlow(check: Check) {
    return ((await this.usualMs(check)) ?? 0) >= SLOW_FROM_MS
  }

  /** A part of a check gets the limits of the whole. */
  async limitsFor(check: Check): Promise<TimeLimits> {
    const { timeoutMs } = this.context.config
    if (timeoutMs !== undefined) return { timeoutMs }
    const times = await this.cache.times({ ...check, isPartial: undefined })
    if (times.length === 0) return FIRST_LIMITS
    return {
      timeoutMs: Math.max(LEAST_LIMITS.timeoutMs, ...times.map((one) => TIMES_THE_LONGEST.run * one.durationMs)),
      quietMs: Math.max(LEAST_LIMITS.quietMs, ...times.map((one) => TIMES_THE_LONGEST.silence * one.longestSilenceMs)),
    }
  }
}
