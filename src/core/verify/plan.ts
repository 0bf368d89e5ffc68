import { uniq } from "es-toolkit"
import { lastPerKey, pathsOf } from "../../base/lists"
import type { Change } from "../../protocol/change"
import type { Environment } from "../../protocol/checks"
import type { Config } from "../../protocol/config"
import type { Entry } from "../../protocol/content"
import type { Seen, WorkspaceState } from "../../protocol/workspace"
import { fileKind } from "../../toolchains/file-kinds"
import { basisOf, editsByChange, sameContent } from "../change/present"
import type { CheckPlan } from "../checks/discover"
import { checksOn } from "../checks/installed"
import { commandsIn } from "../checks/shell"
import { treeFiles } from "../checks/tree-files"
import { requireConfig } from "../config/parse"
import type { Baseline } from "../evidence"
import type { Workspace } from "../journal/workspace"
import { findLoadedOutput, type Output, stepsFor } from "./stand-ins/builds"
import { filesOnDisk } from "./stand-ins/disk-files"

/** What one verification will run, and what it will be judged against. */
export interface Job {
  config: Config
  seen: Seen
  /** The present content without reports and caches that checks wrote. */
  subject: string
  /** Snapshots of earlier receipts that hold this same content. */
  sameContent: Set<string>
  plan: CheckPlan
  /** The change's own comes last. */
  baselines: Baseline[]
  basis: string[]
  /** What agents changed. */
  files: string[]
  /** The ignored build output that the checks load. */
  outputs: Output[]
  commands: string[]
}

export async function planJob(
  workspace: Workspace,
  state: WorkspaceState,
  change: Change,
  seen: Seen,
  env: Environment = process.env,
): Promise<Job> {
  const { root, store } = workspace
  const config = requireConfig(state.config.trusted)
  const edits = await editsByChange(workspace, state, seen)
  const ignored = new Set(pathsOf(seen.ignored))
  const outputs = new Set(state.outputs)
  const files = uniq([...edits.values()].flatMap(pathsOf)).filter((path) => !ignored.has(path))
  // The user's edits are checked too, since the receipt speaks for all of the content.
  const sinceStart = change.start === seen.tree ? [] : pathsOf(await store.diff(change.start, seen.tree))
  const changed = uniq([...files, ...sinceStart]).filter((path) => !outputs.has(path))

  const reports = state.outputs.filter((path) => fileKind(path) === "output")
  const subject = await store.overlay(seen.tree, new Map(reports.map((path) => [path, null])))
  const discover = async (tree: string) => checksOn({ root, env }, await treeFiles(store, tree), changed, config.checks)
  const plan = await discover(subject)
  const baselines: Baseline[] = []
  const tainted = new Map<string, Entry | null>()
  for (const { change: id, files: tracked } of state.baselines) {
    const originals = new Map((edits.get(id) ?? []).map(({ path, before }) => [path, before]))
    // Undoing what an earlier change did to a test must not be held against the change that undoes it.
    for (const [path, original] of tainted) if (originals.has(path)) originals.set(path, original)
    const flagged = flaggedFiles(state, id)
    for (const { path, base } of tracked) {
      const isRestored = !originals.has(path) && ["test", "check"].includes(fileKind(path)) && base !== null
      if (!tainted.has(path) && (isRestored || flagged.has(path))) tainted.set(path, originals.get(path) ?? base)
    }
    const tree = await store.overlay(subject, new Map([...originals].filter(([path]) => !ignored.has(path))))
    baselines.push({ tree, plan: tree === subject ? plan : await discover(tree) })
  }
  const loaded = await findLoadedOutput(workspace.root, await filesOnDisk(workspace, subject), plan.checks)
  const checks = [plan, ...baselines.map((baseline) => baseline.plan)].flatMap((one) => one.checks)
  return {
    config,
    seen,
    subject,
    sameContent: await sameContent(workspace, state, seen.tree),
    plan,
    baselines: lastPerKey(baselines.toReversed(), ({ tree }) => tree).reverse(),
    basis: basisOf(edits.values(), seen),
    files,
    outputs: loaded,
    commands: uniq([...stepsFor(loaded), ...checks].flatMap(commandsIn)),
  }
}

function flaggedFiles(state: WorkspaceState, change: string) {
  const findings = state.changes.find(({ id }) => id === change)?.receipts.at(-1)?.findings ?? []
  return new Set(findings.flatMap(({ blocking, file }) => (blocking && file ? file : [])))
}
