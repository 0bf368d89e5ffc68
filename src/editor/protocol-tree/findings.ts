import { posix } from "node:path"
import { capped } from "../../base/words"
import { diffLinesOf } from "../../engine/verdicts"
import type { Ruling } from "../../protocol/change"
import { agentsWords, isOpenQuestion, type JudgedFinding, NEEDS_OK } from "../../protocol/status"
import type { Action, Target } from "../commands/target"
import { keyOfFinding, titleOfFinding } from "../findings"
import { ICONS } from "../icons"
import { dotted, lines } from "../text"
import type { Row } from "../tree/row"

const MAX_QUESTION_LINES = 6

export const rulingText = ({ accepted, reason }: Ruling) =>
  `${accepted ? "Accepted" : "Rejected"}${reason && `: ${reason}`}`

function looksOf(finding: JudgedFinding) {
  const { ruling, blocking } = finding
  if (isOpenQuestion(finding)) return { standing: NEEDS_OK, icon: ICONS.question, context: "finding.open" }
  if (!ruling && blocking) return { standing: "Blocking finding", icon: ICONS.warning, context: "finding.open" }
  if (!ruling) return { standing: "Note", icon: ICONS.info, context: "note" }
  const context = ruling.accepted ? "finding.accepted" : "finding.rejected"
  return { standing: rulingText(ruling), icon: blocking ? ICONS.failed : { id: "person" }, context }
}

export function findingRow(finding: JudgedFinding, ofChange: Target): Row & { target: Target } {
  const { file, line, ruling, message } = finding
  const at = line ? `:${line}` : ""
  const { standing, icon, context } = looksOf(finding)
  const click: Action = file
    ? { command: "parallax.openLocation", title: "Go to the line" }
    : { command: "parallax.showTrace", title: "Show the trace" }
  const target = { ...ofChange, finding: finding.id, location: file ? { file, line } : undefined }
  const details = [
    ...(finding.question ? capped(diffLinesOf(finding.question), MAX_QUESTION_LINES) : []),
    ...(finding.agentsReason ? [agentsWords(finding.agentsReason)] : []),
  ]
  return {
    key: keyOfFinding(finding),
    label: titleOfFinding(finding),
    description: dotted(ruling && standing, file && posix.basename(file) + at, message),
    tooltip: lines(message, file && file + at, standing),
    spoken: ruling ? undefined : standing,
    icon,
    context,
    target,
    click,
    children: details.map((label, index) => ({ key: String(index), label, tooltip: label, target, click })),
  }
}
