import { ParallaxError } from "../../base/errors"
import type { Change, Ruling } from "../../protocol/change"
import { askedBy } from "../journal/asked"
import { editsAreStopped } from "../journal/changes"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import { type Look, look, settleIfGood } from "./look"

// What only a person decides. Nothing here is reachable from a tool or over the link.

const answerOf = (accepted: boolean, reason: string): Ruling => ({
  at: new Date().toISOString(),
  accepted,
  reason: reason.trim(),
})

function rulingOf(accepted: boolean, reason: string): Ruling {
  if (!reason.trim()) throw new ParallaxError("Give a reason: it is recorded with the decision.", "INVALID_INPUT")
  return answerOf(accepted, reason)
}

/** `shown` is the `currentTrees` that the person saw. The agent may go on while they type, and a ruling is on what they saw. */
function ruleOnNewest(
  workspace: Workspace,
  shown: string[] | undefined,
  rule: (draft: WorkspaceDraft, change: Change, now: Look) => void,
) {
  return workspace.journal.transact(async (draft) => {
    const now = await look(workspace, draft)
    const change = draft.state.changes.at(-1)
    if (!change) throw new ParallaxError("There is no change to decide on. Run a check first.")
    if (shown && !shown.some((tree) => now.present.trees.has(tree)))
      throw new ParallaxError(
        "The files changed while you were typing, so nothing was recorded. Look again, then decide.",
        "CONFLICT",
      )
    rule(draft, change, now)
    await settleIfGood(workspace, draft)
  })
}

export async function ruleOnFinding(workspace: Workspace, id: string, accepted: boolean, reason: string) {
  await ruleOnNewest(workspace, undefined, (draft, change, now) => {
    const finding = now.judge(change).findings.find((one) => one.id === id)
    if (!finding)
      throw new ParallaxError(
        "That finding is gone, or its files have changed. Look at the findings again.",
        "CONFLICT",
      )
    const ruling = finding.question ? answerOf(accepted, reason) : rulingOf(accepted, reason)
    draft.append({ type: "finding-ruled", finding: id, ruling, asked: askedBy(finding, draft.state) })
    if (accepted && finding.kind === "config-changed") {
      draft.append({ type: "config-trusted", text: draft.state.config.onDisk })
    }
  })
}

export async function ruleOnOverride(workspace: Workspace, accepted: boolean, reason: string, shown?: string[]) {
  const ruling = rulingOf(accepted, reason)
  await ruleOnNewest(workspace, shown, (draft, { id, session }, { seen }) =>
    draft.append({ type: "override-ruled", change: id, session, ruling, tree: seen.tree }),
  )
}

export async function acceptKnownFailures(workspace: Workspace, reason: string, shown?: string[]) {
  const ruling = rulingOf(true, reason)
  await ruleOnNewest(workspace, shown, (draft, change, now) => {
    const tests = now.judge(change).acceptableFailures
    if (tests.length === 0) {
      throw new ParallaxError(
        "There are no known failures to accept: that takes a check of the present files in which every failing test also fails at the baseline.",
      )
    }
    draft.append({ type: "failures-accepted", tests, ruling })
  })
}

export function resumeEdits(workspace: Workspace) {
  return workspace.journal.transact((draft) => {
    const stopped = draft.state.changes.filter(editsAreStopped)
    if (stopped.length === 0) throw new ParallaxError("Edits are not stopped, so there is nothing to resume.")
    const at = new Date().toISOString()
    for (const { id, session } of stopped) draft.append({ type: "resumed", change: id, session, at })
  })
}
