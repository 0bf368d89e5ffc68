import { sumBy } from "es-toolkit"
import { groupBy } from "../../base/lists"
import { capped, count, duration, shortId, some, unbroken } from "../../base/words"
import { PERSON } from "../../protocol/change"
import { commandLine, describeNotChecked } from "../../protocol/checks"
import { ALLOW_UNCONFINED } from "../../protocol/confinement"
import type { FindingDraft } from "../../protocol/findings"
import { type ReceiptSummary, timeOf } from "../../protocol/receipts"
import {
  agentsWords,
  type Caveat,
  isOpenQuestion,
  type JudgedFinding,
  onlyQuestionsBlock,
  type Trace,
} from "../../protocol/status"
import { describeGrades } from "../grades/words"
import { hasOnlyOldFailures, FAILURES_BEFORE_STOP } from "../journal/changes"
import { STATE_FOLDER } from "../store/paths"
import { diffLinesOf } from "./questions"

const FINDINGS_SHOWN = 8
const PACKAGES_SHOWN = 40

/** Text that shows that a message carries this receipt. */
export const markerOf = ({ id }: ReceiptSummary) => `Receipt ${shortId(id)}`

/** The commands that gave the verdict. */
export function commandsOf({
  runs,
  verdict,
  command,
  args,
}: Pick<ReceiptSummary, "runs" | "verdict" | "command" | "args">): string {
  const deciding = runs.filter((run) => run.verdict === verdict)
  const named = deciding.map(({ check }) => commandLine(check) + (check.dir === "." ? "" : ` in ${check.dir}`))
  return named.length > 0 ? some(named) : command === null ? "no check" : commandLine({ command, args })
}

export function describeFailing(receipt: ReceiptSummary): string {
  const { old = [], new: fresh = [] } = receipt.failing ?? {}
  if (hasOnlyOldFailures(receipt)) return `No new failures: ${some(old, 5)} failed before this change too.`
  return old.length > 0 ? `New failures: ${some(fresh, 5)}. Failing before this change too: ${some(old, 5)}.` : ""
}

/** What a pull request must pass, and this receipt does not speak for. Empty if there is nothing. */
export const describeGaps = ({ notChecked = [] }: ReceiptSummary, limit: number) =>
  notChecked.length > 0 ? `Not checked: ${some(notChecked.map(describeNotChecked), limit)}.` : ""

const REUSED = "An earlier pass stands, since nothing that its check reads has changed."

/** A line for each package, where several were checked. */
function describePackages({ runs }: ReceiptSummary) {
  const packages = [...groupBy(runs, ({ check }) => check.dir)].map(([dir, own]) => {
    const verdict = own.find((run) => run.verdict !== "pass")?.verdict ?? "pass"
    const tests = sumBy(own, ({ counts }) => (counts?.passed ?? 0) + (counts?.failed ?? 0))
    const facts = [verdict, tests > 0 && count(tests, "test"), duration(sumBy(own, (run) => run.durationMs))]
    return `  ${dir === "." ? "The root" : dir}: ${facts.filter(Boolean).join(", ")}`
  })
  return packages.length > 1 ? capped(packages, PACKAGES_SHOWN) : []
}

export function describeReceipt(receipt: ReceiptSummary): string {
  const { verdict, runs, excerpt, reason } = receipt
  const passed = sumBy(runs, ({ counts }) => counts?.passed ?? 0)
  const facts = [
    verdict === "fail" && `exit ${receipt.exitCode}`,
    verdict === "pass" && passed > 0 && count(passed, "test"),
    runs.length > 0 && duration(timeOf(receipt)),
  ].filter(Boolean)
  return [
    `${markerOf(receipt)}: ${verdict}, ${commandsOf(receipt)}${facts.length > 0 ? ` (${facts.join(", ")})` : ""}.`,
    ...describePackages(receipt),
    runs.some(({ isReused }) => isReused) && REUSED,
    reason && !excerpt.includes(reason) && reason,
    verdict !== "pass" && excerpt,
    describeFailing(receipt),
    describeGaps(receipt, 3),
    verdict !== "pass" && runs.length > 0 && `Full log: ${STATE_FOLDER}/logs/${receipt.id}.log`,
  ]
    .filter(Boolean)
    .join("\n")
}

/** What the run of the new tests on the old code showed. Null where no test was added. */
export function describeProof({ proof, failingOnOldCode: failing }: ReceiptSummary) {
  if (proof !== "proven") return proof && "No new test was seen to fail on the old code."
  if (!failing) return "The check fails on the old code with the new tests."
  return `${count(failing, "new test")} ${failing === 1 ? "fails" : "fail"} on the old code.`
}

