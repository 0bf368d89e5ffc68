import { writeFileSync } from "node:fs"
import Mocha from "mocha"

const COUNTS = { pass: "passes", fail: "failures", pending: "pending" }

/** Mocha's usual output. It also keeps each test file's counts in a file, so that they survive a crash. */
export default class CountingReporter extends Mocha.reporters.Spec {
  constructor(runner, options) {
    super(runner, options)
    const files = {}
    const save = (finished) => writeFileSync(options.reporterOption.counts, JSON.stringify({ finished, files }))
    for (const [event, count] of Object.entries(COUNTS)) {
      runner.on(event, (test) => {
        const counts = (files[test.file ?? test.parent?.file ?? ""] ??= { passes: 0, failures: 0, pending: 0 })
        counts[count]++
        save(false)
      })
    }
    runner.on("end", () => save(true))
  }
}
