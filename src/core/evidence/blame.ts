/** Turns a failed run of the originals into findings that point at the files to blame. */
import { pathsOf } from "../../base/lists"
import type { Check, CheckRun, TestCase } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import { describeComparison, swappedExpectation } from "./comparison"
import { refusalIn } from "./confinement-failures"
import { altersWhatWas, holdsCases, type Inquiry, passes, presentRun, restoring, runOn } from "./change"
import { failedIn, failureOf, unmatched } from "./names"
import type { Side } from "./split"
import { asDeclared, changedLine, listed, nameOfCheck, nameOfTests, whyItFailed } from "./wording"

/** Adding one of these changes the check, since the runner loads it unasked. */
const LOADED_BY_RUNNER = /(^|\/)(conftest\.py$|__mocks__\/)/

function whatHappenedTo({ path, before, after }: Side) {
  if (!before) return "This file was added; without it"
  return after ? "This file was changed; with the original" : `${path} was removed; with it`
}

export function couldNotTell(inquiry: Inquiry, check: Check, sides: Side[], run: CheckRun): FindingDraft {
  const files = pathsOf(sides)
  const question = sides.length > 0 ? `still passes with ${listed(files)} as before` : "still passes"
  const obstacle = {
    pass: inquiry.trials.confines.isHindered(check)
      ? "Those tests do not run when confined, which keeps them from this machine's services"
      : "Those tests do not run in a scratch copy, which lacks most ignored files",
    fail: `It fails in any scratch copy: ${whyItFailed(run)}`,
    unknown: `In a scratch copy it gave no result: ${whyItFailed(run)}`,
  }[run.verdict === "pass" && run.report?.counts.failed ? "fail" : run.verdict]
  const message = `Could not tell whether ${nameOfCheck(check)} ${question}. ${obstacle}.`
  // The originals did fail, and only the cause is in doubt.
  const wasRefused = run.verdict === "unknown" && refusalIn(run) !== null
  const blocking =
    wasRefused ||
    sides.length === 0 ||
    sides.some((side) => altersWhatWas(inquiry, check, side) || LOADED_BY_RUNNER.test(side.path))
  return { kind: "could-not-tell", blocking, message, file: files[0], files }
}

async function testChanged(inquiry: Inquiry, run: CheckRun, side: Side, tests: TestCase[]): Promise<FindingDraft> {
  const failure = tests[0] ? failureOf(run, tests[0]) : run.failures.find((other) => other.file === side.path)
  const { line, ...edit } = await changedLine(inquiry, side, failure?.file === side.path ? failure.line : undefined)
  const swapped = swappedExpectation(failure?.message ?? "", edit)
  const fails = tests.length > 0 ? `${nameOfTests(tests)} ${tests.length > 1 ? "fail" : "fails"}` : "the check fails"
  const message =
    swapped && tests.length === 1
      ? `This test now expects ${swapped.actual}; the original fails: ${describeComparison(swapped)}.`
      : `${whatHappenedTo(side)}, ${fails}: ${whyItFailed(run, tests[0])}.`
  return { kind: "test-changed", blocking: true, message, file: side.path, line, files: [side.path] }
}

/** A finding for each changed file in which something failed, and one for the failures that lie elsewhere. */
async function blameTests(inquiry: Inquiry, run: CheckRun, sides: Side[], failed: TestCase[], onlyLocated = false) {
  const homeOf = await inquiry.homes()
  const homes = new Map<TestCase, string | undefined>()
  for (const test of failed) homes.set(test, homeOf(test))
  const findings: FindingDraft[] = []
  for (const side of sides) {
    const tests = failed.filter((test) => homes.get(test) === side.path)
    const isNamed = failed.length === 0 && run.failures.some((failure) => failure.file === side.path)
    if (tests.length > 0 || isNamed) findings.push(await testChanged(inquiry, run, side, tests))
  }
  const elsewhere = failed.filter((test) => !pathsOf(sides).includes(homes.get(test) ?? ""))
  const [likeliest] = sides.toSorted((a, b) => Number(holdsCases(a.path)) - Number(holdsCases(b.path)))
  if (likeliest && !onlyLocated && (elsewhere.length > 0 || findings.length === 0)) {
    findings.push({ ...(await testChanged(inquiry, run, likeliest, elsewhere)), files: pathsOf(sides) })
  }
  return findings
}

export async function checkChanged(inquiry: Inquiry, sides: Side[], consequence: string): Promise<FindingDraft> {
  const [first] = sides
  const files = pathsOf(first ? sides : inquiry.edits)
  const cause = !first
    ? "Other checks are in place now"
    : sides.length > 1
      ? `${listed(files)} changed the check`
      : `${first.path} changed the check`
  // Compared with the restored file, so that a new dependency on another line is not pointed at.
  const line = first && (await changedLine(inquiry, { ...first, before: first.original })).line
  return { kind: "check-changed", blocking: true, message: `${cause}; ${consequence}.`, file: first?.path, line, files }
}

export async function blame(inquiry: Inquiry, check: Check, run: CheckRun, sides: Side[], failed = failedIn(run)) {
  const tests = sides.filter((side) => side.role === "test")
  const settings = sides.filter((side) => side.role === "check")
  let checkFails = settings.length > 0 || (tests.length === 0 && !presentRun(inquiry, check))
  if (checkFails && tests.length > 0) {
    checkFails = !passes(inquiry, await runOn(inquiry, await restoring(inquiry, settings), check))
  }
  const findings = await blameTests(inquiry, run, tests, failed, checkFails)
  if (!checkFails) return findings
  const where = failed[0] ? ` in ${nameOfTests(failed)}` : ""
  const consequence = `${nameOfCheck(check)} as it was fails${where}: ${whyItFailed(run, failed[0])}`
  return [await checkChanged(inquiry, settings, consequence), ...findings]
}

export async function declaredNote(inquiry: Inquiry, run: CheckRun, declared: Side[]): Promise<FindingDraft> {
  const failed = unmatched(failedIn(run), inquiry.oldFailures).missing
  const [first] = await blameTests(inquiry, run, declared, failed)
  const message = asDeclared(first?.message ?? "tests were changed.")
  return { ...first, kind: "test-changed", blocking: false, message, files: pathsOf(declared) }
}
