import type { TestCase } from "../../protocol/checks"
import { MAX_TESTS, type ReaderFactory, Run } from "../shared/tally"
import { brief, keep } from "../shared/text"
import { pythonFrames } from "./frames"

const STARTED = /^(\w+) \(([\w.]+)\)(?: \.\.\.(.*))?$/s
const HEADING = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+) \(([\w.]+)\)/
const FIXTURE = /^(?:setUp|tearDown)(?:Class|Module)$/
const DOUBLE_RULE = "=".repeat(70)
const RULE = "-".repeat(70)

/** Python 3.11 and later repeat the method at the end of the id. */
function identify(method: string, id: string) {
  const parts = id.split(".")
  if (parts.at(-1) === method) parts.pop()
  return {
    key: `${parts.join(".")}.${method}`,
    path: [...parts.slice(-1), method],
    module: parts.slice(0, -1).join("/"),
    /** A module that cannot be imported, or is skipped whole, is reported as a test of the loader. */
    isLoader: id.startsWith("unittest.loader."),
    isFixture: FIXTURE.test(method),
  }
}

/** The exception comes after the last frame and its indented source lines. */
function exceptionIn(lines: string[]) {
  const rest = lines.slice(lines.findLastIndex((line) => line.startsWith('  File "')) + 1)
  const start = rest.findIndex((line) => /^\S/.test(line))
  return brief(rest.slice(Math.max(0, start)))
}

/** Python's unittest, which names passing tests only with `-v`. */
export const unittest: ReaderFactory = (tally, place) => {
  let run: Run | undefined
  let tests = new Map<string, TestCase>()
  let running: TestCase | undefined
  /** A test with a docstring has its outcome on the next line. */
  let documented: RegExpExecArray | undefined
  let detail: { test: ReturnType<typeof identify>; lines: string[]; inBody: boolean } | undefined
  let afterRule = false
  let ran: number | undefined
  let failedImports = 0

  function remember(run: Run, { key, path, module }: ReturnType<typeof identify>) {
    const test = run.test(path, "passed", place.find(`${module}.py`, `tests/${module}.py`, `test/${module}.py`))
    if (tests.size < MAX_TESTS) tests.set(key, test)
    return test
  }

  /** Output can hide an "ok", but every failure gets a heading later, so a test has passed until then. */
  function readOutcome(text: string) {
    if (!run || !running) return
    if (/(?:^|\.\.\.) ?(?:skipped ['"]|expected failure$)/.test(text) && !text.startsWith("  ")) {
      run.change(running, "skipped")
    } else if (/(?:^|\.\.\.) ?(?:FAIL|ERROR|unexpected success)$/.test(text)) run.change(running, "failed")
    else if (!/(?:^|\.\.\.) ?ok$/.test(text)) return
    running = undefined
  }

  function start([, method = "", id = ""]: RegExpExecArray, rest: string): boolean {
    if (!run && !/^test/i.test(method) && !id.endsWith(`.${method}`)) return false
    const test = identify(method, id)
    run ??= new Run(tally)
    running = test.isLoader || test.isFixture ? undefined : remember(run, test)
    // A run that exits inside a test leaves its line unfinished, and the next run continues it.
    const next = STARTED.exec(rest.trimStart())
    if (next?.[1]?.startsWith("test")) {
      close()
      return read(next[0])
    }
    readOutcome(rest)
    return true
  }

  function explain() {
    if (!detail || !run) return
    const { test, lines } = detail
    detail = undefined
    const frames = tally.hasRoomForFailures ? pythonFrames(lines) : []
    if (test.isLoader || test.isFixture) {
      run.cutShort ||= !test.key.includes(".tearDown")
      if (test.isLoader) failedImports++
      return tally.fail(undefined, exceptionIn(lines), place.blame(frames))
    }
    const known = tests.get(test.key) ?? remember(run, test)
    const location = place.blame(frames, known.file)
    run.change(known, "failed")
    if (location.file) known.file ??= location.file
    tally.fail(test.path, exceptionIn(lines), location)
  }

  function close(verdict?: string) {
    explain()
    if (run && verdict !== undefined && ran !== undefined) {
      const count = (pattern: RegExp) => Number(pattern.exec(verdict)?.[1] ?? 0)
      const skipped = count(/skipped=(\d{1,9})/) + count(/expected failures=(\d{1,9})/)
      // The verdict counts each failed subtest, and skipped classes that "Ran" leaves out.
      const { passed, failed } = run.named
      // More tests than "Ran" knows of: an earlier run ended without a summary.
      run.cutShort ||= passed + failed > ran
      const counts = { passed: ran - failedImports - failed - skipped, failed, skipped }
      tally.add("unittest", run, true, run.tests.length >= ran - failedImports ? run.named : counts)
    } else if (run) {
      if (running) run.drop(running)
      tally.add("unittest", run, false)
    }
    run = running = ran = undefined
    tests = new Map()
    failedImports = 0
  }

  function read(text: string): boolean {
    const heading = afterRule && HEADING.exec(text)
    if (heading) {
      run ??= new Run(tally)
      running = undefined
      detail = { test: identify(heading[1] ?? "", heading[2] ?? ""), lines: [], inBody: false }
      return true
    }
    const total = /^Ran (\d{1,9}) tests? in \d+\.\d{3}s$/.exec(text)
    if (total) {
      explain()
      ran = Number(total[1])
      return true
    }
    if (ran !== undefined && /^(?:OK|FAILED|NO TESTS RAN)(?: \(|$)/.test(text)) {
      run ??= new Run(tally)
      close(text)
      return true
    }
    if (detail) {
      if (text === DOUBLE_RULE || (text === RULE && detail.inBody)) explain()
      else if (text === RULE) detail.inBody = true
      else if (detail.inBody) keep(detail.lines, text)
      return true
    }
    const header = documented
    documented = undefined
    if (header && text.includes(" ...")) return start(header, text.slice(text.indexOf(" ...")))
    const started = STARTED.exec(text)
    if (started?.[3] !== undefined) return start(started, started[3])
    documented = started ?? undefined
    readOutcome(text)
    return false
  }

  return {
    line(text) {
      const claimed = read(text)
      afterRule = text === DOUBLE_RULE || (afterRule && text.startsWith("UNEXPECTED SUCCESS"))
      return claimed
    },
    end: () => close(),
  }
}
