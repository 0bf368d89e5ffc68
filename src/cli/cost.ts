import { Command, InvalidArgumentError, Option } from "commander"
import { renderCost, reportCost } from "../engine/packs"
import { requireOpencode } from "../opencode/program/program"
import { readUsage } from "../opencode/program/usage"
import { CostQuery, Grouping } from "../protocol/cost"
import { type JsonOption, report, YES } from "./output"
import { openEngine } from "./root"

function daysOf(text: string) {
  const days = CostQuery.shape.days.safeParse(Number(text)).data
  if (days) return days
  throw new InvalidArgumentError("Give a whole number from 1 to 365.")
}

export const cost = new Command("cost")
  .description("show the tokens and money that OpenCode has recorded")
  .option("--days <n>", "how far to look back; 7 by default", daysOf)
  .addOption(new Option("--by <grouping>", "show only this table").choices(Grouping.options))
  .option("--all", "count every project")
  .option("--opencode <path>", "the OpenCode program, which reads its own records")
  .action(async (options: JsonOption & CostQuery & { opencode?: string }) => {
    const { workspace } = await openEngine()
    const { path } = await requireOpencode({ program: options.opencode, cwd: process.cwd() })
    const found = await reportCost(workspace, options, (since) => readUsage(path, process.env, since))
    report(options, YES, { json: found, text: renderCost(found) })
  })
