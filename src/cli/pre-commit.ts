import { Command } from "commander"
import { describeInFull } from "../engine/verdicts"
import { interrupted, type JsonOption, NO, report, YES } from "./output"
import { openEngine } from "./root"

const WAY_OUT = "Mend it, or run `parallax verify` and `parallax accept`. `git commit --no-verify` skips this hook."

export const preCommit = new Command("pre-commit")
  .description("exit 0 only when what is staged holds; content with no receipt is checked in a scratch copy")
  .action(async (options: JsonOption) => {
    const result = await (await openEngine()).judgeStaged({ env: process.env, signal: interrupted() })
    const text = [`Parallax: ${result.reason}`, ...result.findings.map(describeInFull), ...(result.ok ? [] : [WAY_OUT])]
    report(options, result.ok ? YES : NO, { json: result, text: text.join("\n") })
  })
