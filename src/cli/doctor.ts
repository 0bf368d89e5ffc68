import { Command, Option } from "commander"
import { examine, examineDrift, type Visit } from "../opencode/doctor"
import { healthOf } from "../opencode/doctor/rows"
import { textTable } from "../opencode/doctor/table"
import { findOpencode } from "../opencode/program/program"
import { generationOption, OPENCODE_OPTION, type OpencodeOptions } from "./opencode"
import { CANNOT_SAY, interrupted, type JsonOption, NO, report, YES } from "./output"
import { pluginFolder } from "./plugin-folder"
import { findRoot } from "./root"

type Options = JsonOption & OpencodeOptions & { live?: boolean; drift?: boolean }

export const doctor = new Command("doctor")
  .description("look at OpenCode, the plugin and this project, and say what to fix; it repairs nothing")
  .option("--live", "also send one short prompt to each model in use, at your providers' prices")
  .addOption(
    new Option("--drift", "run only the self-test of the gate and the hooks, with a scripted model").conflicts("live"),
  )
  .option(...OPENCODE_OPTION)
  .addOption(generationOption())
  .action(async (options: Options) => {
    const cwd = process.cwd()
    const visit: Visit = {
      root: await findRoot(cwd),
      program: await findOpencode({ program: options.opencode, generation: options.opencodeVersion, cwd }),
      plugin: await pluginFolder(),
      env: process.env,
      live: options.live,
      signal: interrupted(),
      onStep: (doing) => process.stderr.isTTY && console.error(`${doing}…`),
    }
    const { rows, report: drift } = options.drift
      ? await examineDrift(visit)
      : { rows: await examine(visit), report: undefined }
    const health = healthOf(rows)
    const output = drift?.output ? `\n\nOpenCode's output:\n${drift.output.trimEnd()}` : ""
    report(options, { healthy: YES, broken: NO, unknown: CANNOT_SAY }[health], {
      json: { ok: health === "healthy", checks: rows, drift },
      text: textTable(rows, process.stdout.columns) + output,
    })
  })
