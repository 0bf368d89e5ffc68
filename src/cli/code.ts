import { realpath } from "node:fs/promises"
import { Command, Option } from "commander"
import { CodeMap, describeIndex, describeNeighbours, entityLine } from "../engine/packs"
import { CodeType, MAX_DEPTH } from "../protocol/codemap"
import { wholeNumber } from "./numbers"
import { type JsonOption, report, YES } from "./output"
import { openEngine } from "./root"

export const code = new Command("code").description("find definitions, and what depends on them")

const openMap = async () => CodeMap.of((await openEngine()).workspace)

code
  .command("index")
  .description("bring the map up to date, and list the files that it could not read")
  .option("--force", "parse unchanged files too")
  .action(async (options: JsonOption & { force?: boolean }) => {
    const found = await (await openMap()).index(options)
    report(options, YES, { json: found, text: describeIndex(found) })
  })

code
  .command("query")
  .description("find definitions and files by name, best first")
  .argument("<text...>")
  .addOption(new Option("--type <type>", "only this type").choices(CodeType.options))
  .option("--limit <n>", "how many at most", wholeNumber(), 20)
  .action(async (words: string[], options: JsonOption & { type?: CodeType; limit: number }) => {
    const found = await (await openMap()).query(words.join(" "), options)
    report(options, YES, { json: found, text: found.map(entityLine).join("\n") || "Nothing has such a name." })
  })

code
  .command("neighbours")
  .alias("neighbors")
  .description("show what a file or a definition imports, inherits and defines, and what depends on it")
  .argument("<target>", "a path, a name, or an id from query")
  .option("--depth <n>", `how many steps to follow, up to ${MAX_DEPTH}`, wholeNumber(MAX_DEPTH), 1)
  .action(async (target: string, options: JsonOption & { depth: number }) => {
    const found = await (await openMap()).neighbours(target, { depth: options.depth, folder: await realpath(".") })
    report(options, YES, { json: found, text: describeNeighbours(found) })
  })
