// A gate's result as text, and as GitHub Actions takes it. Titles, reasons and paths come from others and stay text.
import { randomUUID } from "node:crypto"
import { posix } from "node:path"
import { capped, printable, shortId, unbroken } from "../../base/words"
import { describePlaces } from "../../core/grades/words"
import { describeInFull } from "../../core/trace/receipt-words"
import { escapeMarkdown } from "../../core/trace/render"
import type { CommitStanding } from "../../protocol/attestation"
import { describeNotChecked } from "../../protocol/checks"
import { type GradedLine, withGrade } from "../../protocol/grades"
import { isOpenQuestion } from "../../protocol/status"
import { branchReport } from "./branch-report"
import { caveatOnCommits, type GateResult } from "./gate"
import type { RerunFinding } from "./rerun"
import { describeAttestedFinding } from "./statement"

const COMMITS_SHOWN = 100
const UNSIGNED = "Notes are unsigned: they show what a contributor's Parallax reported. `--rerun` checks it."

const findingsOf = ({ statement }: CommitStanding) => statement?.predicate.findings ?? []

/** A long range shows what is refused or accepted, and counts the rest. */
function shown(commits: CommitStanding[]) {
  const notable = commits.filter(({ standing }) => standing === "refused" || standing === "accepted")
  const listed = (commits.length > COMMITS_SHOWN ? notable : commits).slice(0, COMMITS_SHOWN)
  return { listed, rest: listed.length < commits.length ? [`And ${commits.length - listed.length} more.`] : [] }
}

function describeDerived(finding: RerunFinding) {
  const { question, approvedBy, blocking } = finding
  const standing = question ? `question ${question.id}${approvedBy ? `, approved by ${approvedBy}` : ""}` : null
  return `${standing ?? (blocking ? "blocking" : "note")}: ${describeInFull(finding)}`
}

const WAY_OUT = {
  here: "A person approves a question with --approve and its id.",
  onGitHub: "An approval of the pull request by someone else with write access answers the questions.",
}

const wayOut = ({ rerun }: GateResult, where: keyof typeof WAY_OUT) =>
  rerun?.findings.some(isOpenQuestion) ? [WAY_OUT[where]] : []

const notCheckedIn = ({ rerun }: GateResult) =>
  capped(rerun?.notChecked.map((one) => `not checked: ${describeNotChecked(one)}`) ?? [], 10)

const caveat = ({ ok, rerun }: GateResult) => (ok && !rerun ? [UNSIGNED] : [])

export function gateText(result: GateResult, isPullRequest = false) {
  const { listed, rest } = shown(result.commits)
  return [
    unbroken(result.reason),
    ...listed.flatMap((one) => [
      `  ${shortId(one.commit)} ${one.standing}: ${unbroken(one.title)}`,
      ...[one.reason, ...findingsOf(one).map(describeAttestedFinding)].map((line) => `    ${unbroken(line)}`),
    ]),
    ...(result.rerun?.findings ?? []).map((one) => `  ${describeDerived(one)}`),
    ...[...rest, ...notCheckedIn(result)].map((line) => `  ${unbroken(line)}`),
    ...wayOut(result, isPullRequest ? "onGitHub" : "here"),
    ...(result.rerun?.excerpt ? [result.rerun.excerpt] : []),
    ...caveat(result),
  ].join("\n")
}

export function gateSummary(result: GateResult) {
  if (result.rerun) return branchReport(result.rerun)
  const { listed, rest } = shown(result.commits)
  const rows = listed.map((one) => {
    const details = [one.reason, ...findingsOf(one).map(describeAttestedFinding)].map(escapeMarkdown).join("<br>")
    return `| ${shortId(one.commit)} | ${escapeMarkdown(one.title)} | ${one.standing} | ${details} |`
  })
  const paragraphs = [
    [
      `### Parallax: ${result.state}${result.state === "verified" && caveatOnCommits(result) ? ", but no tests ran" : ""}`,
    ],
    [escapeMarkdown(result.reason)],
    rows.length > 0 ? ["| Commit | Title | Standing | Details |", "| --- | --- | --- | --- |", ...rows] : [],
    rest,
    caveat(result),
  ]
  return paragraphs.flatMap((lines) => (lines.length > 0 ? `${lines.join("\n")}\n\n` : [])).join("")
}

const percent = (text: string, special: RegExp) => printable(text).replace(special, encodeURIComponent)

export function annotation(level: "error" | "warning" | "notice", message: string, place: Place = {}) {
  const properties = Object.entries({ title: "Parallax", file: place.file, line: place.file && place.line })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${percent(String(value), /[%\n:,]/g)}`)
  return `::${level} ${properties.join(",")}::${percent(message, /[%\n]/g)}`
}
type Place = { file?: string; line?: number }

/** GitHub shows few annotations, so untested lines that follow one another share one. */
function stretchesOf(lines: GradedLine[]) {
  const untested = withGrade(lines, "untested")
  const stretches: GradedLine[][] = []
  for (const [at, one] of untested.entries()) {
    const follows = untested[at - 1]?.path === one.path && untested[at - 1]?.line === one.line - 1
    if (follows) stretches.at(-1)?.push(one)
    else stretches.push([one])
  }
  return stretches.map((all) => ({
    file: all[0]?.path,
    line: all[0]?.line,
    message: `No test runs ${describePlaces(all)}.`,
  }))
}

export function gateAnnotations({ ok, reason, folder, commits, rerun }: GateResult) {
  const at = ({ file, line }: Place, within = folder) => ({ file: file && posix.join(within, file), line })
  return [
    ...(ok ? [] : [annotation("error", reason)]),
    ...shown(commits).listed.flatMap((one) => [
      ...(one.standing === "accepted" ? [annotation("warning", `${shortId(one.commit)}: ${one.reason}`)] : []),
      ...findingsOf(one).map((finding) =>
        annotation(
          finding.standing === "note" ? "notice" : "warning",
          `${shortId(one.commit)} ${describeAttestedFinding(finding)}`,
          at(finding, one.statement?.subject[0].name),
        ),
      ),
    ]),
    ...(rerun?.findings ?? []).map((one) =>
      annotation(one.blocking ? "error" : "notice", describeDerived(one), at(one)),
    ),
    ...stretchesOf(rerun?.grades?.lines ?? []).map((one) => annotation("warning", one.message, at(one))),
    ...(rerun?.failures ?? []).map((one) =>
      annotation("error", [one.test, one.message].filter(Boolean).join("\n"), at(one)),
    ),
  ]
}

/** The runner obeys commands anywhere in a step's output, unless it is told to wait for a word that nobody can guess. */
export function withoutCommands(text: string) {
  const token = randomUUID()
  return `::stop-commands::${token}\n${text}\n::${token}::`
}
