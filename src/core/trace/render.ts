import { capped, duration, printable, shortId, titled, unbroken } from "../../base/words"
import { type JudgedFinding, markOf, type Step, type Trace } from "../../protocol/status"
import { commandsOf, describeFinding, describeProof } from "./receipt-words"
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

const standingOf = ({ blocking, ruling }: JudgedFinding) =>
  ruling ? `${ruling.accepted ? "accepted" : "rejected"} (${ruling.reason})` : blocking ? "blocking" : "note"

const receiptsOf = (trace: Trace) =>
  trace.receipts.map((receipt) => {
    const staleness = receipt.id === trace.receipt?.id ? "" : ", earlier"
    return `${shortId(receipt.id)} ${receipt.verdict}: ${commandsOf(receipt)} (${duration(receipt.durationMs)}${staleness})`
  })

function factsOf({ receipt, score, override, overrideRequested, editsStopped }: Trace) {
  return [
    receipt && describeProof(receipt),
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
    ...titled(
      "Findings",
      trace.findings.map((one) => `${shortId(one.id)} ${standingOf(one)}: ${describeFinding(one)}`),
    ),
    ...titled("Receipts", receiptsOf(trace)),
    ...factsOf(trace).map(unbroken),
  ].join("\n")
}

/** Also keeps `@name` from notifying anyone and a bare address from becoming a link. */
export const escapeMarkdown = (text: string) =>
  unbroken(text)
    .replace(/[\\`*_[\]<>|~#&!$]/g, "\\$&")
    .replace(/@|:(?=\/\/)|(?<=\bwww)\./g, "$&\u200B")

function asMarkdown(trace: Trace) {
  const section = (title: string, lines: string[]) =>
    lines.length > 0 ? ["", `**${title}**`, "", ...lines.map((line) => `- ${escapeMarkdown(line)}`)] : []
  const rows = trace.steps.map((step) => `| ${step.title} | ${escapeMarkdown(describeStep(step))} |`)
  return [
    `### Parallax: ${markOf(trace)}`,
    "",
    escapeMarkdown(trace.explanation),
    "",
    "| Step | Record |",
    "| --- | --- |",
    ...rows,
    ...section("Files", capped(trace.files, FILES_SHOWN)),
    ...section(
      "Findings",
      trace.findings.map((one) => `${standingOf(one)}: ${describeFinding(one)}`),
    ),
    ...section("Evidence", [...receiptsOf(trace), ...factsOf(trace)]),
    "",
  ].join("\n")
}
