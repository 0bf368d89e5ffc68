// A gate's result as text, and as GitHub Actions takes it. Titles, reasons and paths come from others and stay text.
import { randomUUID } from "node:crypto"
import { posix } from "node:path"
import { capped, printable, shortId, unbroken } from "../../base/words"
import { describeNotChecked } from "../../protocol/checks"
import { describeInFull } from "../../core/trace/receipt-words"
import { escapeMarkdown } from "../../core/trace/render"
import type { CommitStanding } from "../../protocol/attestation"
import { caveatOnCommits, type GateResult } from "./gate"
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

const derived = ({ rerun }: GateResult) =>
  rerun?.findings.map(
    (one) => `${one.question ? "question" : one.blocking ? "blocking" : "note"}: ${describeInFull(one)}`,
  ) ?? []

const notCheckedIn = ({ rerun }: GateResult) =>
  capped(rerun?.notChecked.map((one) => `not checked: ${describeNotChecked(one)}`) ?? [], 10)

const caveat = ({ ok, rerun }: GateResult) => (ok && !rerun ? [UNSIGNED] : [])

export function gateText(result: GateResult) {
  const { listed, rest } = shown(result.commits)
  return [
    unbroken(result.reason),
    ...listed.flatMap((one) => [
      `  ${shortId(one.commit)} ${one.standing}: ${unbroken(one.title)}`,
      ...[one.reason, ...findingsOf(one).map(describeAttestedFinding)].map((line) => `    ${unbroken(line)}`),
    ]),
    ...[...rest, ...derived(result), ...notCheckedIn(result)].map((line) => `  ${unbroken(line)}`),
    ...(result.rerun?.excerpt ? [result.rerun.excerpt] : []),
    ...caveat(result),
  ].join("\n")
}

export function gateSummary(result: GateResult) {
  const { listed, rest } = shown(result.commits)
  const rows = listed.map((one) => {
    const details = [one.reason, ...findingsOf(one).map(describeAttestedFinding)].map(escapeMarkdown).join("<br>")
    return `| ${shortId(one.commit)} | ${escapeMarkdown(one.title)} | ${one.standing} | ${details} |`
  })
  const failures = result.rerun?.failures.map((one) => `failed: ${one.test ?? one.file ?? one.message}`) ?? []
  const paragraphs = [
    [
      `### Parallax: ${result.state}${result.state === "verified" && caveatOnCommits(result) ? ", but no tests ran" : ""}`,
    ],
    [escapeMarkdown(result.reason)],
    rows.length > 0 ? ["| Commit | Title | Standing | Details |", "| --- | --- | --- | --- |", ...rows] : [],
    rest,
    [...derived(result), ...failures, ...notCheckedIn(result)].map((line) => `- ${escapeMarkdown(line)}`),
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
    ...(rerun?.findings ?? []).map((one) => annotation(one.blocking ? "error" : "notice", one.message, at(one))),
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
