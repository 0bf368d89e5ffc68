import { isOpenQuestion, type Status, type Trace } from "../../protocol/status"
import type { Action } from "../commands/target"
import { keyOfFinding, undecidedIn } from "../findings"
import type { FolderView } from "../workspace/view"
import { START } from "./idle"
import type { Summary } from "./item"

type Way = Pick<Summary, "action" | "target">

export const GO_TO_OPENCODE: Action = { command: "parallax.start", title: "Go to OpenCode" }

/** Selects a row of this folder in the Protocol view. */
export const revealing = ({ key }: FolderView, row: string, title = "Show it in the Protocol view") => ({
  action: { command: "parallax.showProtocol", title } as const,
  target: { project: key, row },
})

/** Where a click on the state leads: to what makes it so. */
export function causeOf(view: FolderView, status: Status): Way {
  const [change] = status.changes
  const way = (command: Action["command"], title: string): Way => ({
    action: { command, title },
    target: { project: view.key, receipt: change?.receipt?.offset },
  })
  if (!change || change.state === "idle")
    return { action: view.gate === "not-running" ? START : GO_TO_OPENCODE, target: { project: view.key } }
  switch (change.state) {
    case "ready":
      return revealing(view, "steps", "Show the preflight")
    case "unverified":
    case "stale":
      return way("parallax.showUnchecked", "Show what no check has seen")
    case "checking":
      return way("parallax.showOutput", "Show the check's output")
    case "failed":
      return way("parallax.showProblems", "Go to the failure")
    case "inconclusive":
      return status.timedOutAfterMs === null
        ? way("parallax.explainVerdict", "Show why")
        : way("parallax.extendTimeout", "Allow more time")
    case "flagged":
      return wayToFinding(view, change)
    case "verified":
    case "accepted":
      return revealing(view, "change", "Show the evidence")
  }
}

function wayToFinding(view: FolderView, change: Trace): Way {
  const finding = undecidedIn(change)[0] ?? change.findings[0]
  if (!finding) return revealing(view, "change")
  const { file, line } = finding
  const title = isOpenQuestion(finding) ? "Go to the question" : "Go to the finding"
  const { action, target } = revealing(view, keyOfFinding(finding), title)
  return {
    action,
    target: { ...target, change: change.id, finding: finding.id, location: file ? { file, line } : undefined },
  }
}
