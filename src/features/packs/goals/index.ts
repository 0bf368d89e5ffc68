import * as z from "zod"
import { GoalProgress } from "../../../protocol/goal"
import { optional } from "../../../protocol/tools"
import { describeGoal, Goals } from "../../../runs/goal/goals"
import { type Pack, packTool } from "../pack"

const tool = packTool({
  description: "This session's one goal. done needs the state verified.",
  args: z.object({
    action: z.enum(["create", "get", "update"]),
    objective: optional(z.string()),
    status: optional(GoalProgress),
  }),
  async run({ action, objective, status }, { workspace, session, request }) {
    const goals = new Goals(workspace)
    if (action === "create") return describeGoal(await goals.create(session, objective ?? "", { request }))
    const goal = await goals.get(session)
    return describeGoal(action === "get" ? goal : await goals.update(goal.id, { objective, status }, "agent"))
  },
})

export default { tools: { parallax_goal: tool } } satisfies Pack
