import { Command, InvalidArgumentError, Option } from "commander"
import { gateOn, scoreBehind } from "../core/trace/gate"
import { asksAboutCommits, type CommitOptions, gateCommits } from "./gate-commits"
import { CANNOT_SAY, NO, report, YES } from "./output"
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
  .addOption(aboutCommits("--github", "write annotations and a job summary for GitHub Actions", ["json"]))
  .action(async (options: CommitOptions & { session?: string }) => {
    if (asksAboutCommits(options)) return gateCommits(options)
    const engine = await openEngine()
    const config = await engine.config()
    const minScore = options.minScore ?? config.minScore
    const { changes } = await engine.status()
    const [newest] = changes
    const change = options.session === undefined ? newest : await engine.trace(options.session)
    if (!newest || !change) {
      const reason = `Nothing to judge: no change is recorded${options.session ? ` for session ${options.session}` : ""}. Run \`parallax verify\` first.`
      return report(options, CANNOT_SAY, {
        json: { ok: false, state: "idle", score: null, minScore, reason },
        text: reason,
      })
    }
    // An earlier session's pass does not outweigh a later failure on the same content.
    const isOvertaken = change.id !== newest.id && newest.receipt !== null && !gateOn(newest, 0).ok
    const judged = isOvertaken ? newest : change
    const score = scoreBehind(judged, changes)
    const { ok, reason } = gateOn({ ...judged, score }, minScore)
    const { state, findings } = judged
    const question = ok ? undefined : findings.find(({ kind }) => kind === "needs-consent")
    report(options, ok ? YES : state === "idle" ? CANNOT_SAY : NO, {
      json: { ok, state, score: score?.value ?? null, minScore, reason, findings },
      text: question ? `${reason}\n${question.message}` : reason,
    })
  })
