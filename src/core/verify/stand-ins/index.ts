/** What a check reads is part of the content: no ignored file, old build or installed package may stand in for it. */
import { digest } from "../../../base/hash"
import { pathsOf } from "../../../base/lists"
import { some } from "../../../base/words"
import type { Finding } from "../../../protocol/findings"
import type { EditedPackage, WorkspaceState } from "../../../protocol/workspace"
import { TOOLCHAINS } from "../../../toolchains"
import { projectOf } from "../../../toolchains/project"
import type { ProjectFiles } from "../../../toolchains/toolchain"
import { surroundingsOf } from "../../change/alerts"
import type { Workspace } from "../../journal/workspace"
import { doubtOutput } from "./builds"
import { filesOnDisk } from "./disk-files"
import { doubtIgnoredWrites, suspectsAmong } from "./ignored"
import { auditPackages } from "./packages"
import type { Doubt, Passed, Ran } from "./types"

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

/** What the manifests ask for and is not installed, unless it was so before the change. */
async function unmetDependencies({ context, job, files, workBeganAt }: Passed): Promise<Doubt[]> {
  const { root, env, store } = context
  const edits = await Promise.all(job.baselines.map(({ tree }) => store.diff(tree, job.subject)))
  const changed = [...new Set(pathsOf(edits.flat()))]
  const asked = { root, env, changed, checks: job.plan.checks, workBeganAt }
  const unmetIn = async (content: ProjectFiles, isBaseline: boolean) => {
    const all = TOOLCHAINS.map(
      async ({ installed }) => (await installed?.unmet?.(projectOf(content), { ...asked, isBaseline })) ?? [],
    )
    return (await Promise.all(all)).flat()
  }
  const unmet = changed.length > 0 ? await unmetIn(files, false) : []
  const before: string[][] = []
  for (const { tree } of unmet.length > 0 ? job.baselines : []) {
    const found = await unmetIn(await filesOnDisk(context, tree, new Set(changed)), true)
    before.push(found.map(({ message }) => message))
  }
  return unmet
    .filter(({ message }) => before.some((old) => !old.includes(message)))
    .map(({ file, message }) => ({ kind: "not-installed", blocking: true, message, file, about: message }))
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
  const doubts = [...(await unmetDependencies(passed)), ...editedPackages(edited)]
  const suspects = await suspectsAmong(state.ignoredWrites, passed)
  if (ran.couldHold) doubts.push(...(await doubtIgnoredWrites(passed, suspects)), ...(await doubtOutput(passed)))
  return {
    findings: doubts.map(({ about, ...finding }) => ({ ...finding, files: [], id: digest([finding.kind, about]) })),
    taintsBaseline: suspects.length + edited.length > 0,
    surroundings: surroundingsOf({ ...state, editedPackages: edited }),
  }
}
