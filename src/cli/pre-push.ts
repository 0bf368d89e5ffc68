import { Command } from "commander"
import { messageOf, ParallaxError } from "../base/errors"
import { unbroken } from "../base/words"
import { addHook, findHook } from "./git-hook"
import { readStandardInput } from "./input"
import { type JsonOption, NO, report, requirePerson, YES } from "./output"
import { openEngine } from "./root"

export const prePush = new Command("pre-push")
  .description("as git's pre-push hook, warn of commits that are not attested; it never stops a push")
  .argument("[remote...]", "what git passes to the hook")
  .option("--install", "add the hook, unless there is one")
  .action(async (_remote: string[], options: JsonOption & { install?: boolean }) => {
    if (options.install) return install(options)
    if (process.stdin.isTTY)
      throw new ParallaxError("Git runs this command. `parallax pre-push --install` adds the hook.", "INVALID_INPUT")
    const lines = await readStandardInput()
      .then(async (input) => (await openEngine()).attestations.pushWarnings(input))
      .catch((error: unknown) => [`Parallax could not read the attestations: ${messageOf(error)}`])
    if (options.json) console.log(JSON.stringify({ warnings: lines }))
    else for (const line of lines) console.error(unbroken(line))
    process.exitCode = YES
  })

async function install(options: JsonOption) {
  requirePerson("add a hook")
  const hook = await findHook((await openEngine()).root, "pre-push")
  if (!hook) throw new ParallaxError("This is no git repository, so it has no hooks.")
  // Not even a Parallax that has been removed may stop a push.
  const { outcome, message } = await addHook({ ...hook, command: `(${hook.command}) || true` })
  report(options, outcome === "kept" ? NO : YES, { json: { hook: outcome }, text: message })
}
