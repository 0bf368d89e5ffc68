/** Tells a run that confinement kept from passing from one that failed by itself. Pure. */
import type { CheckRun } from "../../protocol/checks"
import { failedIn, passesBut, ranIn, testsOf, unmatched } from "./names"

/** How runtimes word a refused write or connection. macOS refuses both with EPERM. */
const REFUSAL =
  /\b(EROFS|EPERM|ECONNREFUSED|ENETUNREACH|EAI_AGAIN|ENOTFOUND|connect (ENOENT|EACCES))\b|read-only file system|readonly database|unable to open database|operation not permitted|connection refused|network is unreachable|in name resolution|(could not|couldn't|cannot|can't|failed to) connect|fetch failed|hidden from a confined run/i
/** A copy lacks most ignored files, whether it is confined or not. */
const MISSING_FILE = /Cannot find (module|package)|ModuleNotFoundError|ENOENT: no such file|FileNotFoundError/

export const refusalIn = (run: CheckRun) => (run.verdict === "pass" ? null : (REFUSAL.exec(run.output)?.[0] ?? null))

/** Whether a confined run that did not pass could do better unconfined. */
export const mayBeHindered = (run: CheckRun) =>
  (run.verdict === "fail" || run.timedOut) && (refusalIn(run) !== null || !MISSING_FILE.test(run.output))

/** Whether the same content did worse confined than in the user's tree. */
export function didWorse(confined: CheckRun, present: CheckRun) {
  const skipped = testsOf(confined).filter(({ status }) => status === "skipped")
  const skipsMore = unmatched(skipped, ranIn(present)).missing.length < skipped.length
  const failsMore =
    !passesBut(confined, failedIn(present)) && (present.verdict === "pass" || refusalIn(confined) !== null)
  return skipsMore || (failsMore && mayBeHindered(confined))
}
