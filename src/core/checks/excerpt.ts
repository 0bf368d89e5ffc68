import { stripVTControlCharacters } from "node:util"
import type { CheckRun, Failure } from "../../protocol/checks"
import { patternOf } from "../../toolchains"
import { condense } from "./condense"

const PASSED_TEST = /^\s*([✔✓√] |PASS(ED)? |# Subtest: )| \.\.\. ok$/
export const NOISE = patternOf(({ output }) => output?.noise, PASSED_TEST)
const PASSED_TAP_TEST = /^( *)ok \d+ .*\n(?:\1 {2}---\n(?:\1 {2}.*\n)*?\1 {2}\.\.\.\n)?/gm

function describe({ test, message, file, line }: Failure, maxChars: number) {
  const place = file && (line ? `${file}:${line}` : file)
  const text = `${[place, test].filter(Boolean).join(" ")}: ${stripVTControlCharacters(message).trim()}`
  return text.replace(/^: /, "").slice(0, maxChars)
}

/** The failures that fit, one to a line or a few, and how many more there are. */
function summarise(failures: Failure[], maxChars: number) {
  const lines: string[] = []
  let room = maxChars - 20
  for (const failure of room > 0 ? failures : []) {
    const text = describe(failure, Math.min(maxChars - 21, 500))
    room -= text.length + 1
    if (room < 0) break
    lines.push(text)
  }
  if (lines.length > 0 && lines.length < failures.length) lines.push(`… and ${failures.length - lines.length} more`)
  return lines.join("\n")
}

/** The part of a run that is needed to fix its failure, in at most `maxChars` characters. */
export function failureExcerpt(run: CheckRun, maxChars: number): string {
  const plain = stripVTControlCharacters(run.output).replaceAll("\r\n", "\n")
  const lines = plain.replace(PASSED_TAP_TEST, "").split("\n")
  const useful = lines.filter((line) => !NOISE.test(line.slice(0, 400)))
  const output =
    useful
      .join("\n")
      .replace(/\n\s*\n\s*\n/g, "\n\n")
      .trim() || plain.trim()

  const reason = run.reason?.slice(0, Math.max(0, maxChars)) ?? ""
  const isWhole = !run.truncated && reason.length + output.length + 2 <= maxChars
  const summary = isWhole ? "" : summarise(run.failures, Math.floor((maxChars - reason.length) / 2))
  const lead = [reason, summary].filter(Boolean).join("\n\n")
  const excerpt = [lead, condense(output, maxChars - (lead ? lead.length + 2 : 0))].filter(Boolean).join("\n\n")
  return excerpt || `The check printed nothing and exited with code ${run.exitCode}.`.slice(0, Math.max(0, maxChars))
}
