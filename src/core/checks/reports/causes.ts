/** Puts together what a run's reports and its printed output say. */
import type { Failure } from "../../../protocol/checks"
import type { Reading } from "../../../toolchains/shared/tally"

const COVERAGE_FLOOR =
  /\bcover(?:age|ed)\b.{0,120}\b(?:not (?:been )?(?:meet|met|reached)|(?:below|less than) (?:the )?(?:fail.under|expected|specified|minimum|threshold)|expected minimum)/i

/** A report knows only tests. What else went wrong, such as a module that does not compile, is only printed. */
export function combine(written: Reading | null, printed: Reading): Reading {
  const report = written?.report ?? printed.report
  if (!written?.failures.length) return { report, failures: printed.failures }
  const known = new Set(written.failures.map(({ message }) => message))
  const others = printed.failures.filter(({ test, message }) => (!test || !written.report) && !known.has(message))
  return { report, failures: [...written.failures, ...others] }
}

/** A check can fail though every test passed. */
export function missedCoverageFloor(output: string): Failure[] {
  const line = output.split("\n").findLast((text) => COVERAGE_FLOOR.test(text.slice(0, 400)))
  return line ? [{ message: line.replace(/^[\s#ℹ]*(?:(?:error:|FAIL|\[\w+\]) )?/i, "").slice(0, 400) }] : []
}
