/** Compares which tests ran. Pure. */
import { groupBy } from "../../base/lists"
import type { CheckRun, TestCase, TestReport } from "../../protocol/checks"
import { patternOf } from "../../toolchains"

export const testsOf = (run: CheckRun | null) => run?.report?.tests ?? []
export const failedIn = (run: CheckRun | null) => testsOf(run).filter((test) => test.status === "failed")
export const ranIn = (run: CheckRun | null) => testsOf(run).filter((test) => test.status !== "skipped")
export const countRan = (run: CheckRun | null) =>
  run?.report ? run.report.counts.passed + run.report.counts.failed : 0

export const namesAll = ({ counts, tests }: TestReport) =>
  tests.length >= counts.passed + counts.failed + counts.skipped

/** Blanks what differs from run to run: temporary paths, ids, times, and other numbers. */
export const steady = (text: string) =>
  text
    .replace(/(?<![^\s'"[(])[^\s'"[(]*[\\/](tmp|temp|var[\\/]folders)[\\/][^\s'")\]]*/gi, "<path>")
    .replace(/\b(?=[a-f-]*\d)[0-9a-f-]{7,}\b/gi, "#")
    .replace(/\d+/g, "#")

export const titleOf = (test: TestCase) => test.name.split(/ > |::/).at(-1) ?? ""

const lettersOf = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "")

/** Whether this is the test with the title written in its file, or one of its rows or subtests. */
export function hasTitle({ name }: TestCase, title: string) {
  const wanted = lettersOf(title) || title
  const steps = name.split(/ > |::/)
  const spellings = [name, ...steps, ...steps.flatMap((step) => step.split(/[[(/#.]| with data set/))]
  // Some reporters join a test's title to those of its suites with a space.
  return spellings.some((one) => (lettersOf(one) || one) === wanted) || ` ${name}`.endsWith(` ${title}`)
}

type Key = (test: TestCase) => string
export const EXACT: Key[] = [(test) => `${test.file} ${test.name}`]
const SAME: Key[] = [...EXACT, (test) => test.name, (test) => steady(test.name)]
/** Also in another suite or module. */
export const MOVED: Key[] = [...SAME, titleOf]

/** Pairs tests off one to one, by the strictest key that fits, and returns those left over on each side. */
export function unmatched(before: TestCase[], after: TestCase[], keys = SAME) {
  let [missing, added] = [before, after]
  for (const key of keys) {
    const pool = groupBy(added, key)
    missing = missing.filter((test) => !pool.get(key(test))?.pop())
    added = [...pool.values()].flat()
  }
  return { missing, added }
}

/** The failing tests of a run, provided that they are the whole reason why it failed. */
export function namedFailures(run: CheckRun) {
  const failed = failedIn(run)
  const isWhole =
    run.verdict === "fail" &&
    run.report?.complete &&
    failed.length > 0 &&
    failed.length >= run.report.counts.failed &&
    run.failures.every((failure) => failure.test !== undefined)
  return isWhole ? failed : null
}

export const failureOf = (run: CheckRun, test: TestCase) => {
  const named = run.failures.filter((failure) => failure.test === test.name)
  return named.find((failure) => failure.file === test.file) ?? named[0]
}

/** Whether `run` passed, or failed only in tests that `known` fail anyway. */
export function passesBut(run: CheckRun, known: TestCase[]) {
  if (run.verdict === "pass" && !run.report?.counts.failed) return true
  const failed = namedFailures(run)
  return failed !== null && unmatched(failed, known).missing.length === 0
}

const FILE_FAILURE = patternOf(({ tests }) => tests?.fileFailure)

/** Runners report a file that did not load, or a hook that threw, as if it were a test. */
export const isFileFailure = (test: TestCase) =>
  FILE_FAILURE.test(test.name) && (!/\.\w+$/.test(test.name) || !/\s/.test(test.name) || test.name === test.file)

/** The tests that a later run can be expected to name again. */
export const realTestsIn = (run: CheckRun | null) =>
  ranIn(run).filter((test) => test.status === "passed" || !isFileFailure(test))
