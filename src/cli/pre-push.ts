import { Command } from "commander"
import { messageOf, ParallaxError } from "../base/errors"
import { count, shortId, unbroken } from "../base/words"
import { isRefused } from "../features/attest/coverage"
import { NOTES_REF } from "../protocol/attestation"
import { addHook, findHook } from "./git-hook"
import { readStandardInput } from "./input"
import { JSON_OPTION, type JsonOption, NO, report, requirePerson, YES } from "./output"
import { openEngine } from "./root"

const COMMITS_SHOWN = 5

export const prePush = new Command("pre-push")
  .description("as git's pre-push hook, warn of commits that are not attested; it never stops a push")
  .argument("[remote...]", "what git passes to the hook")
  .option("--install", "add the hook, unless there is one")
  .option(...JSON_OPTION)
  .action(async (_remote: string[], options: JsonOption & { install?: boolean }) => {
    if (options.install) return install(options)
    if (process.stdin.isTTY)
      throw new ParallaxError("Git runs this command. `parallax pre-push --install` adds the hook.", "INVALID_INPUT")
    const lines = await readStandardInput()
      .then(warnings)
      .catch((error: unknown) => [`Parallax could not read the attestations: ${messageOf(error)}`])
    if (options.json) console.log(JSON.stringify({ warnings: lines }))
    else for (const line of lines) console.error(unbroken(line))
    process.exitCode = YES
  })

async function warnings(input: string) {
  const branches = await (await openEngine()).attestations.coverPush(input)
  const lines = branches.flatMap(({ branch, commits }) => {
    const refused = commits.filter(isRefused)
    if (refused.length === 0) return []
    return [
      `Parallax warning: ${count(refused.length, "commit")} for ${branch} would not pass the gate. The push goes on.`,
      ...refused.slice(0, COMMITS_SHOWN).map((one) => `- ${shortId(one.commit)} ${one.title}: ${one.reason}`),
    ]
  })
  const leavesNotes = branches.some(({ commits }) => commits.some(({ statement }) => statement))
  if (leavesNotes && !input.includes(` ${NOTES_REF} `))
    lines.push("Parallax: notes are not part of this push. `parallax attestations push` sends them.")
  return lines
}

async function install(options: JsonOption) {
  requirePerson("add a hook")
  const hook = await findHook((await openEngine()).root, "pre-push")
  if (!hook) throw new ParallaxError("This is no git repository, so it has no hooks.")
  // Not even a Parallax that has been removed may stop a push.
  const { outcome, message } = await addHook({ ...hook, command: `(${hook.command}) || true` })
  report(options, outcome === "kept" ? NO : YES, { json: { hook: outcome }, text: message })
}
