import { Command } from "commander"
import { type JsonOption, report, requirePerson, YES } from "./output"
import { openEngine } from "./root"

export const resume = new Command("resume")
  .description("let the agent edit again after three failing checks in a row")
  .action(async (options: JsonOption) => {
    requirePerson("resume edits")
    await (await openEngine()).resumeEdits()
    report(options, YES, { json: { ok: true }, text: "The agent may edit again." })
  })
