import { Command, Option } from "commander"
import { ParallaxError } from "../engine/errors"
import { renderTrace } from "../engine/trace/render"
import { JSON_OPTION, type JsonOption, report, YES } from "./output"
import { openEngine } from "./root"

const NO_CHANGE = { format: 1, state: "idle", decision: null, files: [], findings: [], proof: null, score: null }

export const trace = new Command("trace")
  .description("show the newest change, judged against the files as they are now")
  .option("--session <id>", "the newest change of this OpenCode session")
  .option(...JSON_OPTION)
  .addOption(new Option("--pr", "print Markdown for a pull-request comment").conflicts("json"))
  .action(async (options: JsonOption & { session?: string; pr?: boolean }) => {
    const engine = await openEngine()
    const { changes, mode, notices, configError } = await engine.status()
    const change = options.session === undefined ? changes[0] : await engine.trace(options.session)
    if (!change && options.session !== undefined) {
      throw new ParallaxError(
        `Session ${options.session} made no change in ${engine.root}. Leave out --session for the newest.`,
      )
    }
    const text = change
      ? renderTrace(change, options.pr ? "pr" : "text")
      : `Idle. No change is recorded in ${engine.root}.`
    const warnings = options.pr ? [] : [...notices, ...(configError ? [configError] : [])]
    report(options, YES, {
      json: { ...(change ?? NO_CHANGE), mode, notices, configError },
      text: [text, ...warnings].join("\n"),
    })
  })
