import * as vscode from "vscode"
import { describeGoal, type GoalUpdate, isOpen } from "../../engine/runs"
import type { Goal } from "../../protocol/goal"
import { packsOn } from "../../protocol/packs"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { notify } from "../notify"
import { inert } from "../text"

const title = "Session Goals"

const askObjective = (value?: string) =>
  vscode.window.showInputBox({ title, value, prompt: "What should be true when it is met?", ignoreFocusOut: true })

/** Lists the goals, and creates or updates one. */
export async function manageGoals(call: ProjectCall) {
  const { goals } = call.project.engine
  const items = (await goals.list()).map((goal) => {
    const [, ...rest] = describeGoal({ ...goal, objective: "" }).split("\n")
    return {
      label: inert(goal.objective, 120),
      description: goal.status.replace("_", " "),
      detail: inert(rest.join(" ")),
      goal,
    }
  })
  const create = { label: "$(add) New Goal…", goal: null }
  const picked = items.length > 0 ? await vscode.window.showQuickPick([create, ...items], { title }) : create
  if (picked?.goal) return isOpen(picked.goal) ? change(call, picked.goal) : notify.info(describeGoal(picked.goal))
  const objective = picked && (await askObjective())
  if (!objective?.trim()) return
  await goals.create(null, objective)
  await tell(call, "The goal is set. The next session that you write in takes it.")
}

async function change(call: ProjectCall, goal: Goal) {
  const { continuation } = goal
  const isGoing = continuation && !continuation.pause && goal.status !== "blocked"
  const choices: { label: string; description?: string; update?: GoalUpdate }[] = [
    isGoing
      ? { label: "Stop Continuing", update: { continues: false } }
      : {
          label: "Continue Until Done",
          description: "From the end of its session's next turn",
          update: { continues: true },
        },
    { label: "Mark Done", description: "Needs the state Verified", update: { status: "done" } },
    { label: "Change Objective…" },
    { label: "Drop", update: { status: "dropped" } },
  ]
  const choice = await vscode.window.showQuickPick(choices, { title, placeHolder: inert(goal.objective, 120) })
  const objective = choice && !choice.update ? await askObjective(goal.objective) : undefined
  const update = choice?.update ?? (objective === undefined ? undefined : { objective })
  if (update) await tell(call, describeGoal(await call.project.engine.goals.update(goal.id, update, "person")))
}

async function tell({ project }: ProjectCall, message: string) {
  if (packsOn((await project.engine.config()).packs).includes("goals")) return notify.info(message)
  notify.info(`${message} Agents see goals only once the goals pack is on.`, {
    "Open Config": () => run("parallax.openConfig", { project: project.key }),
  })
}
