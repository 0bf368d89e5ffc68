import { Command } from "commander"
import { reviewScript, runScript, validateScripts } from "../engine/packs"
import { interrupted, type JsonOption, NO, report, requirePerson, YES } from "./output"
import { confirm } from "./review-text"
import { openEngine } from "./root"

const list = new Command("list")
  .description("show each script and whether it may run")
  .action(async (options: JsonOption) => {
    const found = await validateScripts((await openEngine()).workspace)
    const rows = found.scripts.map(({ name, status, message }) => `${name}  [${status}] ${message}`)
    report(options, found.scripts.every(({ status }) => status === "OK") ? YES : NO, {
      json: found,
      text:
        rows.length > 0 ? [found.folder, ...rows].join("\n") : "There are no scripts. They go in .parallax/scripts/.",
    })
  })

const approve = new Command("approve")
  .description("show a script, and let agents run exactly these bytes")
  .argument("<name>")
  .option("-y, --yes", "do not ask")
  .action(async (name: string, options: JsonOption & { yes?: boolean }) => {
    requirePerson("approve a script")
    const script = await reviewScript((await openEngine()).workspace, name)
    if (!(await confirm(options, script.bytes.toString(), `Let agents run ${script.file}?`))) return
    await script.approve()
    report(options, YES, { json: { name, hash: script.hash }, text: `Approved ${name} (SHA-256 ${script.hash}).` })
  })

const run = new Command("run")
  .description("run an approved script as an agent would")
  .argument("<name>")
  .argument("[args...]", "put -- before any that begin with a dash")
  .action(async (name: string, args: string[], options: JsonOption) => {
    const { workspace } = await openEngine()
    const output = await runScript(workspace, { name, args, env: process.env, signal: interrupted() })
    report(options, YES, { json: { status: "OK", output }, text: output })
  })

export const scripts = new Command("scripts")
  .description("list, approve and run the scripts that agents may run")
  .addCommand(list, { isDefault: true })
  .addCommand(approve)
  .addCommand(run)
