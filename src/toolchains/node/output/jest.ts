import { type ReaderFactory, Run, type Status } from "../../shared/tally"
import { brief, countsIn, indentOf, keep, until } from "../../shared/text"
import { jsFrames } from "./frames"

const FILE = /^ ?(?:PASS|FAIL) {1,2}(\S.*\.[cm]?[jt]sx?)(?: \([^()]*\))?$/
const ENTRY = /^(?:([✓√])|([✕×])|○ skipped|✎ todo) (.*)$/s
const DURATION = /(?: \(\d{1,9}(?:\.\d{1,9})? m?s\)){1,2}$/
const SOURCE_OR_FRAME = /^ +(?:at |(?:> +)?\d+ \|)/
const NOT_A_TEST = /^(?:Console$|Deprecation Warning|Validation Warning|Cannot log after tests are done)/

/** Jest names passing tests only with `--verbose`, or when it runs a single file. */
export const jest: ReaderFactory = (tally, place) => {
  let run: Run | undefined
  /** A home-made script can print `PASS a.test.js` as well. */
  let certain = false
  let file: string | undefined
  let suites: string[] | undefined
  let fileIsListed = false
  let fileFailures = new Set<string>()
  let repeating = false
  let detail: { title: string; lines: string[] } | undefined

  function explain() {
    if (!detail || !run) return
    const { title, lines } = detail
    detail = undefined
    const crashed = title === "Test suite failed to run"
    const exited = title.startsWith("process.exit called")
    const path = crashed || exited ? undefined : title.split(" › ")
    if (!path) run.cutShort = true
    else if (!fileIsListed && !fileFailures.has(title)) run.test(path, "failed", file)
    if (!tally.hasRoomForFailures) return
    fileFailures.add(title)
    const message = exited ? title : brief(until(lines, SOURCE_OR_FRAME))
    tally.fail(path, message, place.blame(jsFrames(lines), exited ? undefined : file))
  }

  function readTree(text: string, run: Run, parents: string[]) {
    const depth = Math.min(indentOf(text) / 2 - 1, 50)
    const [, passed, failed, title] = ENTRY.exec(text.trimStart()) ?? []
    suites = parents.slice(0, depth)
    if (title === undefined) {
      suites.push(text.trimStart())
      return
    }
    const status: Status = passed ? "passed" : failed ? "failed" : "skipped"
    run.test([...suites, title.replace(DURATION, "")], status, file)
    certain = fileIsListed = true
  }

  return {
    line(text) {
      const header = FILE.exec(text)?.[1]
      if (header) {
        explain()
        run ??= new Run(tally)
        // A project's display name comes before the path.
        file = place.find(header) ?? place.file(header.slice(header.lastIndexOf(" ") + 1))
        suites = repeating ? undefined : []
        fileIsListed = false
        fileFailures = new Set()
        return true
      }
      if (text.startsWith("  ●  process.exit called") || text.startsWith("Test Suites: ")) run ??= new Run(tally)
      if (!run) return false

      if (text.startsWith("  ● ")) {
        explain()
        const title = text.slice(4).trim()
        if (!repeating && !NOT_A_TEST.test(title)) detail = { title, lines: [] }
        suites = undefined
        certain = true
        return true
      }
      if (detail && (text === "" || text.startsWith("    "))) {
        keep(detail.lines, text)
        return true
      }
      explain()
      if (suites && text.startsWith("  ") && !text.startsWith("  console.")) {
        readTree(text, run, suites)
        return true
      }
      suites = undefined
      if (text === "Summary of all failing tests") repeating = true
      if (!/^Tests: +\d/.test(text) || !text.endsWith(" total")) return false
      tally.add("jest", run, true, countsIn(text))
      run = undefined
      certain = repeating = false
      return true
    },
    end() {
      explain()
      if (run && certain) tally.add("jest", run, false)
    },
  }
}
