import { join } from "node:path"
import { EventLog } from "../../base/log/event-log"
import type { Workspace } from "../../core/journal/workspace"
import { type Goal, GoalEvent, GoalLog } from "../../protocol/goal"

const GOALS_KEPT = 200
const COMPACT_AFTER_BYTES = 256 * 1024

export const isOpen = ({ status }: Goal) => status !== "done" && status !== "dropped"

export const openGoalOf = (goals: Goal[], session: string | null) =>
  goals.findLast((goal) => goal.session === session && isOpen(goal))

/** The goals of one workspace. */
export class GoalStore {
  private readonly log: EventLog<GoalLog, GoalEvent>

  constructor(readonly workspace: Workspace) {
    this.log = new EventLog({
      file: join(workspace.paths.own, "goals.jsonl"),
      sealer: workspace.sealer,
      state: GoalLog,
      event: GoalEvent,
      apply: ({ goals }, { goal }) => ({
        goals: [...goals.filter(({ id }) => id !== goal.id), goal].slice(-GOALS_KEPT),
      }),
      compactAfterBytes: COMPACT_AFTER_BYTES,
    })
  }

  async all() {
    return (await this.log.read()).goals
  }

  /** Stores the goal that `decide` gives, if it gives one. */
  save<Saved extends Goal | undefined>(decide: (goals: Goal[]) => Saved): Promise<Saved> {
    return this.log.transact((draft) => {
      const goal = decide(draft.state.goals)
      if (goal) draft.append({ type: "saved", goal })
      return goal
    })
  }
}
