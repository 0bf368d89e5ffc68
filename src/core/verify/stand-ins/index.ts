/** What a check reads is part of the content: no ignored file, old build or installed package may stand in for it. */
import { pathsOf } from "../../../base/lists"
import { some } from "../../../base/words"
import type { Finding } from "../../../protocol/findings"
import type { EditedPackage, WorkspaceState } from "../../../protocol/workspace"
import { surroundingsOf } from "../../change/alerts"
import type { Workspace } from "../../journal/workspace"
import { doubtOutput } from "./builds"
import { filesOnDisk } from "./disk-files"
import { doubtIgnoredWrites, suspectsAmong } from "./ignored"
import { auditPackages } from "./packages"
import { asFinding, type Doubt, type Ran } from "./types"
import { unmetDependencies } from "./unmet"

interface StandIns {
  findings: Finding[]
  surroundings: string | undefined
  /** The copy of the old code had the agent's writes too, so a failure there need not be an old one. */
  taintsBaseline: boolean
}

function editedPackages(edited: EditedPackage[]): Doubt[] {
  const [first] = edited
  if (!first) return []
  const message = `The agent's command edited ${some(pathsOf(edited))}, and no other clone has that. Remove the package and install it again, or keep the edit as a patch that the install applies. Then verify again.`
  return [{ kind: "not-covered", blocking: true, message, file: first.path, about: edited }]
}

function workBeganAt({ baselines, changes, commandSpans }: WorkspaceState) {
  const open = changes.filter(({ id }) => baselines.some(({ change }) => change === id))
  return Math.min(...open.map(({ openedAt }) => Date.parse(openedAt)), commandSpans[0]?.from ?? Infinity)
}

/** `state` is as it was before the checks. Only a result that could end green is worth an extra run. */
export async function findStandIns(
  workspace: Workspace,
  state: WorkspaceState,
  ran: Ran & { couldHold: boolean },
): Promise<StandIns> {
  const passed = { ...ran, files: await filesOnDisk(workspace, ran.job.subject), workBeganAt: workBeganAt(state) }
  const audit = await auditPackages(workspace, state, ran.context.env)
  if (audit) await workspace.journal.transact((draft) => draft.append(audit))
  const edited = audit?.edited ?? state.editedPackages
  const { subject: tree, baselines, plan } = ran.job
  const content = { ...passed, tree, bases: baselines.map((baseline) => baseline.tree), checks: plan.checks }
  const doubts = [...(await unmetDependencies(ran.context, content)), ...editedPackages(edited)]
  const suspects = await suspectsAmong(state.ignoredWrites, passed)
  if (ran.couldHold) doubts.push(...(await doubtIgnoredWrites(passed, suspects)), ...(await doubtOutput(passed)))
  return {
    findings: doubts.map(asFinding),
    taintsBaseline: suspects.length + edited.length > 0,
    surroundings: surroundingsOf({ ...state, editedPackages: edited }),
  }
}
