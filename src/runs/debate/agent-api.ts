import type { Cancellable } from "../../base/cancellable"
import { SYNTHESISER } from "../../protocol/debate-view"
import type { AgentApi } from "../../protocol/requests"
import { charge, claim, nextStep, recordCall, release, runCheck } from "./conduct"
import type { Debates } from "./debates"
import { bindImplementer } from "./frozen-plans"
import { readable } from "./reply-text"
import { startDebate } from "./start"

/** A call's cost goes into the log at every step, so the view has it already. */
const NO_SPEND = { tokens: 0, cost: 0, unpricedTokens: 0 }

export const debateApi = ({ store, liveTurns }: Debates, cancellable: Cancellable) =>
  ({
    startDebate: async (params) => ({ id: await startDebate(store, params) }),
    claimDebate: (params) => claim(store, params).then(() => null),
    async releaseDebate(params) {
      liveTurns.clear(params.id)
      await release(store, params)
      return null
    },
    nextDebateStep: (params) => nextStep(store, params),
    async seatDebater({ id, member, session }) {
      await store.transact(id, (draft) => draft.append({ type: "seated", member, session }))
      return null
    },
    chargeDebate: async (params) => ({ overCap: await charge(store, params) }),
    showDebateText({ id, member, round, text, refusal, deadline }) {
      liveTurns.show({
        debate: id,
        member,
        round,
        text: member === SYNTHESISER ? text : readable(text),
        spend: NO_SPEND,
        refusal,
        deadline,
      })
      return Promise.resolve(null)
    },
    async recordDebateCall(params) {
      await recordCall(store, params).finally(() => liveTurns.clear(params.id, params.member))
      return null
    },
    checkForDebate: async (params, signal) => ({
      needsApproval: await cancellable(signal, (either) => runCheck(store, params, either)),
    }),
    bindImplementer: async ({ session, prompt }) => ({ plan: await bindImplementer(store, session, prompt) }),
  }) satisfies Partial<AgentApi>
