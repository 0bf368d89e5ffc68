import { randomUUID } from "node:crypto"
import { ParallaxError } from "../../base/errors"
import { digest } from "../../base/hash"
import { count, shortId } from "../../base/words"
import type { Workspace } from "../../core/journal/workspace"
import { statusOf, traceOfSession } from "../../core/turns/status"
import { Goal } from "../../protocol/goal"
import { NO_SPEND } from "../../protocol/horizon"
import { text } from "../../protocol/tools"
import { markOf } from "../../protocol/status"
import { describeSpend } from "../horizon/budget"
import { GoalStore, isOpen, openGoalOf } from "./store"

export interface GoalUpdate {
  objective?: string
  status?: Goal["status"]
  /** Only a person sets this. True also lifts a pause, and grants the limits again. */
  continues?: boolean
}

const AFRESH = { sent: 0, sinceProgress: 0, reached: [], spent: NO_SPEND, pause: null }

function objectiveOf(given: string) {
  const { data, error } = text.safeParse(given)
  if (data !== undefined) return data
  throw new ParallaxError(`The objective ${error?.issues[0]?.message}. Say what should be true.`, "INVALID_INPUT")
}

/** One unfinished goal for each session. */
export class Goals {
  readonly store: GoalStore

  constructor(private readonly workspace: Workspace) {
    this.store = new GoalStore(workspace)
  }

  /** Newest first. */
  async list() {
    return (await this.store.all()).toReversed()
  }

  /** The session's goal, or without a session, the newest. An unfinished one comes before any other. */
  async get(session?: string | null) {
    const goals = (await this.list()).filter((goal) => session === undefined || goal.session === session)
    const goal = goals.find(isOpen) ?? goals[0]
    if (goal) return goal
    throw new ParallaxError(`This ${session === undefined ? "workspace" : "session"} has no goal. Create one first.`)
  }

  /** The same `request` gives the same goal. */
  create(
    session: string | null,
    given: string,
    { continues = false, request }: { continues?: boolean; request?: string } = {},
  ) {
    const [id, objective, now] = [
      digest([session, request ?? randomUUID()], 8),
      objectiveOf(given),
      new Date().toISOString(),
    ]
    return this.store.save((goals): Goal => {
      const open = openGoalOf(goals, session)
      if (open?.id === id) return open
      if (open)
        throw new ParallaxError(`There is an unfinished goal already: ${open.objective}\nUpdate that one.`, "CONFLICT")
      const continuation = continues ? AFRESH : null
      return { id, session, objective, status: "pending", createdAt: now, updatedAt: now, receipt: null, continuation }
    })
  }

  async update(id: string, { objective, status, continues }: GoalUpdate, by: "agent" | "person") {
    if (objective === undefined && !status && continues === undefined)
      throw new ParallaxError("Give a status or an objective.", "INVALID_INPUT")
    const known = (await this.store.all()).find((goal) => goal.id === id)
    const pass = known && status === "done" ? await this.passOf(known, by) : null
    return this.store.save((goals): Goal => {
      const goal = goals.find((one) => one.id === id)
      if (!goal || (!isOpen(goal) && (goal.status !== status || objective !== undefined)))
        throw new ParallaxError(`That goal is ${goal?.status ?? "gone"}. Create a new one.`)
      return {
        ...goal,
        objective: objective === undefined ? goal.objective : objectiveOf(objective),
        status: status ?? (continues && goal.status === "blocked" ? "in_progress" : goal.status),
        updatedAt: new Date().toISOString(),
        receipt: pass?.receipt ?? null,
        caveat: Goal.shape.caveat.safeParse(pass?.caveat).data,
        continuation: continues === undefined ? goal.continuation : continues ? AFRESH : null,
      }
    })
  }

  /** Gives a person's goal that has no session yet to this one, unless it has a goal. */
  async adopt(session: string) {
    if (!openGoalOf(await this.store.all(), null)) return undefined
    return this.store.save((goals) => {
      const loose = openGoalOf(goals, session) ? undefined : openGoalOf(goals, null)
      return loose && { ...loose, session }
    })
  }

  /** An agent needs its own session's change verified, and a person the workspace's. */
  private async passOf(goal: Goal, by: "agent" | "person") {
    const session = by === "agent" ? goal.session : null
    const trace = session ? await traceOfSession(this.workspace, session) : (await statusOf(this.workspace)).changes[0]
    if (trace?.state !== "verified" || !trace.receipt)
      throw new ParallaxError(
        `done needs the state verified, and it is ${trace?.state ?? "idle"}. ${session ? "Mend that and call parallax_verify" : "Get a passing check"} first.`,
      )
    if (trace.receipt.at >= goal.createdAt) return { receipt: trace.receipt.id, caveat: trace.caveat }
    throw new ParallaxError(
      `The last pass is from before this goal was made. Do the work, then ${session ? "call parallax_verify" : "run the check"}.`,
    )
  }
}

export function describeGoal(goal: Goal) {
  const { status, objective, receipt, caveat, continuation } = goal
  const going = continuation && `${count(continuation.sent, "continuation")}, ${describeSpend(continuation.spent)}`
  const how = continuation?.pause ? `paused. ${continuation.pause.reason}` : continuation ? `on (${going}).` : "off."
  return [
    `Goal, ${status.replace("_", " ")}: ${objective}`,
    receipt && `${markOf({ state: "verified", caveat })}${caveat ? "," : ""} by receipt ${shortId(receipt)}.`,
    isOpen(goal) && `Continuation is ${how}`,
  ]
    .filter(Boolean)
    .join("\n")
}
