import { resolve } from "node:path"
import { Command, Option } from "commander"
import {
  agentSource,
  damagedMemory,
  entryInFull,
  forget,
  importMemory,
  listMemory,
  recall,
  remember,
  searchMemory,
} from "../engine/packs"
import type { Workspace } from "../engine/project"
import { type Memory, MemoryKind } from "../protocol/memory"
import { readStandardInput } from "./input"
import { wholeNumber } from "./numbers"
import { type JsonOption, report, warn, YES } from "./output"
import { openEngine } from "./root"

export const memory = new Command("memory").description("keep the project's decisions, conventions and lessons")

const kindOption = (description: string) => new Option("--kind <kind>", description).choices(MemoryKind.options)
const agentSession = () => process.env.PARALLAX_SESSION_ID

function sourceOf(more?: string) {
  const session = agentSession()
  return [session ? agentSource(session) : "user", more].filter(Boolean).join(", ")
}

async function show(workspace: Workspace, options: JsonOption, found: Memory[], otherwise: string) {
  for (const { message } of await damagedMemory(workspace)) warn(message)
  report(options, YES, { json: found, text: found.map(entryInFull).join("\n\n") || otherwise })
}

memory
  .command("add")
  .description("store an entry")
  .argument("<text...>", "what to remember, or - to read it from standard input")
  .addOption(kindOption("what it is (default: note)"))
  .option("--file <path>", "a file that it speaks of, if the text does not name it; may be repeated", collect)
  .option("--source <text>", "where it comes from, such as a pull request")
  .action(async (words: string[], options: JsonOption & { kind?: MemoryKind; file?: string[]; source?: string }) => {
    const { workspace } = await openEngine()
    const { entry, isNew } = await remember(workspace, {
      text: words.join(" ") === "-" ? await readStandardInput() : words.join(" "),
      kind: options.kind,
      source: sourceOf(options.source),
      files: options.file?.map((file) => resolve(file)),
    })
    report(options, YES, { json: entry, text: `${isNew ? "Stored" : "Already stored"} as ${entry.id}` })
  })

function collect(value: string, earlier: string[] = []) {
  return [...earlier, value]
}

memory
  .command("import")
  .description("store each entry of a JSON array on standard input, such as Pantheon's or another project's")
  .option("--source <text>", "where they come from")
  .action(async (options: JsonOption & { source?: string }) => {
    const { workspace } = await openEngine()
    const json = await importMemory(workspace, await readStandardInput(), sourceOf(options.source ?? "imported"))
    report(options, YES, { json, text: `Imported ${json.imported}. Already stored: ${json.known}.` })
  })

memory
  .command("search")
  .description("find entries, best first")
  .argument("<query...>")
  .option("--limit <n>", "how many at most", wholeNumber(), 10)
  .action(async (words: string[], options: JsonOption & { limit: number }) => {
    const { workspace } = await openEngine()
    const found = await searchMemory(workspace, words.join(" "), options.limit)
    await show(workspace, options, found, "No entry matches.")
  })

memory
  .command("list")
  .description("show the entries, newest first")
  .addOption(kindOption("only this kind"))
  .option("--limit <n>", "how many at most", wholeNumber())
  .action(async (options: JsonOption & { kind?: MemoryKind; limit?: number }) => {
    const { workspace } = await openEngine()
    const found = await listMemory(workspace, options)
    await show(workspace, options, found.entries, "No entries. Store one with: parallax memory add TEXT")
  })

memory
  .command("recall")
  .description("show one entry")
  .argument("<id>")
  .action(async (id: string, options: JsonOption) => {
    const entry = await recall((await openEngine()).workspace, id)
    report(options, YES, { json: entry, text: entryInFull(entry) })
  })

memory
  .command("forget")
  .description("delete an entry")
  .argument("<id>")
  .action(async (asked: string, options: JsonOption) => {
    const id = await forget((await openEngine()).workspace, asked, agentSession() ? "agent" : "person")
    report(options, YES, { json: { id, forgotten: true }, text: `Forgot ${id}` })
  })
