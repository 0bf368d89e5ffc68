import { isAbsolute } from "../../../toolchains/shared/place"
import type { ReaderFactory } from "../../../toolchains/shared/tally"
import { jsFrames, keep, position, pythonFrames } from "../../../toolchains/shared/text"

/** Each gives the file, the line and the message. */
const ONE_LINERS = [
  /^(\S.*)\((\d{1,9}),\d{1,9}\): error ((?:TS|CS)\d+: .*)$/s,
  /^(\S.*):(\d{1,9}):\d{1,9} - error (TS\d+: .*)$/s,
  /^(?:vet: )?(\S+\.go):(\d{1,9}):\d{1,9}: (.*)$/s,
  /^\[ERROR\] (.+\.java):\[(\d{1,9}),\d{1,9}\] (.*)$/s,
]
const ESLINT = /^ +(\d{1,9}):\d{1,9} +error +(\S.*)$/s
const PYTHON_SYNTAX = /^(?:Syntax|Indentation|Tab)Error: /
const JS_ERROR = /^\w*(?:Error|Exception)\b/

/** Errors of compilers, linters and crashed programs: failures that belong to no test. */
export const diagnostics: ReaderFactory = (tally, place) => {
  let recent: string[] = []
  let linted: string | undefined

  function report(printed: string | undefined, line: number | undefined, message: string) {
    const file = printed && (place.find(printed, place.root + printed) ?? place.file(printed))
    if (file) tally.fail(undefined, message, { file, line })
  }

  /** Node ends a crash with its version. It begins with the place of the throw, above the source and a caret. */
  function readNodeCrash() {
    const caret = recent.findLastIndex((line) => /^ *\^+$/.test(line))
    const lines = recent.slice(caret + 1)
    const thrown = caret < 2 ? [] : position(recent[caret - 2] ?? "")
    const message = lines.find((line) => JS_ERROR.test(line)) ?? lines.find(Boolean) ?? "Node crashed"
    tally.fail(undefined, message, place.blame([...thrown, ...jsFrames(lines)]))
    recent = []
  }

  function read(text: string) {
    if (/^Node\.js v\d+\.\d+\.\d+$/.test(text)) return readNodeCrash()
    if (PYTHON_SYNTAX.test(text)) {
      const [frame] = pythonFrames(recent.slice(-3))
      return report(frame?.file, frame?.line, text)
    }
    const arrow = /^ +--> (.+)$/.exec(text)?.[1]
    if (arrow) {
      const heading = recent.at(-1) ?? ""
      const [site] = /^error[[:]/.test(heading) ? position(arrow) : []
      return report(site?.file, site?.line, heading)
    }
    const problem = linted && ESLINT.exec(text)
    if (problem) return report(linted, Number(problem[1]), (problem[2] ?? "").replace(/ {2,}/g, " "))
    if (!text.startsWith(" ")) linted = isAbsolute(text) ? text : undefined
    if (!text.includes(": ") && !text.startsWith("[ERROR]")) return
    for (const pattern of ONE_LINERS) {
      const match = pattern.exec(text)
      if (match) return report(match[1], Number(match[2]), match[3] ?? "")
    }
  }

  return {
    line(raw) {
      if (!tally.hasRoomForFailures) return false
      // node:test passes on what a test file prints as TAP comments.
      const text = raw.startsWith("# ") ? raw.slice(2) : raw
      read(text)
      keep(recent, text)
      return false
    },
    end() {},
  }
}
