import { Command, Option } from "commander"
import { compact } from "es-toolkit"
import { ParallaxError } from "../base/errors"
import { branchReport, describeOldTrace, renderTrace } from "../engine/verdicts"
import type { OldTrace } from "../protocol/imported"
import { interrupted, type JsonOption, report, YES } from "./output"
import { openEngine } from "./root"

const OLD_TRACES_LISTED = 20
const NO_DIFFERENCE = "### Parallax: No change\n\nNo file differs from the base.\n"
const NO_CHANGE = {
  format: 1,
  state: "idle",
  decision: null,
  files: [],
  findings: [],
  proof: null,
  grades: null,
  score: null,
}

export const trace = new Command("trace")
  .description("show the newest change, judged against the files as they are now")
  .option("--session <id>", "the newest change of this OpenCode session")
  .addOption(new Option("--pr", "print Markdown for a pull-request comment").conflicts("json"))
  .addOption(
    new Option(
      "--base <rev>",
      "with --pr: check and report on all that differs from where the branch left this one",
    ).conflicts(["json", "session"]),
  )
  .action(async (options: JsonOption & { session?: string; pr?: boolean; base?: string }) => {
    const engine = await openEngine()
    if (options.base !== undefined) {
      const judged = await engine.attestations.branch({ base: options.base, env: process.env, signal: interrupted() })
      return report(options, YES, { json: {}, text: judged ? branchReport(judged) : NO_DIFFERENCE })
    }
    const { changes, mode, notices, configError } = await engine.status()
    const show = (json: object, text: string) =>
      report(options, YES, { json: { ...json, mode, notices, configError }, text })
    const { session, pr } = options
    const change = session === undefined ? changes[0] : await engine.trace(session)
    const warnings = pr ? [] : compact([...notices, configError])
    if (change) return show(change, [renderTrace(change, pr ? "pr" : "text"), ...warnings].join("\n"))

    if (session === undefined) {
      const history = await engine.oldTraces(OLD_TRACES_LISTED)
      const lines = [`Idle. No change is recorded in ${engine.root}.`, ...(pr ? [] : listOf(history)), ...warnings]
      return show({ ...NO_CHANGE, history }, lines.join("\n"))
    }
    const old = await engine.oldTrace(session)
    if (!old) {
      throw new ParallaxError(
        [`Session ${session} made no change in ${engine.root}. Leave out --session for the newest.`, ...notices].join(
          "\n",
        ),
        "INVALID_INPUT",
      )
    }
    // Indented, a model's words stay plain text in Markdown.
    const text = describeOldTrace(old).replace(/^/gm, pr ? "    " : "")
    show({ ...NO_CHANGE, session, files: old.files, history: [old] }, text)
  })

function listOf(history: OldTrace[]) {
  if (history.length === 0) return []
  return [
    "History from parallax-opencode, which is no evidence. --session shows one:",
    ...history.map(({ at, version, session }) => `  ${at}  ${version.padEnd(5)}  ${session.replace(/\s/g, " ")}`),
  ]
}
