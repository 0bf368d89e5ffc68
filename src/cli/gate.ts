import { Command, InvalidArgumentError, Option } from "commander"
import { compact } from "es-toolkit"
import { asksAboutCommits, type CommitOptions, gateCommits } from "./gate-commits"
import { CANNOT_SAY, exitCodeOf, report } from "./output"
import { openEngine } from "./root"

function parseScore(text: string) {
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) <= 100) return Number(text)
  throw new InvalidArgumentError("Give a number from 0 to 100.")
}

const aboutCommits = (flags: string, description: string, conflicts: string[] = []) =>
  new Option(flags, description).conflicts(["session", "last", ...conflicts]).helpGroup("Judge commits instead:")

export const gate = new Command("gate")
  .description("exit 0 only when the present content is verified or accepted, and the change reaches the minimum score")
  .option("--min-score <n>", "the minimum score; by default the config's minScore, or 70", parseScore)
  .option("--session <id>", "judge this session's newest change as well")
  .addOption(new Option("--last", "judge the newest change (the default)").conflicts("session"))
  .addOption(aboutCommits("--commit <rev>", "verify this commit's attestation; HEAD for the options below", ["range"]))
  .addOption(aboutCommits("--range <a..b>", "verify that attestations cover every commit; a...b begins where b forked"))
  .addOption(aboutCommits("--require-review", "want a cross-vendor PASS that is not DEGRADED"))
  .addOption(aboutCommits("--rerun", "trust no note: run the base's check and derive the findings"))
  .addOption(
    aboutCommits("--approve <id>", "with --rerun: answer this question with yes; repeatable")
      .argParser((id, earlier: string[] = []) => [...earlier, id])
      .implies({ rerun: true }),
  )
  .addOption(
    aboutCommits("--pull-request", "in GitHub Actions: rerun the pull request, and take its approvals as answers", [
      "commit",
      "range",
      "approve",
      "json",
    ]).implies({ rerun: true, github: true }),
  )
  .addOption(aboutCommits("--github", "write annotations and a job summary for GitHub Actions", ["json"]))
  .action(async (options: CommitOptions & { session?: string }) => {
    if (asksAboutCommits(options)) return gateCommits(options)
    const engine = await openEngine()
    const result = await engine.gate(options)
    if (result.reason === null) {
      const reason = `Nothing to judge: no change is recorded${options.session ? ` for session ${options.session}` : ""}. Run \`parallax verify\` first.`
      return report(options, CANNOT_SAY, { json: { ...result, reason }, text: reason })
    }
    const { ok, state, reason, findings } = result
    const question = ok ? undefined : findings.find(({ kind }) => kind === "needs-consent")
    const text = compact([reason, result.base, question?.message]).join("\n")
    report(options, exitCodeOf(ok, state === "idle"), { json: result, text })
  })
