import { framesAt } from "../shared/frames"
import { noCounts, type ReaderFactory, Run, type Status } from "../shared/tally"
import { brief, keep, until } from "../shared/text"

const FILE = /^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$/
const OUTCOME = /^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/
const COUNT = /^ *(\d{1,9}) (pass|fail|skip|todo|errors?)$/
const STATUSES: Record<string, Status> = { pass: "passed", fail: "failed", skip: "skipped", todo: "skipped" }

/** `bun test`. Its JUnit report has no messages, and leaves out a file that does not load. */
export const bunTest: ReaderFactory = (tally, place) => {
  let run: Run | undefined
  let counts = noCounts()
  let file: string | undefined
  let printed: string[] = []
  /** After the last file it lists some tests again. */
  let isRepeating = false
  let isInLooseError = false

  function fail(path?: string[]) {
    const start = printed.findLastIndex((line) => /^(error|\w*Error): /.test(line))
    const lines = printed.slice(Math.max(0, start))
    tally.fail(path, brief(until(lines, /^\s+at /)), place.blame(framesAt(lines), file))
  }

  function close(complete: boolean) {
    if (run) tally.add("bun", run, complete, complete ? counts : undefined)
    run = file = undefined
    counts = noCounts()
    isRepeating = isInLooseError = false
  }

  return {
    line(text) {
      if (/^bun test v\d/.test(text)) {
        close(false)
        run = new Run(tally)
        return true
      }
      if (!run) return false
      const [, word = "", name] = OUTCOME.exec(text) ?? []
      const [, number, counted = ""] = COUNT.exec(text) ?? []
      const status = STATUSES[word]
      if (status && name !== undefined) {
        if (!isRepeating) run.test([name], status, file)
        if (!isRepeating && status === "failed") fail([name])
        printed = []
      } else if (number) {
        // An error outside any test is counted among the failures too.
        if (counted.startsWith("error")) counts.failed = run.named.failed
        else counts[STATUSES[counted] ?? "failed"] += Number(number)
      } else if (/^Ran \d+ tests? across \d+ files?\./.test(text)) close(true)
      else if (/^\d+ tests? (skipped|failed|todo):$/.test(text)) isRepeating = true
      else if (text === "# Unhandled error between tests") {
        run.cutShort = isInLooseError = true
        printed = []
      } else if (isInLooseError && /^-{10,}$/.test(text)) {
        if (printed.length > 0) fail()
        isInLooseError = printed.length === 0
      } else if (FILE.test(text)) {
        file = place.find(FILE.exec(text)?.[1] ?? "") ?? file
        printed = []
      } else keep(printed, text)
      return true
    },
    end: () => close(false),
  }
}
