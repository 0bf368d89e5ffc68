import { uniq } from "es-toolkit"
import { ParallaxError } from "../../base/errors"
import { markFile } from "../../base/files/files"
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { sameEntry } from "../../protocol/content"
import type { Params } from "../../protocol/requests"
import type { Call, Claim, WorkspaceState } from "../../protocol/workspace"
import { configAltered, recordsAltered, wasTamperedWith, wroteOutside } from "../change/alerts"
import { parseConfig, requireConfig } from "../config/parse"
import { hasDesignDoc } from "../gate/design-doc"
import { designDocOf, modeOf, refusalOf } from "../gate/gate"
import { needsPreflight } from "../gate/patterns"
import { locate, type Target } from "../gate/targets"
import { openChangeOf } from "../journal/changes"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import type { AuthoredEdit } from "../tracking/attribute"
import { recordTips } from "../tracking/commits"
import { observe } from "../tracking/observe"
import { missingFolders, noteFolders } from "../write/folders"
import { takeNotices } from "../write/notices"
import { settleCutOffWrite } from "../write/settle"

/**
 * Gates a tool call and notes that it runs. An edit tool says which files it writes, so only those are read and the
 * cost does not grow with the repository. Any other call is bracketed by two snapshots.
 */
export async function startCall(workspace: Workspace, params: Params<"startCall">): Promise<void> {
  const { session, gated, subagent, owner, call } = params
  const { paths, store } = workspace
  const targets = params.paths && (await Promise.all(params.paths.map((path) => locate(workspace, path))))
  await workspace.journal.transact(async (draft) => {
    const hasTurn = draft.state.turns.some((turn) => turn.session === session)
    await settleCutOffWrite(workspace, draft)
    if (!targets || !hasTurn) await observe(workspace, draft, { withSurroundings: true })
    if (!hasTurn) draft.append({ type: "turn-started", agent: { session, gated }, owner })
    if (targets && gated) await enforceGate(workspace, draft, { session, subagent, targets })

    const at = (place: Target["place"]) =>
      uniq(targets?.filter((one) => one.place === place).map(({ path }) => path) ?? [])
    const outside = gated ? at("outside") : []
    const records = [paths.ledger, ...workspace.imported.ledgers, paths.session(session)]
    const unseen = targets ? outside : records
    const [marks, inside, tips] = await Promise.all([
      Promise.all(unseen.map(markFile)),
      Promise.all(at("inside").map(async (path) => ({ path, before: await store.capture(path) }))),
      gated && !targets ? recordTips(workspace) : undefined,
    ])
    const made = await missingFolders(workspace.root, pathsOf(inside.filter(({ before }) => !before)))
    noteFolders(draft, { made, removed: [], work: null })
    const started = { call, session, gated, owner, marks, tips, startedAt: Date.now(), targets: targets && inside }
    draft.append({ type: "call-started", call: started })
  })
}

/** Returns what a gated agent should be told about the call, if anything, and the same when it is repeated. */
export async function endCall(workspace: Workspace, id: string): Promise<string | null> {
  return workspace.journal.transact(async (draft) => {
    const call = draft.state.calls.find((one) => one.call === id)
    if (!call) return draft.state.callNotes.find((one) => one.call === id)?.note ?? null
    const notes = call.targets ? await endEdit(workspace, draft, call) : await endShell(workspace, draft, call)
    const told = [...(call.gated ? notes : []), ...takeNotices(draft, call, "call")]
    const note = told.length > 0 ? `Parallax: ${told.join(" ")}` : undefined
    draft.append({ type: "call-ended", call: id, note, at: Date.now() })
    return note ?? null
  })
}

export async function enforceGate(
  workspace: Workspace,
  draft: WorkspaceDraft,
  attempt: { session: string; subagent: boolean; targets: Target[] },
) {
  const { state } = draft
  const config = requireConfig(state.config.trusted)
  const designDocExists = await hasDesignDoc(workspace, designDocOf(openChangeOf(state, attempt.session)))
  const message = refusalOf(state, config, { ...attempt, designDocExists })
  if (message === null) return
  draft.append({ type: "refused", refusal: { at: new Date().toISOString(), message } })
  throw new ParallaxError(message)
}

async function endEdit({ store }: Workspace, draft: WorkspaceDraft, { session, gated, targets, marks }: Call) {
  const claims: Claim[] = []
  for (const { path, before } of targets ?? []) {
    const after = await store.capture(path)
    if (!sameEntry(before, after)) claims.push({ path, before, after, agent: { session, gated } })
  }
  if (claims.length > 0) draft.append({ type: "claimed", claims })
  const notes = []
  for (const mark of marks) {
    const finding = await wroteOutside(mark)
    if (!finding) continue
    draft.append({ type: "alerted", finding })
    notes.push(finding.message)
  }
  return notes
}

async function endShell(workspace: Workspace, draft: WorkspaceDraft, call: Call) {
  const configBefore = draft.state.config.onDisk
  const { edits } = await observe(workspace, draft)
  const findings = draft.state.config.onDisk === configBefore ? [] : configAltered(draft.state)
  for (const mark of call.marks) {
    if (!(await wasTamperedWith(workspace, mark, call.startedAt))) continue
    const finding = recordsAltered(workspace, mark.file)
    draft.append({ type: "alerted", finding })
    findings.push(finding)
  }
  return [...findings.map(({ message }) => message), ...noteOnShellEdits(draft.state, call.session, edits)]
}

/** A command cannot be refused for what it turns out to write, so the agent is told afterwards. */
function noteOnShellEdits(state: WorkspaceState, session: string, edits: AuthoredEdit[]): string[] {
  const change = openChangeOf(state, session)
  const { config } = parseConfig(state.config.trusted)
  const touched = new Set(change?.touched.map(({ path }) => path))
  const written = uniq(edits.map(({ path }) => path)).filter((path) => touched.has(path))
  if (!change || !config || written.length === 0) return []
  if (modeOf(state, session) === "plan")
    return [`This changed ${some(written)} in plan mode. Tell the user, and change no more.`]
  if (change.preflights.length > 0 || !written.some((path) => needsPreflight(path, config))) return []
  return [`This changed ${some(written)} without a preflight. Call parallax_preflight before going on.`]
}
