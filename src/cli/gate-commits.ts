import { appendFile } from "node:fs/promises"
import { messageOf } from "../base/errors"
import { annotation, gateAnnotations, gateSummary, gateText, withoutCommands } from "../engine/verdicts"
import { exitCodeOf, interrupted, type JsonOption, report } from "./output"
import { openEngine } from "./root"

export interface CommitOptions extends JsonOption {
  commit?: string
  range?: string
  requireReview?: boolean
  rerun?: boolean
  approve?: string[]
  pullRequest?: boolean
  github?: boolean
  minScore?: number
}

export const asksAboutCommits = ({ commit, range, requireReview, rerun, github }: CommitOptions) =>
  [commit, range, requireReview, rerun, github].some((value) => value !== undefined)

export async function gateCommits(options: CommitOptions) {
  const { attestations } = await openEngine()
  const result = await attestations
    .gate({ ...options, withGrades: options.github, env: process.env, signal: interrupted() })
    .catch((error: unknown) => {
      if (options.github) console.log(annotation("error", messageOf(error)))
      throw error
    })
  const hasNoCheck = result.state === "inconclusive" && result.rerun?.verdict === "skipped"
  const exitCode = exitCodeOf(result.ok, hasNoCheck)
  if (!options.github) return report(options, exitCode, { json: result, text: gateText(result) })
  const summary = process.env.GITHUB_STEP_SUMMARY
  if (summary) await appendFile(summary, gateSummary(result))
  const text = [withoutCommands(gateText(result, options.pullRequest)), ...gateAnnotations(result)].join("\n")
  report(options, exitCode, { json: result, text })
}
