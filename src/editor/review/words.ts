import { describeTesting } from "../../engine/edits"
import type { Hunk, ReviewFile } from "../../protocol/review"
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
    opaque ?? lineCounts(added, removed),
    findings.length > 0 && count(findings.length, "finding"),
    highRisk && "high risk",
    kind !== "modified" && (from ? `renamed from ${from}` : kind),
    hunks.some(({ author }) => author === "unknown") && AUTHOR_NOTES.unknown,
    inDoubt && coverage === "passed" ? "comparing" : COVERAGE_WORDS[coverage],
  )
}

export function hunkSummary({ kind, from, opaque, after }: ReviewFile, hunk: Hunk) {
  const what = {
    lines: lineCounts(hunk.added.length, hunk.removed.length),
    mode: after?.mode === "100755" ? "made executable" : "no longer executable",
    file: dotted(from ? `renamed from ${from}` : `file ${kind}`, opaque),
  }
  return dotted(what[hunk.scope], AUTHOR_NOTES[hunk.author])
}
