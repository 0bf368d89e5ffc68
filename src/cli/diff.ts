import { Command } from "commander"
import { compact } from "es-toolkit"
import { paragraphs } from "../base/words"
import { describeTesting } from "../engine/edits"
import type { Engine } from "../engine/engine"
import { describeFinding, describeLine } from "../engine/verdicts"
import type { ChangedFile, Hunk, ReviewFile, ReviewHunk } from "../protocol/review"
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
  const heading = headline(file, isPending ? notesOn(file) : [])
  if (stat) return heading
  const findings = isPending ? file.findings.map((finding) => `! ${describeFinding(finding)}`) : []
  const lines = await wholeLines(engine, file)
  const hunks = file.hunks.flatMap((hunk) => [hunkText(hunk, isPending, lines), ...gradesOf(hunk)])
  return [heading, ...findings, ...hunks].join("\n")
}

const notesOn = ({ highRisk, coverage, hunks }: ReviewFile) =>
  compact([highRisk && "high risk", coverage, describeTesting(hunks.flatMap(({ grades }) => grades))])

const gradesOf = (hunk: Hunk | ReviewHunk) =>
  ("grades" in hunk ? hunk.grades : []).map((one) => `# line ${one.line} is ${one.grade}. ${describeLine(one)}`)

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
