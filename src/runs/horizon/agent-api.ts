import type { Cancellable } from "../../base/cancellable"
import type { AgentApi } from "../../protocol/requests"
import { advance } from "./conduct"
import { dueWork } from "./due"
import { charge, claim, endChild, release, seat } from "./runs"
import type { PlanStore } from "./store"
import {
  chargeSupervisor,
  continuePlan,
  greetSupervisor,
  permissionGranted,
  stopSupervisor,
  supervisorMayAsk,
} from "./supervision"
import { featureTool, noteTool, planTool } from "./tools"

const done = () => null

export const horizonApi = (plans: PlanStore, cancellable: Cancellable) =>
  ({
    horizonPlan: async (params) => ({ text: await planTool(plans, params) }),
    horizonFeature: async (params) => ({ text: await featureTool(plans, params) }),
    horizonNote: async (params) => ({ text: await noteTool(plans, params) }),
    claimPlan: (params) => claim(plans, params),
    releasePlan: async (params) => ({ text: await release(plans, params) }),
    duePlanWork: (params) => dueWork(plans, params),
    nextPlanStep: ({ env, rules, ...running }, signal) =>
      cancellable(signal, (either) => advance(plans, running, { env, rules, signal: either })),
    async pollPlan({ id, run }) {
      const { pause, runner, abandonedAt } = await plans.read(id)
      return { stop: pause !== null || abandonedAt !== null || runner?.run !== run }
    },
    seatPlanChild: (params) => seat(plans, params).then(done),
    chargePlanChild: async (params) => ({ stop: await charge(plans, params) }),
    endPlanChild: (params) => endChild(plans, params).then(done),
    chargeSupervisor: async (params) => ({ stop: await chargeSupervisor(plans, params) }),
    stopSupervisor: (params) => stopSupervisor(plans, params).then(done),
    permissionGranted: ({ session }) => permissionGranted(plans, session).then(done),
    supervisorMayAsk: ({ session }) => supervisorMayAsk(plans, session),
    continuePlan: (params) => continuePlan(plans, params),
    greetSupervisor: async (params) => ({ model: await greetSupervisor(plans, params) }),
  }) satisfies Partial<AgentApi>
