import type { TestCounts } from "../../protocol/checks"
import type { Location } from "../shared/place"
import { failAt, type ReaderFactory, Run } from "../shared/tally"
import type { Output } from "../running"

const FRAME = /^\s*(?:# |from )?(\S.*?\.rb):(\d{1,9}):in /
const RSPEC = /^(\d{1,9}) examples?, (\d{1,9}) failures?(?:, (\d{1,9}) pending)?(, \d+ errors? occurred outside)?/
const MINITEST = /^(\d{1,9}) (?:runs|tests), \d+ assertions, (\d{1,9}) failures, (\d{1,9}) errors, (\d{1,9}) skips$/
const TEST_UNIT =
  /^(\d{1,9}) tests, \d+ assertions, (\d{1,9}) failures, (\d{1,9}) errors, (\d{1,9}) pendings, (\d{1,9}) omissions/
const LOAD_FAILURE = /^An error occurred while loading (.+)\.$/

export const framesIn = (lines: string[]): Location[] =>
  lines.flatMap((text) => {
    const [, file, line] = FRAME.exec(text) ?? []
    return file ? [{ file, line: Number(line) }] : []
  })

const counted = (all: number, failed: number, skipped: number): TestCounts => ({
  passed: all - failed - skipped,
  failed,
  skipped,
})

/** The closing lines, for test-unit and for a check that calls a runner from a script. */
const summaries: ReaderFactory = (tally) => ({
  line(text) {
    const rspec = RSPEC.exec(text)
    const other = MINITEST.exec(text) ?? TEST_UNIT.exec(text)
    if (rspec) {
      const counts = counted(Number(rspec[1]), Number(rspec[2]), Number(rspec[3] ?? 0))
      tally.add("rspec", new Run(tally), !rspec[4], counts)
    } else if (other) {
      const [all = 0, failures = 0, errors = 0, skips = 0, omissions = 0] = other.slice(1).map(Number)
      const runner = text.endsWith("skips") ? "minitest" : "test-unit"
      tally.add(runner, new Run(tally), true, counted(all, failures + errors, skips + omissions))
    }
    return Boolean(rspec ?? other)
  },
  end() {},
})

export const output: Output = {
  readers: [{ read: summaries, looseness: 2 }],
  errorLines: [
    /^(\S+\.rb):(\d{1,9}):in [`'][^']*': (?!.*\.rb:\d+: syntax)(.*\(\w[\w:]*\))$/s,
    /(?:^|\s)(\S+\.rb):(\d{1,9}): (syntax errors?\b.*)$/s,
  ],
  readErrors(tally, place) {
    let loading: string | undefined
    return (text, recent) => {
      loading = LOAD_FAILURE.exec(text)?.[1] ?? loading
      const errorName = /^[A-Z][\w:]*:$/.exec(recent.at(-1) ?? "")?.[0]
      if (!loading || !errorName) return
      failAt(tally, place, { file: loading }, `${errorName} ${text.trim()}`)
      loading = undefined
    }
  },
  failure: /^Failures:$|^An error occurred while loading |^ +\d+\) (Failure|Error):$/,
  noise: [/^\s*(# |from )?\S*\/(gems|lib\/ruby)\/\S+:\d+:in /],
  foreignPaths: /(^|\/)vendor\/bundle\//,
}
