import { writeFileSync } from "node:fs"
import Mocha from "mocha"

/** Mocha's usual output. It also keeps the counts in a file, so that they survive a crash. */
export default class CountingReporter extends Mocha.reporters.Spec {
  constructor(runner, options) {
    super(runner, options)
    const save = () => writeFileSync(options.reporterOption.counts, JSON.stringify(runner.stats))
    for (const event of ["pass", "fail", "pending", "end"]) runner.on(event, save)
  }
}
