/** Points findings at a line, and puts a run's failure in a few words. */
import { clip, unbroken } from "../../base/words"
import { type Check, type CheckRun, commandLine, type TestCase } from "../../protocol/checks"
import type { FileEdit } from "../../protocol/content"
import type { ChangeUnderTest } from "./change"
import { comparisonIn, describeComparison } from "./comparison"
import { hunksOf, textOf } from "./content"
import { failureOf } from "./names"

const TROUBLE = /\berror\b|Error\b|\bfail/i
/** As in the summary of tests that all passed. */
const NONE_FAILED = /\b0 (fail|error)\S*|\b(fail|error)\w*\W{1,8}0\b/gi

const phrase = (text: string, max = 160) => clip(unbroken(text).replace(/[.:]$/, ""), max)

export const nameOfCheck = (check: Check) =>
  `\`${clip(unbroken(commandLine(check)), 60)}\`${check.dir === "." ? "" : ` in ${check.dir}`}`

export function listed(items: string[]) {
  return items.length > 2 ? `${items.slice(0, 2).join(", ")} and ${items.length - 2} more` : items.join(" and ")
}

/** A long name gives up its suites before its own words. */
const nameOfTest = ({ name }: TestCase) => `"${phrase(name.length > 70 ? name.replace(/^.* > /, "") : name, 70)}"`

export const nameOfTests = (tests: TestCase[]) => listed(tests.map(nameOfTest))

export function whyItFailed(run: CheckRun, test?: TestCase) {
  const failure = (test && failureOf(run, test)) ?? run.failures[0]
  const comparison = !run.reason && comparisonIn(failure?.message ?? "")
  if (comparison) return describeComparison(comparison)
  const lines = run.output.split("\n").filter((line) => line.trim())
  const telling = lines.find((line) => TROUBLE.test(line.replace(NONE_FAILED, ""))) ?? lines.at(-1)
  // A message's first line says what is wrong, unless it only introduces the next. The rest is a diff.
  const [first = "", ...rest] = failure?.message.replace(/^AssertionError( \[\w+\])?: /, "").split("\n") ?? []
  const message =
    failure && (first.trimEnd().endsWith(":") || /\bfailed$/.test(first) ? [first, ...rest].join(" ") : first)
  return phrase(run.reason ?? message ?? telling ?? `exit code ${run.exitCode}`)
}

/** The changed line of the present file that is nearest to a line of the original. */
export async function changedLine({ context }: ChangeUnderTest, edit: FileEdit, near?: number) {
  if (!edit.after) return undefined
  const after = await textOf(context.store, edit.after)
  const hunks = hunksOf(await textOf(context.store, edit.before), after)
  const distance = ({ oldLine, removed }: (typeof hunks)[number]) =>
    near === undefined
      ? Number(removed.length === 0)
      : Math.max(oldLine - near, near - oldLine - removed.length + 0.5, 0)
  const [hunk] = hunks.sort((a, b) => distance(a) - distance(b))
  if (!hunk) return 1
  const offset = Math.max(0, Math.min((near ?? 0) - hunk.oldLine, hunk.added.length - 1))
  return Math.min(hunk.newLine + offset, after.trimEnd().split("\n").length)
}
