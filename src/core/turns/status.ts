import { count } from "../../base/words"
import type { Change } from "../../protocol/change"
import { commandLine } from "../../protocol/checks"
import type { Status, Trace } from "../../protocol/status"
import { look } from "../change/look"
import { modeOf } from "../gate/gate"
import { applyToChanges, lastChangeOf } from "../journal/changes"
import { isRunning } from "../journal/running"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import { readSessionLog } from "../store/session-logs"
import { traceOf } from "../trace/trace"
import { timeoutInForce } from "../verify/for-agents"
import { recoverAbandoned } from "../verify/record"
import { isCutOff, settleCutOffWrite } from "../write/settle"

const LEDGER_LINES_CHECKED = 20

/** Looking writes nothing, except the end of a check or a write that was cut off. */
export async function recordCutOffChecks(workspace: Workspace) {
  const { checks, review } = await workspace.journal.read()
  if (checks.every(isRunning) && !(review.writing && isCutOff(workspace, review.writing))) return
  // Where that cannot be written, a look still comes to the same state.
  await workspace.journal
    .transact(async (draft) => {
      await settleCutOffWrite(workspace, draft)
      await recoverAbandoned(workspace, draft)
    })
    .catch(() => {})
}

/** The look at the disk goes into `preview`, for a caller that needs it too. */
export async function statusOf(workspace: Workspace, preview?: WorkspaceDraft): Promise<Status> {
  const idle: Status = {
    root: workspace.root,
    state: "idle",
    mode: "build",
    changes: [],
    currentTrees: [],
    running: null,
    grades: null,
    refusal: null,
    configError: null,
    timedOutAfterMs: null,
    notices: [],
    skipped: [],
  }
  if (!(await workspace.isUsed())) return idle
  await recordCutOffChecks(workspace)
  const draft = preview ?? (await workspace.journal.preview())
  const { present, skipped } = await look(workspace, draft)
  const { state } = draft
  const changes = state.changes.toReversed().map((change) => traceOf(state, change, present))
  const { running } = present
  return {
    ...idle,
    state: changes[0]?.state ?? "idle",
    mode: modeOf(state, state.turns.at(-1)?.session ?? state.agentModes.at(-1)?.session),
    changes,
    currentTrees: [...present.trees],
    running: running && {
      id: running.id,
      command: commandLine({ command: running.command ?? "check", args: running.args }),
      startedAt: running.at,
      progress: running.progress,
    },
    grades: present.grades.newest,
    refusal: state.refusal,
    configError: present.configError,
    timedOutAfterMs: timeoutInForce(state),
    notices: [...(state.review.unfinished ? [state.review.unfinished] : []), ...(await noticesOf(workspace))],
    skipped,
  }
}

async function noticesOf({ imported, journal, ledger, paths }: Workspace) {
  const recent = await ledger.page({ limit: LEDGER_LINES_CHECKED })
  const lines = (integrity: string) => recent.filter((line) => line.integrity === integrity).length
  return [
    lines("altered") > 0 && `The ledger has ${count(lines("altered"), "added or altered line")}, which is no evidence.`,
    lines("damaged") > 0 && `The ledger has ${count(lines("damaged"), "damaged line")}, which was skipped.`,
    journal.damagedLines > 0 && `${count(journal.damagedLines, "damaged line")} in ${paths.journal} had to be skipped.`,
    ...(await imported.notices()),
  ].filter((notice) => typeof notice === "string")
}

/** The session's newest change. One that the journal has let go is read back from the session's log. */
export async function traceOfSession(workspace: Workspace, session: string): Promise<Trace | null> {
  if (!(await workspace.isUsed())) return null
  await recordCutOffChecks(workspace)
  const draft = await workspace.journal.preview()
  const { present } = await look(workspace, draft)
  const change = lastChangeOf(draft.state, session) ?? (await archivedChange(workspace, session))
  return change ? traceOf(draft.state, change, present) : null
}

async function archivedChange({ paths, sealer }: Workspace, session: string) {
  const events = await readSessionLog(paths, await sealer({ create: false }), session)
  return events.reduce<Change[]>(applyToChanges, []).at(-1)
}
