// Traces, receipts and gates in words.
export { isGood } from "../core/change/judge"
export { describeOldTrace } from "../core/trace/old-trace"
export { fencedDiff, diffLinesOf } from "../core/trace/questions"
export {
  describeBlocking,
  describeInFull,
  labelOf,
  describeFinding,
  describeProof,
  describeReceipt,
} from "../core/trace/receipt-words"
export { escapeMarkdown, renderTrace } from "../core/trace/render"
export { annotation, gateAnnotations, gateSummary, gateText, withoutCommands } from "../features/attest/report"
export { describeAttestedFinding } from "../features/attest/statement"
