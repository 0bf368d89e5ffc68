import { ParallaxError } from "../../base/errors"
import type { Mode } from "../../protocol/change"
import type { Params, Result } from "../../protocol/requests"
import { markOf } from "../../protocol/status"
import type { Seen, WorkspaceState } from "../../protocol/workspace"
import { presentOf } from "../change/present"
import { parseConfig } from "../config/parse"
import { modeOf } from "../gate/gate"
import { hasOnlyOldFailures } from "../journal/changes"
import type { Workspace } from "../journal/workspace"
import { describeFinding, describeReceipt, markerOf } from "../trace/receipt-words"
import { traceOf } from "../trace/trace"
import { addCheckpoint } from "../tracking/checkpointing"
import { observe } from "../tracking/observe"
import { recoverAbandoned } from "../verify/record"
import { auditAfterPass } from "../verify/stand-ins/packages"
import { takeNotices } from "../write/notices"

const MODE_NOTES: Record<Mode, string> = {
  plan: "Mode: plan. Edits are refused. Load the parallax-plan skill, investigate, and present a plan.",
  build: "Mode: build.",
  debug: "Mode: debug. Load the parallax-debug skill, and find the cause before you edit.",
  horizon: "Mode: horizon. The horizon agent takes over from the user's next message. Tell them so, and stop.",
}

/** Everything that changed since the last turn is the user's. Returns what a gated agent should know. */
export async function startTurn(workspace: Workspace, params: Params<"startTurn">): Promise<string | null> {
  const { session, gated, owner, prompt } = params
  return workspace.journal.transact(async (draft) => {
    await observe(workspace, draft, { withSurroundings: true })
    await recoverAbandoned(workspace, draft)
    // A message sent while the agent works joins the turn that is running.
    draft.append({ type: "turn-started", agent: { session, gated }, owner })
    await addCheckpoint(workspace, draft, { kind: "turn", label: prompt || "A turn", session })
    const undone = takeNotices(draft, { session, gated }, "turn")
    if (!gated) return undone[0] ? `Parallax: ${undone[0]}` : null
    await workspace.ensureStateFolder()
    const { state } = draft
    const mode = modeOf(state, session)
    const rejected = state.rulings.flatMap(({ finding, accepted, reason }) => {
      const open = !accepted && [...state.findings, ...state.alerts].find(({ id }) => id === finding)
      return open
        ? `The user rejected this, so undo it: ${describeFinding(open)}${reason && ` Their reason: ${reason}`}`
        : []
    })
    const notes = [
      parseConfig(state.config.trusted).error,
      (mode === "plan" || mode === "debug") && MODE_NOTES[mode],
      ...rejected,
      ...undone,
      standingFailure(state, session)?.text,
    ].filter(Boolean)
    return notes.length > 0 ? `Parallax: ${notes.join("\n")}` : null
  })
}

export function endTurn(workspace: Workspace, session: string): Promise<Result<"endTurn">> {
  return workspace.journal.transact(async (draft) => {
    if (!draft.state.turns.some((turn) => turn.session === session)) return null
    const { seen } = await observe(workspace, draft)
    try {
      await auditAfterPass(workspace, draft)
      return await verdictOn(workspace, draft.state, seen, session)
    } finally {
      draft.append({ type: "turn-ended", session })
    }
  })
}

/** The session's last failure, until any check in the workspace passes. */
function standingFailure(state: WorkspaceState, session: string): Result<"brief">["failure"] {
  const own = state.changes.findLastIndex((change) => change.session === session)
  const upToOwn = state.changes.slice(0, own + 1).filter((change) => change.session === session)
  const last = upToOwn.flatMap(({ receipts }) => receipts).findLast(({ verdict }) => ["pass", "fail"].includes(verdict))
  const passedSince = state.changes.slice(own + 1).some(({ receipts }) => receipts.at(-1)?.verdict === "pass")
  if (last?.verdict !== "fail" || passedSince) return null
  if (hasOnlyOldFailures(last) && last.failing?.old.every((test) => state.knownFailures.includes(test))) return null
  return { marker: markerOf(last), text: `The last check failed, and none has passed since.\n${describeReceipt(last)}` }
}

export async function brief(workspace: Workspace, session: string): Promise<Result<"brief">> {
  const state = await workspace.journal.read()
  const checksEachBatch = parseConfig(state.config.trusted).config?.autoVerify === "write"
  return { mode: modeOf(state, session), checksEachBatch, failure: standingFailure(state, session) }
}

export async function verdictOfTurn(workspace: Workspace, session: string): Promise<Result<"verdict">> {
  const draft = await workspace.journal.preview()
  const turn = gatedTurnOf(draft.state, session)
  if (!turn || (!turn.change && draft.state.claims.length === 0)) return null
  const { seen } = await observe(workspace, draft)
  return verdictOn(workspace, draft.state, seen, session)
}

const gatedTurnOf = ({ turns }: WorkspaceState, session: string) =>
  turns.find((turn) => turn.session === session && turn.gated)

async function verdictOn(workspace: Workspace, now: WorkspaceState, seen: Seen, session: string) {
  const change = now.changes.find(({ id }) => id === gatedTurnOf(now, session)?.change)
  if (!change) return null
  const trace = traceOf(now, change, await presentOf(workspace, now, seen))
  const { state, caveat, explanation } = trace
  if (state === "idle" || state === "ready") return null
  return { text: `Parallax: ${markOf(trace)}. ${explanation}`, green: state === "verified" && !caveat }
}

export function setAgentsMode(workspace: Workspace, { session, mode }: Params<"setMode">): Promise<string> {
  return workspace.journal.transact((draft) => {
    if (draft.state.personMode === "plan" && mode !== "plan") {
      throw new ParallaxError(
        "The user set plan mode, and only they can leave it. Present your plan and wait.",
        "ESCALATE",
      )
    }
    draft.append({ type: "mode-set", mode, session })
    return MODE_NOTES[mode]
  })
}

/** It holds for every session. */
export async function setPersonsMode(workspace: Workspace, mode: Mode) {
  await workspace.journal.transact((draft) => draft.append({ type: "mode-set", mode, session: null }))
}
