/** Compares what a linter or a type checker said in two runs. Pure. */
import type { CheckRun } from "../../protocol/checks"
import { patternOf } from "../../toolchains"
import { MAX_FAILURES } from "../../toolchains/shared/tally"
import { steady } from "./names"

const GAVE_UP = new RegExp(patternOf(({ ci }) => ci?.gaveUp).source, "m")
/** A line of source that a checker quotes. */
const QUOTED_SOURCE = /^[\s>]*\d*\s*[|│]/

function isAmong(items: string[], known: string[]) {
  const left = new Map<string, number>()
  for (const item of known) left.set(item, (left.get(item) ?? 0) + 1)
  return items.every((item) => {
    const times = left.get(item) ?? 0
    left.set(item, times - 1)
    return times > 0
  })
}

const linesOf = ({ output }: CheckRun) => output.split("\n").filter((line) => !QUOTED_SOURCE.test(line))

/** Errors that no reader knows still show in the number of such lines. */
function complaintsIn(run: CheckRun) {
  const complaint = /too many warnings/.test(run.output) ? /\b(error|warning)\b(?!\.)/i : /\berror\b(?![.,]| in )/i
  return linesOf(run).filter((line) => complaint.test(line) && !/\d+ (problem|error|warning)/.test(line)).length
}

/** Whether `now` reports nothing that `before` does not. Errors are compared by file and words, since lines shift. */
export function addsNoError(now: CheckRun, before: CheckRun, isMoved: (path: string) => boolean = () => false) {
  if (now.verdict !== "fail" || !(before.verdict === "fail" || before.hasOldErrors)) return false
  if (now.report || GAVE_UP.test(now.output) || now.failures.length >= MAX_FAILURES) return false
  const isWhole = !now.truncated && !before.truncated
  if (now.failures.length === 0) {
    // Only a tool that is known to be a checker is believed to print nothing but its errors.
    const [has, had] = [linesOf(now).map(steady), linesOf(before).map(steady)]
    return isWhole && now.check.needs !== undefined && isAmong(has, had)
  }
  const errorsOf = ({ failures }: CheckRun) =>
    failures.map(
      ({ file = "", message }) => `${isMoved(file) ? "" : file} ${message.replace(/(\blines? |:)\d+/g, "$1")}`,
    )
  return isAmong(errorsOf(now), errorsOf(before)) && (!isWhole || complaintsIn(now) <= complaintsIn(before))
}
