import { mkdir } from "node:fs/promises"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { lock } from "proper-lockfile"
import { hasCode, ParallaxError } from "../../base/errors"
import { driftFolder } from "../../engine/paths"
import type { Environment } from "../../protocol/checks"
import type { DriftReport } from "../../protocol/doctor"
import { VERSION } from "../../protocol/version"
import { readReport, saveReport, TESTED_VERSIONS } from "./records"
import type { SelfTestTarget } from "./self-test"

const HOUR_MS = 60 * 60 * 1000
const AGAIN_AFTER_MS = { unknown: HOUR_MS, failed: 24 * HOUR_MS }
/** Longer than one self-test may take. */
const WAIT_SECONDS = 240

export const isWatchOff = (env: Environment) => /^(off|0|false)$/i.test(env.PARALLAX_DRIFT_WATCH ?? "")

export function isDue(version: string, report: DriftReport | null, now = Date.now()) {
  if (!report) return !TESTED_VERSIONS.includes(version)
  if (report.outcome === "clean") return false
  return report.parallax !== VERSION || Math.abs(now - Date.parse(report.at)) > AGAIN_AFTER_MS[report.outcome]
}

/** What a person is told of a report that is not clean. */
export const driftWarning = ({ outcome, summary }: DriftReport) =>
  outcome === "failed" ? `Parallax's self-test failed, so do not rely on the gate. ${summary}` : summary

/** Runs the self-test if this version needs one. Returns the report that stands, which a tested version may lack. */
export async function watchDrift(target: SelfTestTarget): Promise<DriftReport | null> {
  const { version } = target.opencode
  const known = await readReport(version)
  if (isWatchOff(target.env) || !isDue(version, known)) return known
  return alone(target.signal, async () => {
    // Whoever held the lock may have tested this very version.
    if (isDue(version, await readReport(version))) await run(target)
    return readReport(version)
  })
}

/** Runs the self-test now, after any that is under way. */
export const testDrift = (target: SelfTestTarget) => alone(target.signal, () => run(target))

async function run(target: SelfTestTarget) {
  const { selfTest } = await import("./self-test")
  const report = await selfTest(target)
  // A run that was cancelled is no news, and the next start makes up for it.
  if (!target.signal?.aborted || report.outcome !== "unknown") await saveReport(report)
  return report
}

async function alone<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  await mkdir(driftFolder(), { recursive: true, mode: 0o700 })
  for (let waited = 0; waited < WAIT_SECONDS; waited++) {
    const options = { realpath: false, stale: 20_000, onCompromised: () => {} }
    const release = await lock(join(driftFolder(), "self-test"), options).catch((error: unknown) => {
      if (!hasCode(error, "ELOCKED")) throw error
    })
    if (release) return work().finally(() => release().catch(() => {}))
    await sleep(1000, null, { signal })
  }
  throw new ParallaxError("Another self-test has been running for minutes. Try again, or end that process.", "TIMEOUT")
}
