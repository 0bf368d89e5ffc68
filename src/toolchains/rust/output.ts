import type { TestCase, TestCounts } from "../../protocol/checks"
import { MAX_FAILURES, MAX_TESTS, type ReaderFactory, Run } from "../shared/tally"
import { brief, countsIn, keep, position, until } from "../shared/text"

const BINARY = /^ +(?:Running (?:unittests )?(\S+) \(|Doc-tests )/
const MODE = / - (?:should panic|compile fail|compile)$/
const DOCTEST = /^(\S+) - (.*)\(line (\d{1,9})\)$/
const PANIC = /^thread '([^']*)'(?: \(\d+\))? panicked at (.+):$/
const BACKTRACE = /^(?:stack backtrace:|note: run with )/

/** Rust's built-in test harness. Each test binary is a run. */
export const cargoTest: ReaderFactory = (tally, place) => {
  let run: Run | undefined
  /** "running 3 tests" alone could be anyone's. */
  let certain = false
  let binaryFile: string | undefined
  let tests = new Map<string, TestCase>()
  let running: TestCase | undefined
  let output = new Map<string, string[]>()
  let lines: string[] | undefined
  let listing = false

  function identify(id: string) {
    const [, file, item, line] = DOCTEST.exec(id) ?? []
    if (file === undefined) return { path: id.split("::"), file: binaryFile }
    const path = ["doctest", ...(item?.trim() ? item.trim().split("::") : [])]
    return { path, file: place.file(file), line: Number(line) }
  }

  function remember(run: Run, id: string) {
    const { path, file } = identify(id)
    const test = run.test(path, "passed", file)
    if (tests.size < MAX_TESTS) tests.set(id, test)
    return test
  }

  function collect(id: string) {
    lines = output.get(id) ?? []
    if (output.size < MAX_FAILURES) output.set(id, lines)
  }

  function explain(id: string) {
    const { path, file, line } = identify(id)
    const all = output.get(id) ?? []
    const panic = all.findLastIndex((text) => PANIC.test(text))
    const at = PANIC.exec(all[panic] ?? "")?.[2] ?? /did not panic as expected at (.+)$/.exec(all.at(-1) ?? "")?.[1]
    const [site] = position(at ?? "")
    const found = site?.file && place.findInWorkspace(site.file)
    const location = line === undefined && found ? { file: found, line: site.line } : { file, line }
    tally.fail(path, brief(until(all.slice(panic + 1), BACKTRACE)), location)
  }

  function close(counts?: TestCounts) {
    if (!run) return
    if (running && !counts) run.drop(running)
    for (const [id, { status }] of tests) if (status === "failed" && tally.hasRoomForFailures) explain(id)
    certain ||= counts !== undefined
    if (certain) tally.add("cargo", run, counts !== undefined, counts)
    run = running = lines = undefined
    tests = new Map()
    output = new Map()
    listing = false
  }

  /** Output can hide an "ok", but every failure is listed later, so a test has passed until then. */
  function readOutcome(run: Run, text: string) {
    const word = running && /^(?:ok$|FAILED$|ignored\b)/.exec(text)?.[0]
    if (!running || !word) return
    run.change(running, word === "ok" ? "passed" : word === "FAILED" ? "failed" : "skipped")
    running = lines = undefined
  }

  return {
    line(text) {
      const binary = BINARY.exec(text)
      if (binary) {
        // Unit tests can be in any file of the crate.
        binaryFile = binary[1] && !text.includes(" unittests ") ? place.find(binary[1]) : undefined
        certain = true
        return true
      }
      if (/^running \d+ tests?$/.test(text) && !listing) {
        close()
        run = new Run(tally)
        return true
      }
      if (!run) return false
      if (/^test result: (?:ok|FAILED)\. /.test(text)) {
        close(countsIn(text))
        return true
      }
      const dots = !listing && text.startsWith("test ") ? text.indexOf(" ...") : -1
      if (dots > 0) {
        running = remember(run, text.slice("test ".length, dots).replace(MODE, ""))
        readOutcome(run, text.slice(dots + " ... ".length))
        certain = true
        return true
      }
      const thread = !listing && PANIC.exec(text)?.[1]
      if (thread) collect(thread)
      if (text === "failures:") {
        listing = true
        lines = undefined
      } else if (listing && text.startsWith("---- ") && text.endsWith(" stdout ----")) {
        collect(text.slice("---- ".length, -" stdout ----".length))
      } else if (listing && !lines && text.startsWith("    ")) {
        run.change(tests.get(text.trim()) ?? remember(run, text.trim()), "failed")
      } else {
        readOutcome(run, text)
        if (lines && text) keep(lines, text.slice(0, 300))
      }
      return listing
    },
    end: () => close(),
  }
}
