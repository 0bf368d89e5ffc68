import type { Location } from "../../shared/place"
import { MAX_FAILURES, noCounts, type ReaderFactory, Run, type Status } from "../../shared/tally"
import { brief, keep, position, until } from "../../shared/text"
import { JS_FRAME, jsFrames } from "./frames"
import { FILE_FAILED, isFilePlaceholder, withoutFile } from "./node-files"

const ENTRY = /^( {0,100})([▶✔✖﹣⚠]) (.*)$/s
const DURATION = / \(\d{1,9}(\.\d{1,9})?ms\)( # |$)/
const SUMMARY = /^ℹ (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) (\d{1,9})/
const COUNTED: Record<string, Status> = {
  pass: "passed",
  fail: "failed",
  cancelled: "failed",
  skipped: "skipped",
  todo: "skipped",
}

/** The spec reporter of node:test. It prints an empty or skipped suite just like a test. */
export const nodeSpec: ReaderFactory = (tally, place) => {
  let run: Run | undefined
  let certain = false
  let suites: string[] = []
  let summary = noCounts()
  /** Entries that the summary leaves out are from an earlier run, which ended without one. */
  let unaccounted = 0
  /** Failed entries in order. The closing list explains them by their bare title. */
  let failed: { title: string; path?: string[]; test?: { file?: string } }[] = []
  let listing = false
  let declared: Location[] = []
  let detail: { title: string; lines: string[]; declared: Location[] } | undefined

  function explain() {
    const { title, lines = [], declared = [] } = detail ?? {}
    detail = undefined
    const index = title === undefined ? -1 : failed.findIndex((entry) => entry.title === title)
    if (index < 0) return
    const [entry] = failed.splice(index, 1)
    const location = place.blame([...jsFrames(lines), ...declared], place.blame(declared).file)
    if (entry?.test && location.file) entry.test.file = location.file
    tally.fail(entry?.path, brief(until(lines, JS_FRAME)), location)
  }

  function closeListing() {
    explain()
    for (const { path } of failed) if (path) tally.fail(path, "")
    failed = []
    listing = false
  }

  function closeRun(complete: boolean) {
    if (run && (complete || certain)) {
      const least = (status: Status) => Math.min(run?.named[status] ?? 0, complete ? summary[status] : Infinity)
      tally.add("node:test", run, complete && unaccounted <= 0, {
        passed: least("passed"),
        failed: least("failed"),
        skipped: least("skipped"),
      })
    } else if (run) failed = []
    run = undefined
    certain = false
    unaccounted = 0
    suites = []
  }

  function readEntry(depth: number, mark: string, rest: string) {
    const duration = DURATION.exec(rest)
    const title = rest.slice(0, duration?.index)
    if (mark === "▶" && !duration) {
      suites = [...suites.slice(0, depth), title]
      return false
    }
    // Whole milliseconds are mocha's; Node measures to the nanosecond.
    if (!duration?.[1] && !(certain && (duration || mark === "﹣" || mark === "✖"))) return false
    if (!run) closeListing()
    run ??= new Run(tally)
    if ((duration?.[1]?.length ?? 0) > 4) {
      certain = true
      unaccounted++
    }
    const hasChildren = suites[depth] === title
    suites = suites.slice(0, depth)
    const status = mark === "﹣" || duration?.[2] ? "skipped" : mark === "✖" ? "failed" : "passed"

    if (!hasChildren && depth === 0 && isFilePlaceholder(title, place)) {
      if (status !== "failed") return true
      run.cutShort = true
      tally.fail(undefined, FILE_FAILED, { file: place.file(title) })
      return true
    }
    const path = hasChildren ? undefined : withoutFile([...suites, title])
    const test = path && run.test(path, status)
    if (status === "failed" && failed.length < MAX_FAILURES) failed.push({ title, path, test })
    return true
  }

  function readListing(text: string) {
    if (text.startsWith("test at ")) {
      explain()
      declared = position(text.slice("test at ".length))
    } else if (/^[✖⚠] /.test(text)) {
      explain()
      const duration = DURATION.exec(text)
      if (!duration?.[2]) detail = { title: text.slice(2, duration?.index), lines: [], declared }
    } else if (text === "" || text.startsWith("  ")) {
      if (text === "" && detail?.lines.some((line) => JS_FRAME.test(line))) explain()
      if (detail) keep(detail.lines, text)
      return text !== "" && detail !== undefined
    } else {
      closeListing()
      return false
    }
    return true
  }

  return {
    line(text) {
      if (text === "✖ failing tests:") {
        listing = true
        return true
      }
      if (listing && readListing(text)) return true
      const entry = ENTRY.exec(text)
      if (entry) return readEntry((entry[1] ?? "").length / 2, entry[2] ?? "", entry[3] ?? "")
      const [, key, number] = SUMMARY.exec(text) ?? []
      if (!key) return false
      const status = COUNTED[key]
      if (status) summary[status] += Number(number)
      else if (key === "duration_ms") closeRun(true)
      else {
        run ??= new Run(tally)
        summary = noCounts()
        unaccounted -= Number(number)
      }
      return true
    },
    end() {
      closeRun(false)
      closeListing()
    },
  }
}
