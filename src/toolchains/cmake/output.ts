import { failAt, type ReaderFactory, Run } from "../shared/tally"
import type { Output } from "../running"

const RESULT = /^ *\d+\/\d+ Test +#\d+: (.{1,500}?) \.+ {0,3}\*{0,3}(\w.{0,80}?) +[\d.]+ sec$/
const SUMMARY = /^\d+% tests passed(, \d+ tests? failed)? out of \d+$/
const CMAKE_ERROR = /^CMake Error at (.+):(\d{1,9}) \(\w+\):$/

/** CTest's text, for a check that calls it from a script. */
const ctest: ReaderFactory = (tally) => {
  let run: Run | undefined
  function close(complete: boolean) {
    if (run) tally.add("ctest", run, complete)
    run = undefined
  }
  return {
    line(text) {
      if (SUMMARY.test(text)) close(true)
      const [, name, result = ""] = (text.endsWith(" sec") && RESULT.exec(text)) || []
      if (!name) return false
      const status = result === "Passed" ? "passed" : /^Skipped|Disabled/.test(result) ? "skipped" : "failed"
      run ??= new Run(tally)
      run.test([name], status)
      if (status === "failed") tally.fail([name], result.replace(/\*{3}Exception:$/, ""))
      return true
    },
    end: () => close(false),
  }
}

export const output: Output = {
  readers: [{ read: ctest, looseness: 1 }],
  errorLines: [
    /^(\S.*\.(?:c|cc|cpp|cxx|h|hh|hpp)):(\d{1,9}):(?:\d{1,9}:)? (?:fatal )?error: (.*)$/s,
    /^(\S.*\.(?:c|cc|cpp|cxx|h|hh|hpp))\((\d{1,9})(?:,\d{1,9})?\): (?:fatal )?error (C\d+: .*)$/s,
  ],
  readErrors: (tally, place) => (text, recent) => {
    const [, file, line] = CMAKE_ERROR.exec(recent.at(-1) ?? "") ?? []
    if (file) failAt(tally, place, { file, line: Number(line) }, text)
  },
  failure: /\*\*\*(Failed|Exception|Timeout)|^CMake Error|:\d+: (fatal )?error: |undefined reference to /,
  noise: [
    /^\[ *\d+%\] (Building|Linking|Built target) |^-- (Detecting|Check for working|The \w+ compiler) |^ +Start +\d+: /,
  ],
}
