import { Command } from "commander"
import { partition } from "es-toolkit"
import { ParallaxError } from "../base/errors"
import { pathsOf } from "../base/lists"
import { count, printable, titled } from "../base/words"
import { namesOfUndone, selectionOf } from "../protocol/review"
import { type JsonOption, requirePerson } from "./output"
import { confirm, headline, reportWritten, watched, within } from "./review-text"
import { openEngine } from "./root"

interface Options extends JsonOption {
  all?: boolean
  hunk?: string
  yes?: boolean
}

const MAY_BE_YOURS =
  "These appeared or changed while an agent's command ran, so they may be yours. `parallax redo` brings back what this takes"

export const undo = new Command("undo")
  .description("undo the newest change's unreviewed agent edits; your own edits stay")
  .argument("[path...]", "every unreviewed agent edit of these files or folders instead")
  .option("--all", "those of earlier changes too")
  .option("--hunk <id>", "one hunk from `parallax diff`; the only way to undo an unattributed edit")
  .option("-y, --yes", "do not ask")
  .action(async (paths: string[], options: Options) => {
    requirePerson("undo edits")
    const { root, review } = await openEngine()
    const scope = options.all || options.hunk !== undefined || paths.length > 0 ? "all" : "newest"
    const listed = await within(root, paths, (await review.look(scope)).review.files)
    const files = listed
      .map((file) => ({
        ...file,
        hunks: file.hunks.filter(({ id }) => options.hunk === undefined || id === options.hunk),
      }))
      .filter(({ hunks }) => hunks.length > 0)
    if (files.length === 0) {
      let what = paths.length > 0 ? "No edit there" : "No agent edit"
      if (options.hunk !== undefined) what = "No such hunk"
      const where = scope === "newest" ? " of the newest change" : ""
      throw new ParallaxError(`${what}${where} waits for review. \`parallax diff\` lists what does.`)
    }
    const [doubtful, certain] = partition(files, ({ mayBeYours }) => Boolean(mayBeYours))
    const rows = certain.map((file) => `  ${options.hunk ? `${file.path} (one hunk)` : headline(file)}`)
    const doubts = titled(MAY_BE_YOURS, pathsOf(doubtful))
    if (options.yes && doubts.length > 0) console.error(printable(doubts.join("\n")))
    const preview = [...rows, ...doubts].join("\n")
    if (!(await confirm(options, preview, `Undo the edits in ${count(files.length, "file")}?`))) return
    const selections = files.map((file) => selectionOf(file))
    const bulk = options.hunk === undefined
    const written = await watched("Undoing", (watching) => review.undo(selections, { ...watching, scope, bulk }))
    reportWritten(options, "Undid edits in", written, { names: namesOfUndone(written, selections) })
  })

export const redo = new Command("redo")
  .description("take back the last undo or restore")
  .argument("[id]", "an earlier one, by the id that it printed")
  .action(async (id: string | undefined, options: JsonOption) => {
    requirePerson("take back an undo")
    const { review } = await openEngine()
    reportWritten(options, "Put back", await watched("Putting back", (watching) => review.redo(id, watching)))
  })
