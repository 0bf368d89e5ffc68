import { Command } from "commander"
import { paragraphs } from "../base/words"
import type { Engine } from "../engine/engine"
import { describeFinding } from "../engine/verdicts"
import type { ChangedFile, ReviewFile } from "../protocol/review"
import { type JsonOption, report, YES } from "./output"
import { headline, hunkText, within } from "./review-text"
import { openEngine } from "./root"

interface Options extends JsonOption {
  since?: string
  stat?: boolean
}

export const diff = new Command("diff")
  .description("show what agents changed and you have not reviewed")
  .argument("[path...]", "only these files or folders")
  .option("--since <checkpoint>", "everybody's changes since a checkpoint, or since `last-pass`")
  .option("--stat", "one line for each file")
  .action(async (paths: string[], options: Options) => {
    const engine = await openEngine()
    const { review } = engine
    const { since } = options
    const pending = since === undefined ? (await review.look()).review : null
    const all = pending?.files ?? (await review.describe((await review.since(since ?? "")).files))
    const files = await review.withoutSecrets(await within<ChangedFile | ReviewFile>(engine.root, paths, all))
    const sections = []
    for (const file of options.json ? [] : files) sections.push(await sectionOf(engine, file, options))
    const nothing = pending ? "Nothing waits for review." : "Nothing has changed."
    const unfinished = pending?.unfinished ?? null
    const text = paragraphs(sections.join(options.stat ? "\n" : "\n\n") || nothing, unfinished)
    report(options, YES, { json: { format: 1, files, unfinished }, text })
  })

async function sectionOf(engine: Engine, file: ChangedFile | ReviewFile, { stat }: Options) {
  const isPending = "coverage" in file
  const heading = headline(file, isPending ? [...(file.highRisk ? ["high risk"] : []), file.coverage] : [])
  if (stat) return heading
  const findings = isPending ? file.findings.map((finding) => `! ${describeFinding(finding)}`) : []
  const lines = await wholeLines(engine, file)
  return [heading, ...findings, ...file.hunks.map((hunk) => hunkText(hunk, isPending, lines))].join("\n")
}

async function wholeLines(engine: Engine, file: ChangedFile) {
  const { kind, opaque, before, after } = file
  if (opaque || kind === "modified") return []
  if (kind === "renamed") {
    const [edited] = await engine.review.describe([file])
    return edited?.hunks.map((hunk) => hunkText(hunk, false, [])) ?? []
  }
  const entry = after ?? before
  const text = entry ? (await engine.readBlob(entry.blob)).toString() : ""
  const lines = text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []
  return lines.map((line) => (after ? "+" : "-") + line)
}
