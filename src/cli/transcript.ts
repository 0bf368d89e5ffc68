import { resolve } from "node:path"
import { Command } from "commander"
import { rebuildHtml } from "../engine/debates"
import { type JsonOption, report, YES } from "./output"

export const transcript = new Command("transcript")
  .description("rebuild a debate's HTML transcript from its Markdown")
  .argument("<file>", "the transcript, such as docs/debates/2026-01-31-cache-keys.md")
  .action(async (file: string, options: JsonOption) => {
    const markdown = resolve(file)
    const html = await rebuildHtml(markdown)
    report(options, YES, { json: { markdown, html }, text: `Wrote ${html}` })
  })
