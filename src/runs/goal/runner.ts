import { NO_SPEND } from "../../protocol/horizon"
import type { AgentEvent, Failure } from "../agent-host"
import { Driver, type Run, type RunContext } from "../driver"
import { CANCELLED, pauseFor, tellError } from "../failures"
import type { Job } from "../job"
import { beyond } from "../spend"
import { chargeGoal, continueGoal, goalPrompt, isContinuing, pauseGoal } from "./continuation"
import { type GoalStore, openGoalOf } from "./store"

/** Sends the `parallax` agent back to its goal whenever a turn of it ends. */
export class GoalRunner {
  /** By session. Work on one goal runs in the order of the events. */
  private readonly queues = new Map<string, Promise<unknown>>()
  private readonly drivers = new Map<string, Driver>()

  constructor(
    private readonly context: RunContext,
    private readonly store: GoalStore,
  ) {}

  onEvent(event: AgentEvent) {
    const { session } = event
    const driver = this.drivers.get(session)
    if (event.type === "cancelled-between-turns") {
      if (driver) driver.pause(pauseFor(CANCELLED))
      else this.enqueue(session, CANCELLED)
    }
    if (event.type !== "turn-ended" || driver?.hasJobs) return
    const mayGoOn = event.agent === "parallax" && !this.context.host.isSingleRun
    if (event.failure || mayGoOn) this.enqueue(session, event.failure)
  }

  settled() {
    return Promise.all(this.queues.values())
  }

  private enqueue(session: string, failure: Failure | null) {
    const { host, closing } = this.context
    if (closing.aborted) return
    const done = Promise.resolve(this.queues.get(session))
      .then(() => this.follow(session, failure))
      .catch((error: unknown) => tellError(host, error))
    this.queues.set(session, done)
  }

  private async follow(session: string, failure: Failure | null) {
    if (!(await isContinuing(this.store, session))) return
    if (failure) {
      await pauseGoal(this.store, session, pauseFor(failure))
    } else {
      const driver = new Driver(this.context, this.runOf(session))
      this.drivers.set(session, driver)
      await driver.toEnd().finally(() => this.drivers.delete(session))
    }
    const pause = openGoalOf(await this.store.all(), session)?.continuation?.pause
    if (pause) this.context.host.tell(`The goal is paused. ${pause.reason} /goal --continue goes on.`, "warning")
  }

  private runOf(session: string): Run {
    const { store, context } = this
    const { host } = context
    return {
      next: async () => {
        // The user's own turn comes first, and its end brings the goal up again.
        const goal = host.isInTurn(session) ? undefined : await continueGoal(store, session)
        if (!goal || goal.continuation.pause || host.isInTurn(session)) return { type: "end", text: "" }
        const title = `Go on with the goal (${goal.continuation.sent})`
        return { type: "jobs", jobs: [this.jobFor(session, title, goalPrompt(goal))] }
      },
      // A goal that the agent has just finished is no longer open, and the agent may end its turn.
      isStopped: async () => openGoalOf(await store.all(), session)?.continuation === null,
      pause: (pause) => pauseGoal(store, session, pause),
    }
  }

  private jobFor(session: string, title: string, text: string): Job {
    const { host } = this.context
    let charged = NO_SPEND
    const charge: Job["charge"] = async (total) => {
      const added = beyond(total, charged)
      charged = total
      return Boolean((await chargeGoal(this.store, session, added))?.continuation.pause)
    }
    return {
      name: "The agent",
      session,
      message: { agent: "parallax", title, text },
      startTurn: (_session, message) => host.startTurn(session, message),
      charge,
      end: ({ total }) => charge(total),
    }
  }
}
