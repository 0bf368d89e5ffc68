import { describeTesting } from "../../engine/edits"
import { type ChangedFile, type Hunk, modeChangeOf, type ReviewFile } from "../../protocol/review"
import { dotted, count } from "../text"

const AUTHOR_NOTES = { agent: null, unknown: "unattributed", both: "edited by you too" }

const COVERAGE_WORDS = {
  passed: "check passed",
  failed: "check failed",
  "not covered": "not covered",
  "not checked": "not checked",
}

export const isFlagged = ({ findings }: ReviewFile) => findings.some(({ blocking }) => blocking)

const lineCounts = (added: number, removed: number) => `+${added} −${removed}`

/** `inDoubt` is true while the content may no longer be what was checked. */
export function fileSummary(file: ReviewFile, inDoubt: boolean) {
  const { kind, from, opaque, added, removed, findings, highRisk, coverage, hunks } = file
  return dotted(
    !inDoubt && describeTesting(hunks.flatMap(({ grades }) => grades)),
    hunks.some(({ author }) => author === "both") && AUTHOR_NOTES.both,
    opaque ?? (added + removed > 0 && lineCounts(added, removed)),
    modeChangeOf(file),
    findings.length > 0 && count(findings.length, "finding"),
    highRisk && "high risk",
    kind !== "modified" && (from ? `renamed from ${from}` : kind),
    hunks.some(({ author }) => author === "unknown") && AUTHOR_NOTES.unknown,
    inDoubt && coverage === "passed" ? "comparing" : COVERAGE_WORDS[coverage],
  )
}

export function hunkSummary(file: ReviewFile, hunk: Hunk) {
  const { kind, from, opaque } = file
  const what = {
    lines: lineCounts(hunk.added.length, hunk.removed.length),
    mode: modeChangeOf(file),
    file: dotted(from ? `renamed from ${from}` : `file ${kind}`, opaque),
  }
  return dotted(what[hunk.scope], AUTHOR_NOTES[hunk.author])
}

/** Tells one undo of a file from another. */
export function firstLineWritten([file]: ChangedFile[]) {
  const hunk = file?.hunks.find(({ scope }) => scope === "lines")
  if (!hunk) return ""
  const [went, came] = [hunk.removed, hunk.added].map((lines) => lines.find((line) => line.trim())?.trim())
  return `Line ${hunk.start + 1}: ${went === undefined ? `put back ${came ?? "a blank line"}` : `took out ${went}`}`
}
