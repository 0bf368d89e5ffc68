import { Command } from "commander"
import { printable, shortId } from "../base/words"
import { describeAttestedFinding, describeFinding } from "../engine/verdicts"
import { NOTES_REF } from "../protocol/attestation"
import { exitCodeOf, interrupted, type JsonOption, report, requirePerson, YES } from "./output"
import { openEngine } from "./root"

export const attest = new Command("attest")
  .description(`bind the present receipt to a commit's tree and base, in a git note under ${NOTES_REF}`)
  .argument("[commit]", "the commit, which must hold the content on disk", "HEAD")
  .option("--base <rev>", "cover every commit since this one; by default, since the change began")
  .option("--allow-ignored", "attest although the check may need files that git ignores; the note says so")
  .action(async (commit: string, options: JsonOption & { base?: string; allowIgnored?: boolean }) => {
    const { base, allowIgnored } = options
    if (allowIgnored) requirePerson("attest content that may need ignored files")
    const onProgress = (text: string) => console.error(printable(text))
    const asked = { commit, base, allowIgnored, env: process.env, signal: interrupted(), onProgress }
    const result = await (await openEngine()).attestations.attest(asked)
    const text = [
      result.reason,
      ...result.findings.map((one) => `Blocking ${shortId(one.id)}: ${describeFinding(one)}`),
      ...(result.statement?.predicate.findings ?? []).map((one) => `  ${describeAttestedFinding(one)}`),
      ...(result.ignored ? ["Commit what it needs. If every clone makes those files, use --allow-ignored."] : []),
      ...(result.ok ? ["Git does not push notes by itself: run `parallax attestations push`."] : []),
    ]
    report(options, exitCodeOf(result.ok, result.state === "idle"), { json: result, text: text.join("\n") })
  })

export const attestations = new Command("attestations").description("push and fetch the notes that attest writes")

const withRemote = (name: string, description: string) =>
  attestations.command(name).description(description).argument("[remote]", "a remote's name or address", "origin")

withRemote("push", "push this clone's attestations, after merging in those that others pushed").action(
  async (remote: string, options: JsonOption) => {
    await (await openEngine()).attestations.push(remote)
    report(options, YES, { json: { ok: true }, text: `Pushed ${NOTES_REF}.` })
  },
)

withRemote("fetch", "merge the remote's attestations into this clone's").action(
  async (remote: string, options: JsonOption) => {
    const found = await (await openEngine()).attestations.fetch(remote)
    const text = found ? `Fetched ${NOTES_REF}.` : "The remote has no attestations."
    report(options, YES, { json: { ok: true, found }, text })
  },
)
