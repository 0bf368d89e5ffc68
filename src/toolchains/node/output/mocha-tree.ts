import { keep } from "../../shared/text"

const NOT_A_TITLE = /^(?:at .*:\d+\)?$|[}\]])|[,{[]$/

/**
 * Mocha prints a suite's title as a bare indented line, amid whatever the tests log. So a line counts as a title
 * only once a test below it needs one, and only where mocha could have printed it.
 */
export class SuiteTree {
  private suites: string[] = []
  private candidates: { depth: number; title: string; afterBlank: boolean }[] = []

  offer(depth: number, title: string, afterBlank: boolean) {
    if (!NOT_A_TITLE.test(title)) keep(this.candidates, { depth, title, afterBlank })
  }

  /** The suites around a test that is printed at `depth`, or undefined when no test can stand there. */
  around(depth: number): string[] | undefined {
    for (let from = 0; from < depth && from <= this.suites.length; from++) {
      const titles = this.chain(from, depth)
      if (!titles) continue
      this.suites = [...this.suites.slice(0, from), ...titles]
      break
    }
    if (this.suites.length !== depth) return undefined
    this.candidates = []
    return this.suites
  }

  /** For a line that is surely a test, though out of place, as with `--parallel`. */
  nearest(depth: number) {
    return this.suites.slice(0, depth)
  }

  private chain(from: number, to: number) {
    const titles: string[] = []
    for (const { depth, title, afterBlank } of this.candidates) {
      // A blank line follows each outermost suite.
      const possible = depth > 0 || afterBlank || this.suites.length === 0
      if (possible && depth === from + titles.length && depth < to) titles.push(title)
    }
    return from + titles.length === to ? titles : undefined
  }
}
