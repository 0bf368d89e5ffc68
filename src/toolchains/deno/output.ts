import { framesAt } from "../shared/frames"
import { failAt, type ReaderFactory, Run, type Status } from "../shared/tally"
import { brief, keep, position, until } from "../shared/text"
import type { Output } from "../running"

const FILE = /^running \d+ tests? from (.+?)(?:\$\d+-\d+\.\w+)?$/
const PROGRESS = /^( *)(.+?) \.\.\.(?: (ok|FAILED|ignored|INCOMPLETE|cancelled)(?: \(.*\))?)?$/
/** With `--parallel`, a line has the file and every enclosing test. */
const IN_PARALLEL = /^(\.{1,2}\/.+?) => (.+)$/
const ERROR_OF = /^(.+) => (\S+:\d+:\d+)$|^(\S+) \(uncaught error\)$/
const SUMMARY = /^(?:ok|FAILED) \| \d+ passed/
const STATUSES: Record<string, Status> = { ok: "passed", ignored: "skipped" }

/** `deno test`. Its JUnit report leaves out a file that does not load. */
const denoTest: ReaderFactory = (tally, place) => {
  let run: Run | undefined
  let file: string | undefined
  /** The test and the steps that are under way, by their depth. */
  let open: string[] = []
  let part: "tests" | "output" | "errors" | "recap" = "tests"
  let error: { path?: string[]; at: string; lines: string[] } | undefined

  function endError() {
    if (!error) return
    const [start] = position(error.at)
    const location = place.blame(
      [...framesAt(error.lines), start ?? { file: error.at }],
      start && place.file(start.file ?? ""),
    )
    const message = brief(until(error.lines, /^\s+at /)).replace(/^error: /, "")
    tally.fail(error.path, message, location)
    error = undefined
  }

  function close(complete: boolean) {
    endError()
    if (run) tally.add("deno", run, complete)
    run = file = undefined
    part = "tests"
  }

  function readError(text: string) {
    const [, name, at, brokenFile] = ERROR_OF.exec(text) ?? []
    if (!at && !brokenFile) return error && keep(error.lines, text)
    endError()
    error = { path: name?.split(" ... "), at: at ?? brokenFile ?? "", lines: [] }
    if (brokenFile && run) run.cutShort = true
  }

  function readProgress(text: string) {
    const [, indent = "", title, result] = (text.includes(" ...") && PROGRESS.exec(text)) || []
    if (title === undefined) return false
    const [, ownFile, names] = IN_PARALLEL.exec(title) ?? []
    if (!run && !(result && ownFile && /\.[cm]?[jt]sx?$/.test(ownFile))) return false
    run ??= new Run(tally)
    open = names?.split(" ... ") ?? [...open.slice(0, indent.length / 2), title]
    if (result) run.test(open, STATUSES[result] ?? "failed", ownFile ? place.file(ownFile) : file)
    return true
  }

  return {
    line(text) {
      const started = FILE.exec(text)?.[1]
      if (started && part !== "output") {
        run ??= new Run(tally)
        file = place.file(started)
        return true
      }
      if (/^Uncaught error from \S+ FAILED$/.test(text)) run ??= new Run(tally)
      if (!run) return readProgress(text)
      if (/^-+ (pre-test |post-test )?output( end)? -+$/.test(text)) part = text.includes(" end ") ? "tests" : "output"
      else if (part === "output") return true
      else if (SUMMARY.test(text)) close(true)
      else if (text.trim() === "ERRORS") part = "errors"
      else if (text.trim() === "FAILURES") part = "recap"
      else if (part === "errors") readError(text)
      else if (part === "tests") readProgress(text)
      return true
    },
    end: () => close(false),
  }
}

export const output: Output = {
  readers: [{ read: denoTest, looseness: 0 }],
  readErrors(tally, place) {
    let message: string | undefined
    return (text) => {
      message = /^(?:error: )?(TS\d+ \[ERROR\]: .*|Module not found .*)$/.exec(text)?.[1] ?? message
      const [frame] = message ? framesAt([text]) : []
      if (!message || !frame) return
      failAt(tally, place, frame, message)
      message = undefined
    }
  },
  failure: /^ ERRORS $|TS\d+ \[ERROR\]/,
  noise: [/^Check \S+$|^Download https:|^\s+at .*\(ext:|\.\.\. ok \(\d+m?s\)$/],
  foreignPaths: /^(ext|https?|jsr):/,
}
