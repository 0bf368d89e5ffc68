import type { Cancellable } from "../base/cancellable"
import { ParallaxError } from "../base/errors"
import { preflight } from "../core/change/preflight"
import type { Workspace } from "../core/journal/workspace"
import { confirmEdit } from "../core/review/proposals"
import { renderTrace } from "../core/trace/render"
import { endCall, startCall } from "../core/turns/calls"
import { close } from "../core/turns/close"
import { traceOfSession } from "../core/turns/status"
import { brief, endTurn, setAgentsMode, startTurn, verdictOfTurn } from "../core/turns/turns"
import { waitForUnsaved } from "../core/turns/unsaved"
import { runAhead } from "../core/verify/ahead"
import { autoVerify, verifyForAgent } from "../core/verify/for-agents"
import { adviceInsteadOf } from "../core/verify/own-runs"
import { openPacks, type Packs } from "../features/packs"
import { rememberedSince } from "../features/packs/memory/memory"
import { tidyStorage } from "../features/storage/storage"
import type { AgentApi } from "../protocol/requests"
import { debateApi } from "../runs/debate/agent-api"
import type { Debates } from "../runs/debate/debates"
import { horizonApi } from "../runs/horizon/agent-api"
import { inTurn } from "../runs/horizon/check-turns"
import { inCopy } from "../runs/horizon/copies/environment"
import type { PlanStore } from "../runs/horizon/store"
import { taskApi } from "../runs/task/agent-api"
import { holdOn } from "../runs/task/conduct"
import { TaskStore } from "../runs/task/store"

export { requireWatchable } from "../core/gate/watchable"

/** The link does not carry `openPacks`: a pack's tool puts questions to the OpenCode that called it. */
export type Agents = AgentApi & { openPacks(): Promise<Packs> }

/** What agents can ask. Other agents than ours leave no trace in a folder where Parallax was never used. */
export function agentApi(workspace: Workspace, debates: Debates, plans: PlanStore, cancellable: Cancellable): Agents {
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
    beforeCommand: async ({ session, command }) => ({ note: await adviceInsteadOf(workspace, session, command) }),
    async preflight(params) {
      const text = await preflight(workspace, params)
      runAhead(workspace, await inCopy(workspace, params))
      return { text }
    },
    verify: (params, signal) =>
      cancellable(signal, async (either) => {
        const asked = await inCopy(workspace, params)
        return inTurn(workspace, { ...asked, signal: either }, (request) =>
          verifyForAgent(workspace, { ...asked, request }, either),
        )
      }),
    autoVerify: (params, signal) =>
      cancellable(signal, async (either) => autoVerify(workspace, await inCopy(workspace, params), either)),
    async approveCommands({ commands }) {
      await workspace.journal.transact((draft) => draft.append({ type: "commands-approved", commands }))
      return null
    },
    close: async (params, signal) => ({
      text: await cancellable(signal, (either) => close(workspace, params, either)),
    }),
    async trace({ session, args }) {
      const trace = await traceOfSession(workspace, session)
      return { text: trace ? renderTrace(trace, args.format ?? "text") : "Idle. This session has made no change." }
    },
    setMode: async (params) => ({ text: await setAgentsMode(workspace, params) }),
    brief: ({ session }) => brief(workspace, session),
    verdict: ({ session }) => verdictOfTurn(workspace, session),
    openPacks: () => openPacks(workspace),
    ...debateApi(debates, cancellable),
    ...horizonApi(plans, cancellable),
    ...taskApi(tasks, { debates: debates.store, rememberedSince: rememberedSince.bind(null, workspace) }, cancellable),
  }
}
