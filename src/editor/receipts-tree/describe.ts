import type { TestCounts, Verdict } from "../../protocol/checks"
import type { BaseReceipt, LedgerLine } from "../../protocol/receipts"

const VERDICT_WORDS: Record<Verdict, string> = {
  pass: "Passed",
  fail: "Failed",
  skipped: "Skipped",
  unknown: "Unknown",
}

export const verdictWord = ({ verdict, timedOut }: Pick<BaseReceipt, "verdict"> & { timedOut?: boolean }) =>
  timedOut ? "Timed out" : VERDICT_WORDS[verdict]

export const commandOf = ({ command, args }: Pick<BaseReceipt, "command" | "args">) =>
  command === null ? "No check" : [command, ...args].join(" ")

export const countsText = (counts: TestCounts | null) =>
  Object.entries(counts ?? {})
    .filter(([, count]) => count > 0)
    .map(([outcome, count]) => `${count} ${outcome}`)
    .join(", ")

/** Why a line of the ledger is not evidence. */
export const NOT_EVIDENCE: Record<Exclude<LedgerLine["integrity"], "sealed">, string> = {
  history: "Written by parallax-opencode, with no seal. It is not evidence.",
  altered: "This line was added or edited by something other than Parallax. It is not evidence.",
  damaged: "This line of .parallax/receipts.jsonl cannot be read. It is not evidence.",
}
