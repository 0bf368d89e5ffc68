/** The console of `dotnet test`. The projects of a solution print in between each other, so all count as one run. */
import type { TestCase } from "../../protocol/checks"
import { MAX_FAILURES, MAX_TESTS, noCounts, type ReaderFactory, Run, type Status } from "../shared/tally"
import { keep } from "../shared/text"
import type { Output } from "../running"
import { explain, identify, type Identity } from "./results"

/** The whole summary at the default verbosity. MSBuild indents it for a Microsoft.Testing.Platform project. */
const ONE_LINE =
  /^ *(?:Passed|Failed|Skipped)! +- Failed: +(\d{1,9}), Passed: +(\d{1,9}), Skipped: +(\d{1,9}), Total: +\d/

/** The lines of one of the two runners. */
interface Wording {
  starts: RegExp
  /** The groups are the outcome, the attempt and the name. */
  result: RegExp
  /** Ends a failure's message and stack. */
  afterFailure: RegExp
  summary: RegExp
  /** One summary closes all projects. */
  sumsUpAll: boolean
  aborted: RegExp
}

const VSTEST: Wording = {
  starts: /^Test run for .+ ?\(\.NET.*\)$/,
  result: /^ {2}(Passed|Failed|Skipped) ()(.+?)(?: \[[<\d][ \dhms]*\])?$/,
  afterFailure: /^(?: {2}Standard \w+ Messages:|Test Run |Results File: )/,
  summary: /^Total tests: \d+$|^No test (?:is available in|matches the given testcase filter) /,
  sumsUpAll: false,
  aborted: /^(?:Test Run (?:Aborted|Canceled)|The active test run was aborted)/,
}

const PLATFORM: Wording = {
  starts: /^Running tests from .+\)$/,
  result: /^(passed|failed|skipped) (?:\(try (\d+)\) )?(?:\(canceled\) )?(.+) \(\d[ \ddhms]*\)$/,
  afterFailure: /^\S|^ {2}(?:Standard|Error) output/,
  summary: /^Test run summary: /,
  sumsUpAll: true,
  aborted: /^Test run summary: Aborted|^ {2}error: [1-9]\d*$/,
}

const COUNT = /^ +(passed|succeeded|failed|skipped): (\d{1,9})$/i
const HEADING = /^ {2}(?:Error Message:|Stack Trace:|from .+\))$/

const statusOf = (word: string) => word.toLowerCase().replace("succeeded", "passed") as Status

const readerOf =
  (wording: Wording): ReaderFactory =>
  (tally, place) => {
    const run = new Run(tally)
    const counts = noCounts()
    const latest = new Map<string, TestCase>()
    const failures = new Map<TestCase, { test: Identity; lines: string[] }>()
    let detail: string[] | undefined
    let [hasRun, inSummary, unfinished] = [false, false, 0]

    function readResult([, word = "", attempt, name = ""]: RegExpExecArray) {
      const test = identify(name, place)
      const status = statusOf(word)
      const earlier = Number(attempt) > 1 ? latest.get(name) : undefined
      const result = earlier ?? run.test(test.path, status, test.file)
      if (earlier?.status === "failed" && status === "passed") earlier.isFlaky = true
      run.change(result, status)
      if (latest.size < MAX_TESTS) latest.set(name, result)
      failures.delete(result)
      detail = status === "failed" && failures.size < MAX_FAILURES ? [] : undefined
      if (detail) failures.set(result, { test, lines: detail })
    }

    function closeOne() {
      unfinished = wording.sumsUpAll ? 0 : Math.max(0, unfinished - 1)
      hasRun = true
      detail = undefined
    }

    function read(text: string) {
      const [, word, number] = (inSummary && COUNT.exec(text)) || []
      if (word) return void (counts[statusOf(word)] += Number(number))
      const oneLine = !wording.sumsUpAll && ONE_LINE.exec(text)
      if (oneLine) {
        for (const [index, status] of (["failed", "passed", "skipped"] as const).entries())
          counts[status] += Number(oneLine[index + 1])
        return closeOne()
      }
      if (wording.starts.test(text)) {
        unfinished++
        inSummary = false
      }
      if (!hasRun && unfinished === 0) return
      run.cutShort ||= wording.aborted.test(text)
      if (wording.summary.test(text)) {
        inSummary = true
        return closeOne()
      }
      const result = wording.result.exec(text)
      if (result) {
        inSummary = false
        return readResult(result)
      }
      if (wording.afterFailure.test(text)) detail = undefined
      if (detail && !HEADING.test(text)) keep(detail, text)
    }

    return {
      line(text) {
        read(text)
        return false
      },
      end() {
        for (const { test, lines } of failures.values()) explain(test, lines, tally, place)
        if (hasRun || unfinished > 0) tally.add("dotnet", run, unfinished === 0, hasRun ? counts : undefined)
      },
    }
  }

export const output: Output = {
  readers: [VSTEST, PLATFORM].map((wording) => ({ read: readerOf(wording), looseness: 1 })),
  errorLines: [/^(\S.*)\((\d{1,9}),\d{1,9}\): error ([A-Z]+\d+: .*?)(?: \[[^\]]+proj(?:::[^\]]*)?\])?$/s],
  failure: /\berror [A-Z]{2,6}\d{4}|^ {2}Failed \S|^failed \S/,
  noise: [/^( {2}Passed|passed) \S.*\dm?s[\])]$|^ {2}from .+\.dll \(|^\s+at System\.Reflection\./],
}
