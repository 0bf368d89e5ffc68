import { writeFileSync } from "node:fs"
import { relative } from "node:path"
import Mocha from "mocha"

const COUNTS = { pass: "passes", fail: "failures", pending: "pending" }

/**
 * Mocha's usual output, with each slow file's time before the failures, since a CI log is read from its end.
 * It also keeps the counts in a file, so that they survive a crash.
 */
export default class CountingReporter extends Mocha.reporters.Spec {
  constructor(runner, options) {
    super(runner, options)
    const counts = { passes: 0, failures: 0, pending: 0 }
    const save = (finished) => writeFileSync(options.reporterOption.counts, JSON.stringify({ finished, ...counts }))
    for (const [event, count] of Object.entries(COUNTS)) {
      runner.on(event, () => {
        counts[count]++
        save(false)
      })
    }

    const timeOfFile = new Map()
    let file
    const addTime = ({ duration = 0 }) => timeOfFile.set(file, (timeOfFile.get(file) ?? 0) + duration)
    runner.on("test", (test) => (file = test.file))
    runner.on("hook", (hook) => (file = hook.file ?? file))
    runner.on("test end", addTime)
    runner.on("hook end", addTime)

    runner.prependListener("end", () => {
      for (const [path, ms] of [...timeOfFile].sort(([, a], [, b]) => b - a))
        if (path && ms >= 10_000) console.log(`${(ms / 1000).toFixed(0).padStart(5)} s  ${relative(".", path)}`)
    })
    runner.on("end", () => {
      for (const test of this.failures) console.log(`Failed: ${test.fullTitle()}`)
      save(true)
    })
  }
}
