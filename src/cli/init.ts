import { Command } from "commander"
import { exists } from "../base/files/files"
import { addHook, findHook } from "./git-hook"
import { type JsonOption, report, requirePerson, YES } from "./output"
import { askYesNo } from "./terminal"
import { openEngine } from "./root"

export const init = new Command("init")
  .description("write .parallax/config.json and offer a pre-commit hook; what exists is left as it is")
  .option("--hook", "add the hook without asking")
  .option("--no-hook", "do not offer the hook")
  .option("-y, --yes", "the same as --hook")
  .action(async (options: JsonOption & { hook?: boolean; yes?: boolean }) => {
    requirePerson("write the config")
    const engine = await openEngine()
    const created = !(await exists(engine.paths.config))
    const config = await engine.ensureConfig()
    const hook = await offerHook(engine.root, options.hook ?? options.yes, !options.json)
    const text = `${created ? "Wrote" : "Kept"} ${config}.\n${hook.message}`
    report(options, YES, { json: { config, created, hook: hook.outcome }, text })
  })

async function offerHook(root: string, wanted: boolean | undefined, mayAsk: boolean) {
  const hook = await findHook(root, "pre-commit")
  if (!hook) return { outcome: "no-git", message: "This is no git repository, so there is no hook to offer." }
  if (await exists(hook.file)) return addHook(hook)
  const shouldAsk = wanted === undefined && mayAsk && process.stdin.isTTY
  const isWanted = shouldAsk ? await askYesNo("Add a pre-commit hook that checks what is staged?") : wanted
  if (isWanted) return addHook(hook)
  return { outcome: "offered", message: "`parallax init --hook` adds a pre-commit hook that checks what is staged." }
}
