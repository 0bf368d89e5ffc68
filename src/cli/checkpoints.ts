import { Command } from "commander"
import { ParallaxError } from "../base/errors"
import { count, shortId } from "../base/words"
import type { FileEdit } from "../protocol/content"
import { type JsonOption, report, requirePerson, YES } from "./output"
import { confirm, leftAloneText, reportWritten, watched } from "./review-text"
import { openEngine } from "./root"

export const checkpoints = new Command("checkpoints")
  .description("list the checkpoints, newest first: one at each turn's start and each receipt")
  .action(async (options: JsonOption) => {
    const { status, review } = await (await openEngine()).review.look()
    const all = review.checkpoints.map((one) => ({ ...one, current: status.currentTrees.includes(one.tree) }))
    const rows = all.map(
      ({ id, at, kind, label, current }) =>
        `${shortId(id)}  ${new Date(at).toLocaleString()}  ${kind === "turn" ? "Before: " : ""}${label}${current ? " (as now)" : ""}`,
    )
    report(options, YES, {
      json: { format: 1, checkpoints: all },
      text: rows.join("\n") || "There is no checkpoint yet.",
    })
  })

function verbOf({ before, after }: FileEdit) {
  if (!after) return "remove"
  return before ? "rewrite" : "create"
}

export const restore = new Command("restore")
  .description("put the files back as they were at a checkpoint, your own edits too; `parallax redo` takes it back")
  .argument("<checkpoint>", "the beginning of an id from `parallax checkpoints`, or `last-pass`")
  .option("-y, --yes", "do not ask")
  .action(async (name: string, options: JsonOption & { yes?: boolean }) => {
    requirePerson("restore a checkpoint")
    const { review } = await openEngine()
    const plan = await review.planRestore(name)
    if (plan.files.length === 0)
      throw new ParallaxError(["There is nothing to restore from that checkpoint.", ...leftAloneText(plan)].join("\n"))
    const rows = plan.files.map((file) => `  ${verbOf(file).padEnd(7)} ${file.path}`)
    const preview = [...rows, ...leftAloneText(plan)].join("\n")
    if (!(await confirm(options, preview, `Restore ${count(plan.files.length, "file")}?`))) return
    const written = await watched("Restoring", (watching) => review.restore(plan, watching))
    reportWritten(options, "Restored", written, { expected: plan.leftAlone.length })
  })
