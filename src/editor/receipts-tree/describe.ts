import type { TestCounts } from "../../protocol/checks"
import type { BaseReceipt, LedgerLine } from "../../protocol/receipts"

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
