import type { TestCase, TestCounts } from "../../protocol/checks"
import type { Place } from "../shared/place"
import { MAX_FAILURES, MAX_TESTS, noCounts, type ReaderFactory, Run, type Status } from "../shared/tally"
import { brief, countsIn, keep } from "../shared/text"
import { pythonFrames } from "./frames"

const BANNER = /^=+ ([^=]+) =+$/
const SUMMARY = /^(?:no tests ran|\d+ [a-z]+(?: [a-z]+)?(?:, \d+ [a-z]+(?: [a-z]+)?)*) in \d+\.\d\ds(?: \([\d:]+\))?$/
const QUIET_PROGRESS = /^([.FEsxXRuy,-]+) +\[ *(\d+)%\]$/
/** The marks of subtests and of attempts that were run again, which are no tests of their own. */
const PART_MARKS = /[Ruy,-]/g
const COLLECTED =
  /^(?:collecting \.\.\. )?collected (\d+) items?(?:.* \/ (\d+) selected)?|^\d+ workers? \[(\d+) items?\]$/
const NODE_ID = /^[^\s:]+\.\w+::/
const OUTCOME = /(?:^| )(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?= \(| +\[ *\d|$)/
const OUTCOME_FIRST = /^(?:\[gw\d+\] (?:\[[ \d%/]+\] )?)?(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS) (.+)$/s
/** unittest's test counts as PASSED even then. */
const FAILED_SUBTEST = /^(?:\[gw\d+\] (?:\[[ \d%/]+\] )?)?SUBFAIL(?:ED)?\b.*? ([^\s:]+\.py::.+)$/s
const RERUN = /^(?:\[gw\d+\] (?:\[[ \d%/]+\] )?)?RERUN (.+)$|^(.+) RERUN(?: +\[|$)/s

const statusOf = (word = ""): Status =>
  /^(?:PASSED|\.)$/.test(word) ? "passed" : /^[FE]/.test(word) ? "failed" : "skipped"

/** Splits a name at `separator`, except within its parameters. */
function pathOf(name: string, separator: string) {
  const bracket = name.includes("[") ? name.indexOf("[") : name.length
  const path = name.slice(0, bracket).split(separator)
  return [...path.slice(0, -1), (path.at(-1) ?? "") + name.slice(bracket)]
}

/** The node id that starts `text`, before a message or a test's own output. */
function leadingId(text: string) {
  const space = text.indexOf(" ")
  if (space < 0) return text
  if (!text.slice(0, space).includes("[")) return text.slice(0, space)
  const sure = text.search(/\](?:$| (?:- |<- |PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS))/)
  const close = sure < 0 ? text.indexOf("] ") : sure
  return close < 0 ? text : text.slice(0, close + 1)
}

/** What a section of pytest's report, or the same text in JUnit XML, says about a failure. */
export function explainPytest(lines: string[], place: Place, testFile?: string) {
  const errors = lines.filter((line) => line.startsWith("E ")).map((line) => line.slice(1))
  return {
    message: brief(errors.length > 0 ? errors : lines.filter(Boolean).slice(-3)),
    location: place.blame(pythonFrames(lines), testFile),
  }
}

/** pytest names passing tests only with `-v` or `-rA`. */
export const pytest: ReaderFactory = (tally, place) => {
  const fresh = (quiet: boolean) => ({
    run: new Run(tally),
    quiet,
    part: "",
    tests: new Map<string, TestCase>(),
    /** With `-s`, a test's output comes between its name and its outcome. */
    running: undefined as string | undefined,
    sections: [] as { title: string; lines: string[] }[],
    section: undefined as string[] | undefined,
    told: new Map<string, { message: string; file?: string }>(),
    brokenFiles: 0,
    collected: undefined as number | undefined,
    retried: new Set<string>(),
    /** `-qq` prints no summary, only a mark for each test. */
    marks: noCounts(),
    finished: false,
  })
  let state: ReturnType<typeof fresh> | undefined
  let hasRun = false

  function record(id: string, status: Status, message?: string) {
    if (!state) return
    const [printed = "", ...path] = pathOf(id, "::")
    const file = place.file(printed)
    const known = state.tests.get(id)
    if (known && status === "failed") state.run.change(known, status)
    const test = known ?? state.run.test(path, status, file)
    if (state.tests.size < MAX_TESTS) state.tests.set(id, test)
    if (status === "failed" && state.told.size < MAX_FAILURES)
      state.told.set(test.name, { message: message ?? "", file })
  }

  function close(counts?: TestCounts) {
    if (!state) return
    const { run, told, sections, brokenFiles, quiet, finished, marks, tests, collected, retried } = state
    const explained = new Set<string>()
    for (const { title, lines } of sections) {
      const broken = /^ERROR collecting (.+)$/.exec(title)?.[1]
      const path = broken ? undefined : pathOf(leadingId(title.replace(/^ERROR at \w+ of /, "")), ".")
      const name = path ? tally.nameOf(path) : ""
      const { message, location } = explainPytest(lines, place, broken ? place.file(broken) : told.get(name)?.file)
      explained.add(name)
      tally.fail(path, message, location)
    }
    for (const [name, { message, file }] of told) if (!explained.has(name)) tally.fail([name], message, { file })
    run.cutShort ||= brokenFiles > 0
    for (const [id, test] of tests) if (test.status === "passed" && retried.has(id)) test.isFlaky = true
    // The summary counts subtests and teardowns too.
    const namesAll = tests.size > 0 && tests.size === collected && Boolean(counts?.failed) === Boolean(run.named.failed)
    if (counts && namesAll) tally.add("pytest", run, true)
    else if (counts) tally.add("pytest", run, true, { ...counts, failed: counts.failed - brokenFiles })
    else tally.add("pytest", run, quiet && finished, quiet ? marks : undefined)
    state = undefined
    hasRun = true
  }

  function readOutcome(text: string, current: NonNullable<typeof state>) {
    const [, all, selected, shared] = COLLECTED.exec(text) ?? []
    if (all ?? shared) current.collected ??= Number(selected ?? all ?? shared)
    const [, again = "", before = ""] = RERUN.exec(text) ?? []
    if (NODE_ID.test(again + before) && current.retried.size < MAX_TESTS) current.retried.add(leadingId(again + before))
    const subtest = FAILED_SUBTEST.exec(text)?.[1]
    const [, word, rest] = subtest ? ["", "FAILED", subtest] : (OUTCOME_FIRST.exec(text) ?? [])
    if (rest && NODE_ID.test(rest)) {
      const id = leadingId(rest)
      return record(id, statusOf(word), rest.slice(id.length + " - ".length))
    }
    if (word === "ERROR" && current.part) current.brokenFiles++
    if (current.part) return
    const id = NODE_ID.test(text) ? leadingId(text) : ""
    if (id) current.running = id
    const outcome = current.running && OUTCOME.exec(text.slice(id.length))
    if (!outcome || !current.running) return
    record(current.running, statusOf(outcome[1]))
    current.running = undefined
  }

  return {
    line(text) {
      const banner = BANNER.exec(text)?.[1]
      // A run that exits inside a test leaves its last line unfinished.
      if (text.endsWith("=") && text.includes("= test session starts =")) {
        close()
        state = fresh(false)
        return true
      }
      // pytest.exit() is announced after the summary.
      if (
        (state ?? hasRun) &&
        /^!+ (?:Interrupted|_pytest\.outcomes\.Exit|KeyboardInterrupt|stopping after)/.test(text)
      ) {
        tally.markIncomplete()
        return true
      }
      const progress = state?.quiet === false ? null : QUIET_PROGRESS.exec(text)
      if (progress) {
        if (state?.finished) close()
        state ??= fresh(true)
        for (const mark of progress[1]?.replace(PART_MARKS, "") ?? "") state.marks[statusOf(mark)]++
        state.finished = progress[2] === "100"
        return true
      }
      if (SUMMARY.test(banner ?? text) && (banner || state?.quiet !== false)) {
        state ??= fresh(true)
        close(countsIn(banner ?? text))
        return true
      }
      // With -q, nothing comes before the errors of collection.
      if (!state && /^_+ ERROR collecting /.test(text)) state = { ...fresh(true), part: "ERRORS" }
      if (!state) return false

      if (
        banner &&
        (state.part || /^(?:ERRORS|X?FAILURES|X?PASSES|warnings summary|short test summary)/.test(banner))
      ) {
        state.part = banner
        state.section = undefined
      } else if (!state.part || state.part === "short test summary info") {
        readOutcome(text, state)
        return false
      } else if (state.part !== "FAILURES" && state.part !== "ERRORS") return state.part === "PASSES"
      else if (/^_+ (?!_ )/.test(text) && text.endsWith("_")) {
        const title = text.slice(text.indexOf(" ") + 1, text.lastIndexOf(" "))
        state.section = []
        if (state.sections.length < MAX_FAILURES) state.sections.push({ title, lines: state.section })
      } else if (/^-+ Captured /.test(text)) state.section = undefined
      else if (state.section) keep(state.section, text.slice(0, 300))
      return true
    },
    end: () => close(),
  }
}
