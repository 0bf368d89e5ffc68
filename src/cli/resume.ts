import { Command } from "commander"
import { report, requirePerson, YES } from "./output"
import { openEngine } from "./root"

export const resume = new Command("resume")
  .description("let the agent edit again after three failing checks in a row")
  .action(async () => {
    requirePerson("resume edits")
    await (await openEngine()).resumeEdits()
    report({}, YES, { json: {}, text: "The agent may edit again." })
  })