const CAVEAT_SENTENCES: Record<Caveat, string> = {
  "no-changes": " No files changed.",
  "no-tests": " No tests ran.",
  questions: " It needs the user's OK.",
}

/** Commands that judge the same files from another base may find otherwise, so each says which it took. */
export const describeBase = ({ session }: Trace) =>
  `Judged against ${session === PERSON ? "the commit from which these edits start" : "the files before the agent's edits"}.`

/** The state as an agent reads it. */
export const describeState = ({ state, caveat }: Trace) => `State: ${state}.${caveat ? CAVEAT_SENTENCES[caveat] : ""}`

/** The answer to `parallax_verify`: the receipt, the findings, and the next step. */
export function describeVerification(receipt: ReceiptSummary, trace: Trace): string {
  const earlier = trace.receipts.filter(({ id, source }) => id !== receipt.id && source !== "person")
  const heardOf = new Set(earlier.flatMap(({ findings }) => findings.map(({ id }) => id)))
  const findings = trace.findings.filter(
    (one) => !one.ruling?.accepted && !(isOpenQuestion(one) && heardOf.has(one.id)),
  )
  return [
    describeReceipt(receipt),
    ...findings.slice(0, FINDINGS_SHOWN).map((finding) => `${labelOf(finding)}: ${describeFinding(finding)}`),
    findings.length > FINDINGS_SHOWN && `${findings.length - FINDINGS_SHOWN} more findings: see parallax_trace.`,
    receipt.proof === "proven" && describeProof(receipt),
    ...describeGrades(trace.grades),
    `${describeState(trace)} ${nextStep(receipt, trace)}`.trim(),
  ]
    .filter(Boolean)
    .join("\n")
}

export function describeFinding({ message, file, line }: { message: string; file?: string; line?: number }) {
  const place = file && (line ? `${file}:${line}` : file)
  return place && !message.includes(place) ? `${place}: ${message}` : message
}

export const labelOf = (finding: JudgedFinding) =>
  isOpenQuestion(finding) ? "Question" : finding.blocking ? "Blocking" : "Note"

/** With a question's before and after, and the agent's reason. */
export function describeInFull(finding: FindingDraft & Pick<JudgedFinding, "agentsReason">) {
  const { question, agentsReason } = finding
  const details = [
    ...(question ? diffLinesOf(question) : []),
    ...(agentsReason ? [unbroken(agentsWords(agentsReason))] : []),
  ]
  return [unbroken(describeFinding(finding)), ...details].join("\n    ")
}

/** What keeps a pass from being green, as the end of a sentence. */
export function describeBlocking(findings: FindingDraft[]) {
  const { length } = findings.filter(({ blocking }) => blocking)
  return onlyQuestionsBlock(findings)
    ? `${count(length, "question")} ${length === 1 ? "waits" : "wait"} for a person`
    : `${count(length, "finding")} must be mended or accepted`
}

/** Whether all that blocks is a run that was not allowed. */
function waitsForPerson(findings: Trace["findings"]) {
  const blocking = findings.filter((one) => one.blocking && !isOpenQuestion(one))
  const namesConsent = findings.some(({ message }) => message.includes(ALLOW_UNCONFINED))
  return namesConsent && blocking.every(({ kind }) => kind === "could-not-tell")
}

function nextStep(receipt: ReceiptSummary, { state, editsStopped, decision, findings }: Trace): string {
  if (editsStopped) {
    return `That is ${FAILURES_BEFORE_STOP} failures in a row, so edits stop until parallax_preflight gives a fresh diagnosis.`
  }
  switch (state) {
    case "verified":
      return decision ? "" : "Close with parallax_receipt."
    case "accepted":
      return "The user has accepted these failures. Close with partial."
    case "flagged":
      if (onlyQuestionsBlock(findings))
        return "Do not rework a test to avoid that: close with partial, and say why it changed."
      if (waitsForPerson(findings))
        return "Only the user can settle this, by allowing unconfined runs or accepting the findings. Tell them so, and close with partial."
      return "Mend what the blocking findings name and verify again, or close with partial and let the user decide."
    case "failed":
      return hasOnlyOldFailures(receipt)
        ? "Fix these only if that is your task; otherwise close with partial."
        : "Fix the cause and verify again."
    case "inconclusive":
      return "This is no evidence. Mend the cause, or close with partial and say that nothing was verified."
    default:
      return "The files have changed since. Verify again."
  }
}
