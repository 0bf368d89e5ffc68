import type { Failure, TestCase, TestCounts, TestReport } from "../../protocol/checks"
import type { Location, Place } from "./place"

// @cutoff: The tests of a run. More are counted, but not named
export const MAX_TESTS = 100_000
// @cutoff: The failures of a run. More are counted, but not named
export const MAX_FAILURES = 500
const MAX_NAME = 500
const MAX_MESSAGE = 600

export type Status = TestCase["status"]

export interface Reading {
  report: TestReport | null
  failures: Failure[]
}

/** Follows one runner through the output. `line` returns true when no other reader should see that line. */
export interface Reader {
  line(text: string): boolean
  /** Called in place of `line` when an earlier reader kept the line. */
  skip?(): void
  end(): void
}
export type ReaderFactory = (tally: Tally, place: Place) => Reader

/** Records an error that belongs to no test, unless it lies outside the project. */
export function failAt(tally: Tally, place: Place, { file: printed, line }: Location, message: string) {
  const file = printed && place.findInWorkspace(printed)
  if (file) tally.fail(undefined, message, { file, line })
}

export const noCounts = (): TestCounts => ({ passed: 0, failed: 0, skipped: 0 })

/** A copy, because a slice would keep the whole chunk that it came from in memory. */
const clip = (text: string, max: number) => Buffer.from(text.length > max ? `${text.slice(0, max)}…` : text).toString()

/** The sum of all runs in one check's output. */
export class Tally {
  private readonly runners = new Set<string>()
  private readonly counts = noCounts()
  private readonly tests: TestCase[] = []
  private readonly failures: Failure[] = []
  private complete = true

  constructor(private readonly place: Place) {}

  get hasRoomForFailures() {
    return this.failures.length < MAX_FAILURES
  }

  /** Adds a run. Without `counts`, its named tests are counted. */
  add(runner: string, run: Run, complete: boolean, counts = run.named) {
    this.runners.add(runner)
    if (!complete || run.cutShort) this.complete = false
    for (const status of ["passed", "failed", "skipped"] as const) this.counts[status] += Math.max(0, counts[status])
    for (const test of run.tests) if (this.tests.length < MAX_TESTS) this.tests.push(test)
  }

  markIncomplete() {
    this.complete = false
  }

  fail(path: string[] | undefined, message: string, { file, line }: Location = {}) {
    if (!this.hasRoomForFailures) return
    this.failures.push({
      ...(path && { test: this.nameOf(path) }),
      message: clip(this.place.neutral(message).trim() || "Failed", MAX_MESSAGE),
      ...(file && { file }),
      ...(file && line && Number.isSafeInteger(line) ? { line } : {}),
    })
  }

  nameOf(path: string[]) {
    return clip(this.place.neutral(path.join(" > ")), MAX_NAME)
  }

  result(): Reading {
    const { counts, tests, complete } = this
    const runner = [...this.runners].sort().join(", ")
    return { report: runner ? { runner, counts, tests, complete } : null, failures: withoutRepeats(this.failures) }
  }
}

/** Compilers repeat an error for each target, and a runner says "this file failed" after the crash that says why. */
function withoutRepeats(failures: Failure[]) {
  const explained = new Set(failures.filter(({ test, line }) => !test && line).map(({ file }) => file))
  const distinct = new Map(failures.map((failure, index) => [failure.test ? index : JSON.stringify(failure), failure]))
  return [...distinct.values()].filter(({ test, file, line }) => test ?? line ?? !explained.has(file))
}

/** The tests of one run of one runner. They count once the run is added to the tally. */
export class Run {
  readonly named = noCounts()
  readonly tests: TestCase[] = []
  /** Some tests never ran, whatever the summary says. */
  cutShort = false

  constructor(private readonly tally: Tally) {}

  test(path: string[], status: Status, file?: string) {
    const test: TestCase = { name: this.tally.nameOf(path), status, ...(file && { file }) }
    this.named[status]++
    if (this.tests.length < MAX_TESTS) this.tests.push(test)
    return test
  }

  change(test: TestCase, status: Status) {
    this.named[test.status]--
    this.named[status]++
    test.status = status
  }

  drop(test: TestCase) {
    this.named[test.status]--
    if (this.tests.at(-1) === test) this.tests.pop()
  }
}
