import { lowerFirst } from "es-toolkit"
import { bullets, capped, duration, paragraphs, printable, shortId, titled, unbroken } from "../../base/words"
import { agentsWords, type JudgedFinding, markOf, type Step, type Trace } from "../../protocol/status"
import { timeOf, verdictWord } from "../../protocol/receipts"
import { isGood } from "../change/judge"
import { describeGrades } from "../grades/words"
import { fencedDiff } from "./questions"
import { commandsOf, describeFinding, describeGaps, describeInFull, describeProof, labelOf } from "./receipt-words"
import { describeStep } from "./steps"

type TraceFormat = "text" | "json" | "pr"

const FILES_SHOWN = 50

const MARKS: Record<Step["status"], string> = {
  done: "[x]",
  pending: "[ ]",
  running: "[~]",
  failed: "[!]",
  attention: "[?]",
  "not-needed": "[-]",
}

export function renderTrace(trace: Trace, format: TraceFormat): string {
  if (format === "json") return JSON.stringify(trace, null, 2)
  return format === "pr" ? asMarkdown(trace) : printable(asText(trace))
}

function standingOf(finding: JudgedFinding) {
  const { ruling } = finding
  if (!ruling) return labelOf(finding).toLowerCase()
  return `${ruling.accepted ? "accepted" : "rejected"}${ruling.reason && ` (${ruling.reason})`}`
}

const receiptsOf = (trace: Trace) =>
  trace.receipts.map((receipt) => {
    const staleness = receipt.id === trace.receipt?.id ? "" : ", earlier"
    return `${shortId(receipt.id)} ${receipt.verdict}: ${commandsOf(receipt)} (${duration(timeOf(receipt))}${staleness})`
  })

function factsOf({ receipt, grades, score, override, overrideRequested, editsStopped }: Trace) {
  return [
    ...describeGrades(grades),
    receipt && describeProof(receipt),
    receipt?.notChecked && describeGaps(receipt, 10),
    score && `Score: ${score.value} (${score.grade})`,
    override && `Override ${override.accepted ? "accepted" : "rejected"}: ${override.reason}`,
    overrideRequested && "The agent asks for an override, which a person decides.",
    editsStopped && "Edits are stopped until a fresh diagnosis, or until a person resumes them.",
  ].filter((fact) => typeof fact === "string")
}

function asText(trace: Trace) {
  const steps = trace.steps.map((step) => `  ${MARKS[step.status]} ${step.title}: ${unbroken(describeStep(step))}`)
  return [
    `${markOf(trace)}. ${unbroken(trace.explanation)}`,
    ...steps,
    ...titled("Files", capped(trace.files, FILES_SHOWN)),
    ...(trace.findings.length > 0 ? ["Findings:"] : []),
    ...trace.findings.map((one) => `  ${shortId(one.id)} ${unbroken(standingOf(one))}: ${describeInFull(one)}`),
    ...titled("Receipts", receiptsOf(trace)),
    ...factsOf(trace).map(unbroken),
  ].join("\n")
}

/** Also keeps `@name` from notifying anyone and a bare address from becoming a link. */
export const escapeMarkdown = (text: string) =>
  unbroken(text)
    .replace(/[\\`*_[\]<>|~#&!$]/g, "\\$&")
    .replace(/@|:(?=\/\/)|(?<=\bwww)\./g, "$&\u200B")

const findingAsMarkdown = (finding: JudgedFinding) =>
  paragraphs(
    escapeMarkdown(`${standingOf(finding)}: ${describeFinding(finding)}`),
    finding.question && printable(fencedDiff(finding.question)),
    finding.agentsReason && escapeMarkdown(agentsWords(finding.agentsReason)),
  )

const NOTHING_THERE =
  "### Parallax: No files changed\n\nNo edit of the newest change is in the files now. For a whole branch, run `parallax trace --pr --base REV`.\n"

function asMarkdown(trace: Trace) {
  const isThere = trace.state !== "idle" && (isGood(trace.state) ? trace.files : trace.edits).length > 0
  if (!isThere) return NOTHING_THERE
  return markdownUnder(
    [`### Parallax: ${markOf(trace)}`, "", escapeMarkdown(trace.explanation)],
    trace,
    receiptsOf(trace),
  )
}

/** For the editor, which also shows changes that are over. */
export function tracePage(trace: Trace, { isOver }: { isOver: boolean }) {
  const began = `Began ${new Date(trace.openedAt).toLocaleString()}.`
  const heading = isOver
    ? [`# Ended as ${markOf(trace.lastWord)}`, "", `${began} That does not speak for the files as they are now.`]
    : [`# ${markOf(trace)}`, "", `${began} ${escapeMarkdown(trace.explanation)}`]
  const runs = trace.receipts.map(
    (one) =>
      `${verdictWord(one)} at ${new Date(one.at).toLocaleTimeString()}: ${commandsOf(one)} (${duration(timeOf(one))})`,
  )
  if (!isOver) return markdownUnder(heading, trace, runs)
  // These two are judged against the files as they are now.
  const steps = trace.steps.map((step) =>
    step.id === "gate" ? { ...step, note: lowerFirst(markOf(trace.lastWord)) } : step,
  )
  return markdownUnder(heading, { ...trace, steps, score: null }, runs)
}

function markdownUnder(heading: string[], trace: Trace, receipts: string[]) {
  const section = (title: string, lines: string[]) =>
    lines.length > 0 ? ["", `**${title}**`, "", ...lines.map((line) => `- ${escapeMarkdown(line)}`)] : []
  const rows = trace.steps.map((step) => `| ${step.title} | ${escapeMarkdown(describeStep(step))} |`)
  return [
    ...heading,
    "",
    "| Step | Record |",
    "| --- | --- |",
    ...rows,
    ...section("Files", capped(trace.files, FILES_SHOWN)),
    ...(trace.findings.length > 0 ? ["", "**Findings**", "", bullets(trace.findings.map(findingAsMarkdown))] : []),
    ...section("Evidence", [...receipts, ...factsOf(trace)]),
    "",
  ].join("\n")
}
