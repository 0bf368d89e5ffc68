import { Command } from "commander"
import { describeStorage } from "../engine/project"
import { type JsonOption, report, requirePerson, YES } from "./output"
import { confirm } from "./review-text"
import { openEngine } from "./root"

export const storage = new Command("storage")
  .description("show the size of the snapshot store")
  .option("--clear", "drop checkpoints and the undo history; what a pending review needs stays")
  .option("-y, --yes", "do not ask")
  .action(async (options: JsonOption & { clear?: boolean; yes?: boolean }) => {
    const engine = await openEngine()
    if (options.clear) {
      requirePerson("clear the snapshot store")
      const preview = describeStorage(await engine.storage())
      if (!(await confirm(options, preview, "Drop all checkpoints and the undo history?"))) return
      await engine.clearStorage()
    }
    const found = await engine.storage()
    report(options, YES, { json: found, text: describeStorage(found) })
  })
