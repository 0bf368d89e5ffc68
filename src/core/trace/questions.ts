import { posix } from "node:path"
import { minimatch } from "minimatch"
import { isWithin } from "../../base/files/paths"
import type { Change } from "../../protocol/change"
import type { Question } from "../../protocol/findings"
import type { JudgedFinding } from "../../protocol/status"

/** Gives each question the reason that an agent declared for its file, folder or pattern. `changes` are oldest first. */
export function withAgentsReasons(findings: JudgedFinding[], changes: Change[]): JudgedFinding[] {
  return findings.map((finding) => {
    if (!finding.question) return finding
    const isAbout = (named: string) =>
      finding.files.some((path) => isWithin(named, path) || minimatch(path, named, { dot: true, nonegate: true }))
    // An earlier change's reason was for another edit.
    const maker = changes.findLast(({ touched }) => touched.some(({ path }) => finding.files.includes(path)))
    const declared = maker?.preflights.flatMap(({ testChanges }) => testChanges)
    const reason = declared?.findLast(({ path }) => isAbout(posix.normalize(path).replace(/\/$/, "")))?.reason
    return { ...finding, agentsReason: reason }
  })
}

/** Its before and after, as a diff has them. */
export function diffLinesOf({ before, after }: Question) {
  const marked = (sign: string, text: string) => (text ? text.split("\n").map((line) => `${sign} ${line}`) : [])
  return [...marked("-", before), ...marked("+", after)]
}

/** A block of Markdown that its text cannot close. */
export function fencedDiff(question: Question) {
  const text = diffLinesOf(question).join("\n")
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = "`".repeat(longest + 1)
  return `${fence}diff\n${text}\n${fence}`
}
