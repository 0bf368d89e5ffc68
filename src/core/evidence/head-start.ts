/**
 * Begins the original tests on the new code while the present run is still going. Only a pass goes on record, under
 * the fingerprint of what was installed before either run began. Anything else is run again, alone, when it is needed.
 */
import { createReadStream, createWriteStream } from "node:fs"
import { rm } from "node:fs/promises"
import { pipeline } from "node:stream/promises"
import { setTimeout as sleep } from "node:timers/promises"
import type { Check, CheckRun } from "../../protocol/checks"
import { skippedOnlyIn } from "./confinement-failures"
import { openChange } from "./open-change"
import { foreseeOriginals } from "./originals"
import { ORIGINALS } from "./partial-originals"
import { signatureOf } from "./run-cache"
import type { Baseline, EvidenceContext, Subject } from "./types"

/** At low priority it may have had no turn yet. On a busy machine it may never get one. */
const GRACE = { leastMs: 5000, timesThePresentRun: 2 }

export interface HeadStart {
  /** Waits for it, now that `present` has passed. */
  finish(present: CheckRun): Promise<void>
  stop(): Promise<void>
}

const isCleanPass = (run: CheckRun, present: CheckRun) =>
  run.verdict === "pass" &&
  run.report?.complete !== false &&
  !run.report?.counts.failed &&
  skippedOnlyIn(run, present).length === 0

async function foresee(context: EvidenceContext, subject: Subject, baseline: Baseline, check: Check) {
  if (!baseline.plan.checks.some((old) => signatureOf(old) === signatureOf(check))) return null
  const change = await openChange(context, subject, baseline)
  const apart = change.testEdits.length > 0 && (await change.scratchRuns.apart(check))
  if (!apart) return null
  const before =
    (await change.scratchRuns.inWorkspace(baseline.tree, check)) ??
    (await apart.recall(baseline.tree, check)) ??
    (await change.scratchRuns.equivalentRun(baseline.tree, check))
  const originals = before?.verdict === "pass" && (await foreseeOriginals(change, { ...before, check }))
  if (!originals || (await apart.recall(originals.tree, originals.check))) return null
  return {
    run: () => apart.run(originals.tree, originals.check),
    keep: (run: CheckRun) => apart.keep(originals.tree, run),
  }
}

/** A log that cannot be written costs only itself. */
async function moveLog(from: string, to: string) {
  await pipeline(createReadStream(from), createWriteStream(to, { flags: "a" })).catch(() => {})
  await rm(from, { force: true }).catch(() => {})
}

/** Null where no such run is needed, it is likely to fail, or it could meet the present one. */
export async function giveHeadStart(
  context: EvidenceContext,
  subject: Omit<Subject, "runs">,
  baseline: Baseline,
  check: Check,
): Promise<HeadStart | null> {
  const stopper = new AbortController()
  const signal = AbortSignal.any([stopper.signal, ...(context.signal ? [context.signal] : [])])
  // In one log, the lines of the two runs would be mixed.
  const logFile = context.logFile && `${context.logFile}.beside`
  const own = { ...context, signal, logFile, onOutput: undefined, isLowPriority: true }
  const originals = await foresee(own, { ...subject, runs: [] }, baseline, check)
  if (!originals) return null
  // Whatever goes wrong here, the verification makes the run itself and says why.
  const ended = originals.run().catch(() => null)

  async function stop() {
    stopper.abort()
    await ended
    if (logFile && context.logFile) await moveLog(logFile, context.logFile)
  }
  async function finish(present: CheckRun) {
    await context.onRun?.({ what: ORIGINALS, isInCopy: true })
    const graceMs = GRACE.leastMs + GRACE.timesThePresentRun * present.durationMs
    const run = await Promise.race([ended, sleep(graceMs, null, { signal }).catch(() => null)])
    if (run && isCleanPass(run, present)) await originals?.keep(run)
  }
  return { finish, stop }
}
