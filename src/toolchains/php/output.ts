import { failAt, type ReaderFactory, Run } from "../shared/tally"
import type { Output } from "../running"

const BEGINS = /^PHPUnit \d+\.\S+.* by Sebastian Bergmann/
const SUMMARY = /^OK \((\d{1,9}) tests?, \d+ assertions?\)$|^Tests: (\d{1,9}), Assertions: \d+\b|^No tests executed!$/
const CRASH = /^(?:PHP )?(?:Parse|Fatal) error: +(.+) in (.+?\.php)(?: on line |:)(\d{1,9})$/

/** The closing line, for a check that calls PHPUnit among other things. */
const phpunit: ReaderFactory = (tally) => {
  let isRunning = false
  function endEarly() {
    if (isRunning) tally.add("phpunit", new Run(tally), false)
  }
  return {
    line(text) {
      if (BEGINS.test(text)) {
        endEarly()
        isRunning = true
      }
      const summary = SUMMARY.exec(text)
      if (!summary) return false
      const count = (label: string) => Number(new RegExp(`, ${label}: (\\d{1,9})`).exec(text)?.[1] ?? 0)
      const [failed, skipped] = [count("Errors") + count("Failures"), count("Skipped") + count("Incomplete")]
      const passed = Number(summary[1] ?? summary[2] ?? 0) - failed - skipped
      tally.add("phpunit", new Run(tally), true, { passed, failed, skipped })
      isRunning = false
      return true
    },
    end: endEarly,
  }
}

export const output: Output = {
  readers: [{ read: phpunit, looseness: 2 }],
  readErrors: (tally, place) => (text) => {
    const [, message, file, line] = (text.includes(" error: ") && CRASH.exec(text)) || []
    if (message) failAt(tally, place, { file, line: Number(line) }, message)
  },
  failure: /^There (was 1|were \d+) (failure|error)s?:|^(PHP )?(Parse|Fatal) error: /,
  foreignPaths: /(^|\/)vendor\/.*\.php$/,
}
