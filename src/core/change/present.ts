import { uniq } from "es-toolkit"
import { digest } from "../../base/hash"
import { pathsOf } from "../../base/lists"
import type { Change } from "../../protocol/change"
import type { Config } from "../../protocol/config"
import type { FileEdit } from "../../protocol/content"
import type { Finding } from "../../protocol/findings"
import type { ReceiptSummary } from "../../protocol/receipts"
import type { Seen, StartedCheck, WorkspaceState } from "../../protocol/workspace"
import { parseConfig, settingsOf } from "../config/parse"
import { hasDesignDoc } from "../gate/design-doc"
import { designDocOf } from "../gate/gate"
import { isRunning } from "../journal/running"
import type { Workspace } from "../journal/workspace"
import { editsSince } from "../tracking/originals"
import { configAltered, ignoredEdits, standingAlerts, surroundingsOf } from "./alerts"
import { isAsAfter, isAsBefore, questionsWhere } from "./answers"
import { findingId } from "./finding-ids"
import { presentGrades, type PresentGrades } from "./grades"

/** Each comparison costs a diff, so only this many recent snapshots are compared apart from a check's outputs. */
const TREES_COMPARED = 4

/** What the disk says, gathered once so that judging a change needs no IO. */
export interface Present {
  config: Config | null
  configError: string | null
  /** Snapshots that hold the present content. */
  trees: Set<string>
  /** Receipts that speak for the present content, and still stand in the ledger. */
  receipts: Set<string>
  /** The agents' edits since each baseline, by change. */
  edits: Map<string, FileEdit[]>
  /** Blocking findings of earlier checks whose content is still there. */
  lingering: Finding[]
  alerts: Finding[]
  running: StartedCheck | null
  /** Checks whose process is gone. */
  abandoned: StartedCheck[]
  designDocs: Set<string>
  grades: PresentGrades
}

/** Names the originals that a check is judged against. */
export const basisOf = (edits: Iterable<FileEdit[]>, seen: Seen) => {
  const ignored = new Set(pathsOf(seen.ignored))
  const inContent = [...edits].flat().filter(({ path }) => !ignored.has(path))
  return uniq(inContent.map(({ path, before }) => digest([path, before], 10)))
}

export async function editsByChange({ store }: Workspace, state: WorkspaceState, seen: Seen) {
  const edits = new Map<string, FileEdit[]>()
  for (const { change, files } of state.baselines) edits.set(change, await editsSince(store, files, seen))
  return edits
}

export async function presentOf(workspace: Workspace, state: WorkspaceState, seen: Seen): Promise<Present> {
  const { config, error } = parseConfig(state.config.trusted)
  const [trees, edits, lingering] = await Promise.all([
    sameContent(workspace, state, seen.tree),
    editsByChange(workspace, state, seen),
    lingeringFindings(workspace, state, seen.tree),
  ])
  const basis = basisOf(edits.values(), seen)
  const settings = config && settingsOf(config)
  const surroundings = surroundingsOf(state)
  function speaksForNow(receipt: ReceiptSummary) {
    if (!trees.has(receipt.tree) || receipt.settings !== settings) return false
    if (receipt.verdict === "unknown" || receipt.verdict === "skipped") return true
    if (receipt.surroundings !== surroundings) return false
    // The same content is another matter once the way to it includes removing what the user added since.
    const judged = new Set(receipt.basis)
    return basis.every((original) => judged.has(original))
  }
  const receipts = new Set<string>()
  const designDocs = new Set<string>()
  for (const change of state.changes) {
    const receipt = change.receipts.findLast(speaksForNow)
    // Losing a record of the journal or the ledger may take a pass away, and must never bring an earlier one back.
    if (
      receipt &&
      (receipt.verdict !== "pass" ||
        (await workspace.ledger.holds(receipt, speaksForNow, state.sweptPasses.includes(receipt.id))))
    )
      receipts.add(receipt.id)
    if (await hasDesignDoc(workspace, designDocOf(change))) designDocs.add(change.id)
  }
  const running = state.checks.filter(isRunning)
  return {
    config,
    configError: error,
    trees,
    receipts,
    edits,
    lingering,
    alerts: [
      ...(await standingAlerts(state)),
      ...configAltered(state),
      ...ignoredEdits(state, [...edits.values()].flat()),
    ],
    running: running.at(-1) ?? null,
    abandoned: state.checks.filter((check) => !running.includes(check)),
    designDocs,
    grades: await presentGrades(workspace.store, state, trees, basis),
  }
}

const treesOf = ({ receipts, override }: Change) =>
  [...receipts, ...(override ? [override] : [])].map(({ tree }) => tree)

export async function sameContent({ store }: Workspace, state: WorkspaceState, tree: string) {
  const same = new Set([tree])
  if (state.outputs.length === 0) return same
  const outputs = new Set(state.outputs)
  const recent = uniq([...state.changes.flatMap(treesOf), ...state.checks.map((check) => check.tree)].reverse())
  for (const other of recent.filter((id) => id !== tree).slice(0, TREES_COMPARED)) {
    if ((await store.diff(other, tree)).every(({ path }) => outputs.has(path))) same.add(other)
  }
  return same
}

async function lingeringFindings(workspace: Workspace, { findings, deferred }: WorkspaceState, tree: string) {
  if (findings.length + deferred.length === 0) return []
  const entries = await workspace.store.entries(tree, uniq(findings.flatMap(({ files }) => files)))
  return [
    // No check will raise these again, so only undoing them takes them away.
    ...(await questionsWhere(workspace, deferred, tree, (question, text) => !isAsBefore(question, text))),
    ...(await questionsWhere(workspace, findings, tree, isAsAfter)),
    ...findings.filter((finding) => !finding.question && finding.id === findingId(finding, entries, tree)),
  ]
}
