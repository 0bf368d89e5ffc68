import type { TestCase } from "../../protocol/checks"
import type { Location } from "../shared/place"
import { MAX_FAILURES, type ReaderFactory, Run } from "../shared/tally"
import { brief, keep, position } from "../shared/text"

const EVENT = /^=== (RUN|CONT|NAME|PAUSE) +(\S+)$/
const OUTCOME = /--- (PASS|FAIL|SKIP): (\S{1,500}) \(\d+\.\d+s\)$/
const PACKAGE = /^(ok {2}|FAIL|\? {3})\t(\S+)[\t ](.+)$/
const LOGGED = /^ +([^\s:]+\.go):(\d{1,9}):(.*)$/s

/** Go numbers subtests that share a name. */
const pathOf = (id: string) => id.split("/").map((part) => part.replace(/(?<=.)#\d{2,9}$/, ""))

/** `go test`, which neither names nor counts passing tests without `-v`. Each package is a run. */
export const goTest: ReaderFactory = (tally, place) => {
  let run: Run | undefined
  let logs = new Map<string, string[]>()
  let current = ""
  let failed = new Map<string, TestCase>()
  let panic: string[] | undefined
  let hasVerdict = false
  let packageIsVerbose = false
  let verbose = false
  let sawSilentPackage = false

  /** Go prints a bare file name and an import path, whose tail is the package's folder. */
  function findInPackage(importPath: string, name: string) {
    const parts = importPath.split("/").slice(0, 20)
    return place.find(...parts.map((_, from) => [...parts.slice(from), name].join("/")), name)
  }

  function explainPanic(lines: string[]): [string, Location] {
    const frames = lines.flatMap((line) =>
      line.startsWith("\t") ? position(line.slice(1).split(" +0x")[0] ?? "") : [],
    )
    return [lines[0] ?? "", place.blame(frames)]
  }

  function explain(importPath: string) {
    const ids = [...failed.keys()]
    const parents = new Set(ids.map((id) => id.slice(0, Math.max(0, id.lastIndexOf("/")))))
    for (const [id, test] of failed) {
      const lines = logs.get(id) ?? []
      if (!tally.hasRoomForFailures || (parents.has(id) && lines.length === 0)) continue
      const [, name, line] = lines.map((text) => LOGGED.exec(text)).findLast(Boolean) ?? []
      const [message, location] =
        panic && id === ids.at(-1)
          ? explainPanic(panic)
          : [
              brief(lines.map((text) => LOGGED.exec(text)?.[3] ?? text)),
              { file: name && findInPackage(importPath, name), line: Number(line) },
            ]
      if (location.file) test.file = location.file
      tally.fail(pathOf(id), message, location)
    }
    if (panic && ids.length === 0) tally.fail(undefined, ...explainPanic(panic))
  }

  function close(importPath: string, complete: boolean) {
    explain(importPath)
    tally.add("go", run ?? new Run(tally), complete)
    run = panic = undefined
    logs = new Map()
    failed = new Map()
    hasVerdict = packageIsVerbose = false
  }

  return {
    line(text) {
      const [, result, importPath = "", note = ""] = PACKAGE.exec(text) ?? []
      if (result) {
        const passed = result !== "FAIL"
        sawSilentPackage ||= result.startsWith("ok") && !hasVerdict
        close(importPath, hasVerdict || (passed && !packageIsVerbose && !note.includes("failed]")))
        return true
      }
      const [, event, id = ""] = EVENT.exec(text) ?? []
      if (event) {
        run ??= new Run(tally)
        current = id
        verbose = packageIsVerbose = true
        return true
      }
      const outcome = text.endsWith("s)") && OUTCOME.exec(text)
      if (outcome) {
        current = outcome[2] ?? ""
        run ??= new Run(tally)
        const status = outcome[1] === "PASS" ? "passed" : outcome[1] === "FAIL" ? "failed" : "skipped"
        const test = run.test(pathOf(current), status)
        if (status !== "failed") logs.delete(current)
        else if (failed.size < MAX_FAILURES) failed.set(current, test)
        return true
      }
      if (text === "PASS" || (text === "FAIL" && run)) hasVerdict = true
      else if (panic) keep(panic, text)
      else if (text.startsWith("panic: ")) panic = [text]
      else if (run && text.startsWith("    ") && (logs.has(current) || logs.size < MAX_FAILURES * 2)) {
        if (!logs.has(current)) logs.set(current, [])
        keep(logs.get(current) ?? [], text.slice(0, 300))
      }
      return false
    },
    end() {
      if (run) close("", hasVerdict)
      // With -v, a package that ran to its end says PASS before its "ok".
      if (verbose && sawSilentPackage) tally.markIncomplete()
    },
  }
}
