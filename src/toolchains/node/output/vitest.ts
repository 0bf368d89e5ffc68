import type { TestCounts } from "../../../protocol/checks"
import { type ReaderFactory, Run } from "../../shared/tally"
import { brief, countsIn, keep, position, until } from "../../shared/text"

const START = /^ (?:RUN|DEV) {2}v\d+\.\d+\.\S+ (.+)$/
const ENTRY = /^ ([✓×↓□]) (.+)$/s
const FILE_END = /\.[cm]?[jt]sx?(?::\d+:\d+)?(?: > | \[ |$)/
const NOTES = / (?:\d{1,9}(?:\.\d{1,9})?m?s|\((?:retry|repeat) x\d{1,9}\)|\d{1,9} MB heap used)$/
const FRAME = /^ ❯ /

/**
 * Vitest names every test only with its verbose reporter. The default one adds whichever tests happened to be slow,
 * and those are left out, or they would seem to vanish in a faster run.
 */
export const vitest: ReaderFactory = (tally, home) => {
  let run: Run | undefined
  let place = home
  let verbose = false
  let section = ""
  /** Tests that fail with the same error share one explanation. */
  let headings: string[] = []
  let lines: string[] = []

  function split(heading: string) {
    const text = heading.replace(/^\|[^|]*\| /, "")
    const end = FILE_END.exec(text)
    if (!end) return {}
    const printed = text.slice(0, end.index + end[0].search(/[: ]|$/))
    const file = place.find(printed) ?? place.file(printed.slice(printed.lastIndexOf(" ") + 1))
    return { file, title: end[0].endsWith(" > ") ? text.slice(end.index + end[0].length) : undefined }
  }

  function explain(run: Run) {
    for (const heading of headings) {
      const { file, title } = split(heading)
      const path = title !== undefined && section === "Failed Tests" ? [title] : undefined
      if (path && !verbose) run.test(path, "failed", file)
      if (section === "Failed Suites") run.cutShort = true
      if (!tally.hasRoomForFailures) continue
      const frames = lines.filter((line) => FRAME.test(line))
      const positions = frames.flatMap((line) => position(line.slice(line.lastIndexOf(" ") + 1)))
      tally.fail(path, brief(until(lines, FRAME)), place.blame(positions, file))
    }
    headings = []
    lines = []
  }

  function close(counts?: TestCounts) {
    if (!run) return
    explain(run)
    tally.add("vitest", run, counts !== undefined, counts)
    run = undefined
    verbose = false
    section = ""
  }

  function readEntry(run: Run, mark: string, rest: string) {
    const { file, title } = split(rest)
    if (title === undefined) return
    let name = title
    for (let i = 0; i < 4; i++) name = name.replace(NOTES, "")
    run.test([name], mark === "✓" ? "passed" : mark === "×" ? "failed" : "skipped", file)
    verbose = true
  }

  return {
    line(text) {
      const root = START.exec(text)?.[1]
      if (root) {
        close()
        run = new Run(tally)
        place = home.within(root)
        return true
      }
      if (/^ Test Files {2}\d/.test(text)) run ??= new Run(tally)
      if (!run) return false
      if (text.startsWith("⎯")) {
        explain(run)
        section = /Failed Tests|Failed Suites|Unhandled|Uncaught/.exec(text)?.[0] ?? section
        if (/ (?:Unhandled (?:Rejection|Error)|Uncaught Exception) /.test(text)) headings = [""]
      } else if (section && text.startsWith(" FAIL  ")) {
        if (lines.length > 0) explain(run)
        if (headings.length < 10_000) headings.push(text.slice(" FAIL  ".length))
      } else if (/^ +Tests {2}(?:\d|no tests)/.test(text) || text.startsWith("No test files found")) {
        const counts = countsIn(text)
        // The total in brackets includes tests that a dying worker never reached.
        const total = Number(/\((\d{1,9})\)$/.exec(text)?.[1] ?? 0)
        run.cutShort ||= total > counts.passed + counts.failed + counts.skipped
        close(counts)
      } else if (headings.length > 0) keep(lines, text)
      else {
        const [, mark, rest] = ENTRY.exec(text) ?? []
        if (mark && rest) readEntry(run, mark, rest)
        return /^ +[✓×↓□❯] /.test(text)
      }
      return true
    },
    end: () => close(),
  }
}
