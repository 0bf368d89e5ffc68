import { CostQuery } from "../../../protocol/cost"
import { type Pack, packTool } from "../pack"
import { renderCost } from "./render"
import { reportCost } from "./report"

const MAX_ROWS = 20

const cost = packTool({
  description: "Show the tokens and money that OpenCode has recorded for this project.",
  args: CostQuery,
  run: async ({ by = "agent", ...query }, { workspace, usage }) =>
    renderCost(await reportCost(workspace, { ...query, by }, usage), MAX_ROWS),
})

export default { tools: { parallax_cost: cost } } satisfies Pack
