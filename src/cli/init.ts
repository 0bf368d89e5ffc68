import { mkdir, readFile, realpath, writeFile } from "node:fs/promises"
import { dirname, resolve } from "node:path"
import { createInterface } from "node:readline/promises"
import { Command } from "commander"
import { execa } from "execa"
import { hasCode } from "../engine/errors"
import { exists } from "../engine/store/files"
import { JSON_OPTION, type JsonOption, report, requirePerson, YES } from "./output"
import { openEngine } from "./root"

const MARK = "# Added by parallax init."

export const init = new Command("init")
  .description("write .parallax/config.json and offer a pre-commit hook; what exists is left as it is")
  .option("--hook", "add the hook without asking")
  .option("--no-hook", "do not offer the hook")
  .option("-y, --yes", "the same as --hook")
  .option(...JSON_OPTION)
  .action(async (options: JsonOption & { hook?: boolean; yes?: boolean }) => {
    requirePerson("write the config")
    const engine = await openEngine()
    const created = !(await exists(engine.paths.config))
    const config = await engine.ensureConfig()
    const hook = await offerHook(engine.root, options.hook ?? options.yes, !options.json)
    const text = `${created ? "Wrote" : "Kept"} ${config}.\n${hook.message}`
    report(options, YES, { json: { config, created, hook: hook.outcome }, text })
  })

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`

async function offerHook(root: string, wanted: boolean | undefined, mayAsk: boolean) {
  const git = await execa("git", ["rev-parse", "--git-path", "hooks/pre-commit", "--show-prefix"], {
    cwd: root,
    reject: false,
  })
  if (git.failed) return { outcome: "no-git", message: "This is no git repository, so there is no hook to offer." }
  const [path = "", prefix] = git.stdout.split("\n")
  const file = resolve(root, path)
  // Editors and git clients run hooks with a PATH of their own, so this names the very program that is running.
  const program = [process.execPath, await realpath(process.argv[1] ?? "")].map(quoted).join(" ")
  const command = `${prefix ? `cd ${quoted(prefix)} && ` : ""}${program} pre-commit`

  const existing = async () =>
    (await readFile(file, "utf8").catch(() => "")).includes(MARK)
      ? { outcome: "present", message: `${file} runs Parallax already.` }
      : { outcome: "kept", message: `${file} exists and was left alone. To use Parallax there, add:\n  ${command}` }
  if (await exists(file)) return existing()
  if (!(wanted ?? (mayAsk && (await confirm("Add a pre-commit hook that checks what is staged?"))))) {
    return { outcome: "offered", message: "`parallax init --hook` adds a pre-commit hook that checks what is staged." }
  }
  try {
    await mkdir(dirname(file), { recursive: true })
    await writeFile(file, `#!/bin/sh\n${MARK}\n${command}\n`, { flag: "wx", mode: 0o755 })
    return { outcome: "added", message: `Added ${file}.` }
  } catch (error) {
    if (hasCode(error, "EEXIST")) return existing()
    throw error
  }
}

async function confirm(question: string) {
  if (!process.stdin.isTTY) return false
  const prompt = createInterface({ input: process.stdin, output: process.stdout })
  return /^y/i.test(await prompt.question(`${question} [y/N] `).finally(() => prompt.close()))
}
