import { Command, Option } from "commander"
import { ParallaxError } from "../base/errors"
import { renderTrace } from "../core/trace/render"
import { describeOldTrace } from "../core/trace/old-trace"
import { type JsonOption, report, YES } from "./output"
import { openEngine } from "./root"

const OLD_TRACES_LISTED = 20
const NO_CHANGE = { format: 1, state: "idle", decision: null, files: [], findings: [], proof: null, score: null }

export const trace = new Command("trace")
  .description("show the newest change, judged against the files as they are now")
  .option("--session <id>", "the newest change of this OpenCode session")
  .addOption(new Option("--pr", "print Markdown for a pull-request comment").conflicts("json"))
  .action(async (options: JsonOption & { session?: string; pr?: boolean }) => {
    const engine = await openEngine()
    const { changes, mode, notices, configError } = await engine.status()
    const change = options.session === undefined ? changes[0] : await engine.trace(options.session)
    if (!change && options.session !== undefined) {
      const old = await engine.oldTrace(options.session)
      if (old) {
        const json = {
          ...NO_CHANGE,
          session: old.session,
          files: old.files,
          history: [old],
          mode,
          notices,
          configError,
        }
        // Indented, a model's words stay plain text in Markdown.
        return report(options, YES, { json, text: describeOldTrace(old).replace(/^/gm, options.pr ? "    " : "") })
      }
      throw new ParallaxError(
        `Session ${options.session} made no change in ${engine.root}. Leave out --session for the newest.`,
        "INVALID_INPUT",
      )
    }
    const text = change
      ? renderTrace(change, options.pr ? "pr" : "text")
      : `Idle. No change is recorded in ${engine.root}.`
    const history = change ? [] : (await engine.oldTraces()).slice(0, OLD_TRACES_LISTED)
    const earlier = history.map(
      ({ at, version, session }) => `  ${at}  ${version.padEnd(5)}  ${session.replace(/\s/g, " ")}`,
    )
    if (earlier.length > 0)
      earlier.unshift("History from parallax-opencode, which is no evidence. --session shows one:")
    const warnings = options.pr ? [] : [...earlier, ...notices, ...(configError ? [configError] : [])]
    report(options, YES, {
      json: { ...(change ?? { ...NO_CHANGE, history }), mode, notices, configError },
      text: [text, ...warnings].join("\n"),
    })
  })
