/** Tells a run that confinement kept from passing from one that failed by itself. Pure. */
import type { CheckRun } from "../../protocol/checks"
import { failedIn, namedFailures, passesBut, ranIn, testsOf, titleOf, unmatched } from "./names"

/** How runtimes word a refused write or connection. macOS refuses both with EPERM. */
const REFUSAL =
  /\b(EROFS|EPERM|ECONNREFUSED|ENETUNREACH|EAI_AGAIN|ENOTFOUND|connect (ENOENT|EACCES))\b|read-only file system|readonly database|unable to open database|operation not permitted|connection refused|network is unreachable|in name resolution|(could not|couldn't|cannot|can't|failed to) connect|fetch failed/i
const HIDDEN_FILE = /\S+ is hidden from a confined run/
/** A copy lacks most ignored files, whether it is confined or not. */
const MISSING_FILE = /Cannot find (module|package)|ModuleNotFoundError|ENOENT: no such file|FileNotFoundError/

/** What went wrong, without the titles of tests, which may speak of any error. */
function complaintsIn(run: CheckRun) {
  const text = run.failures.length > 0 ? run.failures.map(({ message }) => message).join("\n") : run.output
  const titles = testsOf(run).map(titleOf)
  return titles.filter((title) => REFUSAL.test(title)).reduce((rest, title) => rest.replaceAll(title, ""), text)
}

export function refusalIn(run: CheckRun) {
  if (run.verdict === "pass") return null
  return (REFUSAL.exec(complaintsIn(run)) ?? HIDDEN_FILE.exec(run.output))?.[0] ?? null
}

/** Whether a confined run that did not pass could do better unconfined. */
export const mayNeedUnconfined = (run: CheckRun) =>
  (run.verdict === "fail" || run.timedOut) && (refusalIn(run) !== null || !MISSING_FILE.test(run.output))

/** The tests that `run` skips, although `other` runs them. */
export function skippedOnlyIn(run: CheckRun, other: CheckRun) {
  const skipped = testsOf(run).filter(({ status }) => status === "skipped")
  const skippedInBoth = unmatched(skipped, ranIn(other)).missing
  return skipped.filter((test) => !skippedInBoth.includes(test))
}

/** Whether the same content did worse confined than in another run. */
export function didWorse(confined: CheckRun, other: CheckRun) {
  const isComparable = other.verdict === "pass" || namedFailures(other) !== null || refusalIn(confined) !== null
  const failsMore = isComparable && !passesBut(confined, failedIn(other))
  return skippedOnlyIn(confined, other).length > 0 || (failsMore && mayNeedUnconfined(confined))
}
