import type { AgentApi } from "../protocol/requests"
import { endCall, startCall } from "./change/calls"
import { close } from "./change/close"
import { preflight } from "./change/preflight"
import { brief, endTurn, setMode, startTurn, verdictOfTurn } from "./change/turns"
import { debateApi } from "./debate/agent-api"
import type { Debates } from "./debate/debates"
import { ParallaxError } from "./errors"
import { taskApi } from "./flow/agent-api"
import { holdOn } from "./flow/conduct"
import { TaskStore } from "./flow/store"
import { horizonApi } from "./horizon/agent-api"
import type { PlanStore } from "./horizon/store"
import { confirmEdit } from "./review/proposals"
import { tidyStorage } from "./review/storage"
import { waitForUnsaved } from "./review/unsaved"
import { renderTrace } from "./trace/render"
import { traceOfSession } from "./trace/status"
import { autoVerify, verifyForAgent } from "./verify/for-agents"
import type { Workspace } from "./workspace"

export type Cancellable = <T>(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>) => Promise<T>

/** What agents can ask. Other agents than ours leave no trace in a folder where Parallax was never used. */
export function agentApi(workspace: Workspace, debates: Debates, plans: PlanStore, cancellable: Cancellable): AgentApi {
  const isWatched = async (gated = false) => gated || (await workspace.isUsed())
  const tasks = new TaskStore(workspace)
  return {
    startTurn: async (actor) => ({ note: (await isWatched(actor.gated)) ? await startTurn(workspace, actor) : null }),
    async stopTurn(stop) {
      if (await isWatched())
        await workspace.journal.transact((draft) => draft.append({ type: "turn-stopped", ...stop }))
      return null
    },
    async endTurn({ session }) {
      if (!(await isWatched())) return null
      const verdict = await endTurn(workspace, session)
      await tidyStorage(workspace)
      return verdict
    },
    async startCall(params, signal) {
      if (!(await isWatched(params.gated))) return null
      const hold = params.gated && params.paths && (await holdOn(tasks, params.session))
      if (hold) throw new ParallaxError(hold)
      const waited = await cancellable(signal, (either) => waitForUnsaved(workspace, params, either))
      if (!waited?.refused) await startCall(workspace, params)
      return waited
    },
    confirmEdit: (params, signal) => cancellable(signal, (either) => confirmEdit(workspace, params, either)),
    endCall: async ({ call }) => ({ note: (await isWatched()) ? await endCall(workspace, call) : null }),
    preflight: async (params) => ({ text: await preflight(workspace, params) }),
    verify: (params, signal) => cancellable(signal, (either) => verifyForAgent(workspace, params, either)),
    autoVerify: (params, signal) => cancellable(signal, (either) => autoVerify(workspace, params, either)),
    async approveCommands({ commands }) {
      await workspace.journal.transact((draft) => draft.append({ type: "commands-approved", commands }))
      return null
    },
    close: async (params) => ({ text: await close(workspace, params) }),
    async trace({ session, args }) {
      const trace = await traceOfSession(workspace, session)
      return { text: trace ? renderTrace(trace, args.format ?? "text") : "Idle. This session has made no change." }
    },
    setMode: async (params) => ({ text: await setMode(workspace, params) }),
    brief: ({ session }) => brief(workspace, session),
    verdict: ({ session }) => verdictOfTurn(workspace, session),
    ...debateApi(debates, cancellable),
    ...horizonApi(plans, cancellable),
    ...taskApi(tasks, debates.store, cancellable),
  }
}
