import { some } from "../../base/words"
import { commandsOf, describeBlocking } from "../../engine/verdicts"
import type { ReceiptSummary } from "../../protocol/receipts"
import { markOf, onlyQuestionsBlock, type Trace } from "../../protocol/status"
import { count, oneLine, titleOfTest } from "../text"
import { NO_CHANGE, type ProjectView } from "../workspace/view"

/** More would push the rows below it out of sight. */
const LONGEST = 320

export const COMPARING = "A file has changed. Comparing it with what was checked."

/** The state of a folder, and why. It wraps, so it also holds what a row would cut off. */
export function stateSentence({ status, error, inDoubt }: ProjectView): string | undefined {
  if (error !== null) return oneLine(error, LONGEST)
  if (status?.configError) return oneLine(status.configError, LONGEST)
  const change = status?.changes[0]
  if (!change) return undefined
  if (change.state === "idle") return NO_CHANGE
  if (inDoubt && change.state === "verified") return COMPARING
  return oneLine(`${markOf(change)}. ${reasonFor(change)}`, LONGEST)
}

/** The trace's explanation, but where that is worded for an agent. */
export function reasonFor({ state, receipt, findings, explanation }: Trace): string {
  if (state === "failed" && receipt) return describeFailure(receipt)
  if (state !== "flagged") return explanation
  const blocking = findings.filter((finding) => finding.blocking)
  const what = onlyQuestionsBlock(findings)
    ? `${count(blocking.length, "question")} ${blocking.length === 1 ? "waits" : "wait"} for you`
    : describeBlocking(findings)
  return `The check ${receipt?.verdict === "fail" ? "has no new failures" : "passed"}, but ${what}. ${blocking[0]?.message}`
}

function describeFailure(receipt: ReceiptSummary) {
  const { old = [], new: fresh = [] } = receipt.failing ?? {}
  const tests = receipt.failures.flatMap(({ test }) => test ?? [])
  const named = (names: string[]) =>
    some(
      [...new Set(names)].map((name) => `“${oneLine(titleOfTest(name), 80)}”`),
      2,
    )
  const commands = commandsOf(receipt)
  if (old.length > 0 && fresh.length === 0)
    return `${commands} still fails in ${named(old)}, as it did before this change.`
  return tests.length > 0 ? `${commands} fails in ${named([...fresh, ...tests])}.` : `${commands} fails.`
}
