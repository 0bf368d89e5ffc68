/** CTest's JUnit report, which calls a disabled test passed and one whose program is missing skipped. */
import { casesIn, children, type Element, parseJUnit, textOf } from "../shared/junit-xml"
import type { Place } from "../shared/place"
import { Run, type Status, type Tally } from "../shared/tally"
import { brief } from "../shared/text"

const SOURCE_LINE = /([^\s:()"'`]{1,300}\.(?:c|cc|cpp|cxx|h|hh|hpp))(?::|\(|, line )(\d{1,9})/
const GOOGLE_TEST = /\[ +(RUN|OK|FAILED|SKIPPED) +\] ([\w/]+\.[\w/]+)/
const UNITY = /^.+:\d+:(\w+):(PASS|FAIL|IGNORE)\b/
const STATUSES: Record<string, Status> = {
  OK: "passed",
  PASS: "passed",
  FAILED: "failed",
  FAIL: "failed",
  SKIPPED: "skipped",
  IGNORE: "skipped",
}

/** Without a status, it began and never ended. */
interface InnerCase {
  name: string
  status?: Status
  lines: string[]
}

/** One test of CTest's is often a program with many cases. */
function innerCases(lines: string[]) {
  const cases: InnerCase[] = []
  for (const line of lines) {
    const [, event, name = ""] = GOOGLE_TEST.exec(line) ?? []
    const [, title, result = ""] = UNITY.exec(line) ?? []
    const last = cases.at(-1)
    if (event === "RUN") cases.push({ name, lines: [] })
    else if (title) cases.push({ name: title, status: STATUSES[result], lines: [line] })
    else if (!last || last.status) continue
    else if (event && name === last.name) last.status = STATUSES[event]
    else last.lines.push(line)
  }
  return cases
}

function statusOf(testcase: Element): Status {
  const status = textOf(testcase, "@status")
  if (status === "run") return "passed"
  const skippedItself = children(testcase, "skipped").some((one) => textOf(one, "@message").startsWith("SKIP_"))
  return status === "disabled" || skippedItself ? "skipped" : "failed"
}

function fail(tally: Tally, place: Place, path: string[], lines: string[]) {
  const first = lines.findIndex((line) => SOURCE_LINE.test(line))
  const [, file, line] = SOURCE_LINE.exec(lines[first] ?? "") ?? []
  const location = { file: file && place.find(place.root + file, file), line: Number(line) }
  tally.fail(path, brief(first < 0 ? lines.slice(-10) : lines.slice(first)), location)
}

function readCase(testcase: Element, run: Run, tally: Tally, place: Place) {
  const name = textOf(testcase, "@name")
  const status = statusOf(testcase)
  const output = children(testcase, "system-out").map((one) => textOf(one, "#text"))
  const lines = place
    .neutral(output.join("\n"))
    .split(/\r?\n/)
    .map((line) => line.slice(0, 1000))
  const inner = innerCases(lines)
  // A program that is meant to fail has cases that do.
  const failsOnPurpose = status === "passed" && /fail|error/i.test(name)
  if (status === "passed" && !failsOnPurpose && inner.some((one) => !one.status)) run.cutShort = true
  const isOwnCase = inner.length === 1 && name.includes(inner[0]?.name ?? "")
  const listed = isOwnCase || failsOnPurpose ? [] : inner
  for (const one of listed) run.test([name, one.name], one.status ?? "failed")
  const failed = listed.filter((one) => (one.status ?? "failed") === "failed")
  for (const one of failed) fail(tally, place, [name, one.name], one.lines)
  run.test([name], status)
  if (status === "failed" && failed.length === 0) fail(tally, place, [name], lines)
}

export function readReports(reports: string[], tally: Tally, place: Place) {
  for (const xml of reports) {
    const document = parseJUnit(xml)
    const run = new Run(tally)
    for (const testcase of document ? casesIn(document) : []) readCase(testcase, run, tally, place)
    tally.add("ctest", run, document !== undefined)
  }
}
