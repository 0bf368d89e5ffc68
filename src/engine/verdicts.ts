// Traces, receipts and gates in words.
export { isGood } from "../core/change/judge"
export { describeBreak, describeGrades, describeLine, describePlaces, describeTestGaps } from "../core/grades/words"
export { describeOldTrace } from "../core/trace/old-trace"
export { fencedDiff, diffLinesOf } from "../core/trace/questions"
export {
  commandsOf,
  describeBase,
  describeBlocking,
  describeInFull,
  labelOf,
  describeFinding,
  describeProof,
  describeReceipt,
} from "../core/trace/receipt-words"
export { escapeMarkdown, renderTrace, tracePage } from "../core/trace/render"
export { branchReport } from "../features/attest/branch-report"
export { annotation, gateAnnotations, gateSummary, gateText, withoutCommands } from "../features/attest/report"
export { describeAttestedFinding } from "../features/attest/statement"
