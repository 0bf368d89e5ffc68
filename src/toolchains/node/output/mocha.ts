import type { TestCase, TestCounts } from "../../../protocol/checks"
import { MAX_FAILURES, type ReaderFactory, Run } from "../../shared/tally"
import { brief, indentOf, keep, until } from "../../shared/text"
import { JS_FRAME, jsFrames } from "./frames"
import { SuiteTree } from "./mocha-tree"

const ENTRY = /^(?:([✔✓√])|-|(\d{1,9})\)) (.*)$/s
const HOOK = /^"(?:before|after) (?:all|each)" hook/
const JEST_LOG = /^ {2}console\.\w+$/
const SLOW = /(?: \(\d{1,9}ms\)){1,2}$/

/** Mocha's spec reporter, and the summary and failures that its other reporters share. */
export const mocha: ReaderFactory = (tally, place) => {
  let run = new Run(tally)
  let tree = new SuiteTree()
  let failed = new Map<number, TestCase>()
  let counts: TestCounts | undefined
  let toExplain = 0
  let explained = 0
  let detail: { path: string[]; titled: boolean; lines: string[] } | undefined
  /** Ticks alone could be anyone's. Mocha opens with two blank lines, or the script's banner names it. */
  let began = false
  /** Tests that passed before the latest two blank lines: a log's doing, or an earlier run that never finished. */
  let passedBeforeOpening = 0
  let blanks = 0
  /** pnpm drops blank lines. */
  let showsBlanks = false
  let afterBanner = false
  let crash: string[] | undefined

  function explain() {
    if (!detail || !counts) return
    const { path, lines } = detail
    detail = undefined
    const location = place.blame(jsFrames(lines))
    const message = brief(until(lines, JS_FRAME))
    const title = path.at(-1) ?? ""
    if (HOOK.test(title)) {
      counts.failed--
      run.cutShort ||= !title.startsWith('"after all"')
      return tally.fail(undefined, `${path.join(" > ")}: ${message}`, location)
    }
    const test = failed.get(explained) ?? run.test(path, "failed")
    test.name = tally.nameOf(path)
    if (location.file) test.file = location.file
    tally.fail(path, message, location)
  }

  function restart() {
    run = new Run(tally)
    tree = new SuiteTree()
    failed = new Map()
    counts = undefined
    toExplain = explained = passedBeforeOpening = 0
    began = false
  }

  function close() {
    explain()
    if (counts) {
      if (passedBeforeOpening > 0 && run.named.passed === passedBeforeOpening + counts.passed) {
        run.cutShort = true
        counts.passed = run.named.passed
      }
      const totals = counts
      // A logged list looks like pending or failed tests; the summary knows better.
      const real = run.tests.filter(({ status }) => totals[status] > 0)
      run.tests.length = 0
      for (const test of real) run.tests.push(test)
      tally.add("mocha", run, true, counts)
    } else if (began && run.named.passed > 0) tally.add("mocha", run, false)
    restart()
  }

  function closeCrash() {
    if (!crash) return
    tally.add("mocha", new Run(tally), false)
    tally.fail(undefined, brief(until(crash, JS_FRAME)), place.blame(jsFrames(crash)))
    crash = undefined
  }

  /** Returns false at the first line that follows mocha's output. */
  function readEpilogue(text: string, counts: TestCounts) {
    const [, number, word] = (explained === 0 && /^ {2}(\d{1,9}) (pending|failing)$/.exec(text)) || []
    if (word === "pending") counts.skipped = Number(number)
    else if (word === "failing") toExplain = counts.failed = Number(number)
    else if (explained < toExplain && text.startsWith(`  ${explained + 1}) `)) {
      explain()
      explained++
      detail = { path: [], titled: false, lines: [] }
      readTitle(text.slice(text.indexOf(")") + 1))
    } else if (!detail) return text === "" || explained < toExplain
    else if (!detail.titled) readTitle(text)
    else if (explained === toExplain && !JS_FRAME.test(text) && JS_FRAME.test(detail.lines.at(-1) ?? "")) return false
    else if (explained === toExplain && text === "" && blanks >= 2) return false
    else keep(detail.lines, text)
    return true
  }

  function readTitle(text: string) {
    if (!detail) return
    detail.titled = text.endsWith(":") || detail.path.length > 50
    detail.path.push(text.trim().replace(/:$/, ""))
  }

  function readTree(text: string) {
    const indent = indentOf(text)
    if (indent % 2 !== 0 || indent > 60) return
    const depth = indent / 2 - 1
    const [, tick, ordinal, title] = ENTRY.exec(text.slice(indent)) ?? []
    if (title === undefined) return tree.offer(depth, text.slice(indent), blanks > 0 || !showsBlanks)
    const suites = tree.around(depth) ?? (tick ? tree.nearest(depth) : undefined)
    if (!suites || HOOK.test(title)) return
    const test = run.test([...suites, title.replace(SLOW, "")], tick ? "passed" : ordinal ? "failed" : "skipped")
    if (ordinal && failed.size < MAX_FAILURES * 20) failed.set(Number(ordinal), test)
  }

  function read(text: string) {
    if (crash && (JS_FRAME.test(text) || (crash.length < 20 && !JS_FRAME.test(crash.at(-1) ?? "")))) {
      keep(crash, text)
      return true
    }
    closeCrash()
    if (counts && readEpilogue(text, counts)) return text !== ""
    if (counts) close()
    if (text === "") return false

    const passing = /^ {2}(\d{1,9}) passing \(\d+m?[smh]\)$/.exec(text)
    if (passing) {
      counts = { passed: Number(passing[1]), failed: 0, skipped: 0 }
      return true
    }
    if (text.startsWith(" Exception during run: ")) crash = [text.slice(" Exception during run: ".length)]
    if (blanks >= (afterBanner ? 3 : 2)) {
      if (!began || run.named.passed + failed.size === 0) restart()
      began = true
      passedBeforeOpening = run.named.passed
    }
    if (text.startsWith("> ")) {
      // Only the banner of a new script, and not a test that logs an arrow, ends the run before it.
      if (/^> \S[^\s@]*@\S* \S/.test(text)) close()
      began ||= /\bmocha\b/.test(text)
    } else if (JEST_LOG.test(text)) began &&= run.named.passed > 0
    else if (text.startsWith("  ")) readTree(text)
    return crash !== undefined
  }

  return {
    line(text) {
      const claimed = read(text)
      blanks = text === "" ? blanks + 1 : 0
      if (text === "") showsBlanks = true
      else afterBanner = text.startsWith("> ")
      return claimed
    },
    skip() {
      blanks = 0
      began &&= run.named.passed > 0
    },
    end() {
      closeCrash()
      close()
    },
  }
}
