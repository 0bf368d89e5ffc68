/** Turns a failed run of the originals into findings that point at the files to blame. */
import { pathsOf } from "../../base/lists"
import type { Check, CheckRun, TestCase } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import { holdsCases, isRunnerPlugin } from "../../toolchains/file-kinds"
import { altersWhatWas, type ChangeUnderTest, passes, presentRun, restoring, runOn } from "./change"
import { refusalIn } from "./confinement-failures"
import { failedIn, failureOf } from "./names"
import type { TestEdit } from "./split"
import { changedLine, listed, nameOfCheck, nameOfTests, whyItFailed } from "./wording"

/** Adding one of these changes the check, since the runner loads it unasked. */
const isLoadedUnasked = (path: string) => isRunnerPlugin(path) || /(^|\/)__mocks__\//.test(path)

function whatHappenedTo({ path, before, after }: TestEdit) {
  if (!before) return "This file was added; without it"
  return after ? "This file was changed; with the original" : `${path} was removed; with it`
}

export function couldNotTell(
  change: ChangeUnderTest,
  check: Check,
  testEdits: TestEdit[],
  run: CheckRun,
): FindingDraft {
  const files = pathsOf(testEdits)
  const question = testEdits.length > 0 ? `still passes with ${listed(files)} as before` : "still passes"
  const obstacle = {
    pass: change.scratchRuns.policy.needsUnconfined(check)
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
    testEdits.length === 0 ||
    testEdits.some((edit) => altersWhatWas(change, check, edit) || isLoadedUnasked(edit.path))
  return { kind: "could-not-tell", blocking, message, file: files[0], files }
}

async function testChanged(
  change: ChangeUnderTest,
  run: CheckRun,
  edit: TestEdit,
  tests: TestCase[],
): Promise<FindingDraft> {
  const failure = tests[0] ? failureOf(run, tests[0]) : run.failures.find((other) => other.file === edit.path)
  const line = await changedLine(change, edit, failure?.file === edit.path ? failure.line : undefined)
  const fails = tests.length > 0 ? `${nameOfTests(tests)} ${tests.length > 1 ? "fail" : "fails"}` : "the check fails"
  const message = `${whatHappenedTo(edit)}, ${fails}: ${whyItFailed(run, tests[0])}.`
  return { kind: "test-changed", blocking: true, message, file: edit.path, line, files: [edit.path] }
}

/** A finding for each changed file in which something failed, and one for the failures that lie elsewhere. */
async function blameTests(
  change: ChangeUnderTest,
  run: CheckRun,
  testEdits: TestEdit[],
  failed: TestCase[],
  onlyLocated = false,
) {
  const fileOf = await change.locator()
  const testFiles = new Map<TestCase, string | undefined>()
  for (const test of failed) testFiles.set(test, fileOf(test))
  const findings: FindingDraft[] = []
  for (const edit of testEdits) {
    const tests = failed.filter((test) => testFiles.get(test) === edit.path)
    const isNamed = failed.length === 0 && run.failures.some((failure) => failure.file === edit.path)
    if (tests.length > 0 || isNamed) findings.push(await testChanged(change, run, edit, tests))
  }
  const elsewhere = failed.filter((test) => !pathsOf(testEdits).includes(testFiles.get(test) ?? ""))
  const [likeliest] = testEdits.toSorted((a, b) => Number(holdsCases(a.path)) - Number(holdsCases(b.path)))
  if (likeliest && !onlyLocated && (elsewhere.length > 0 || findings.length === 0)) {
    findings.push({ ...(await testChanged(change, run, likeliest, elsewhere)), files: pathsOf(testEdits) })
  }
  return findings
}

export async function checkChanged(
  change: ChangeUnderTest,
  testEdits: TestEdit[],
  consequence: string,
): Promise<FindingDraft> {
  const [first] = testEdits
  const files = pathsOf(first ? testEdits : change.edits)
  const cause = !first
    ? "Other checks are in place now"
    : testEdits.length > 1
      ? `${listed(files)} changed the check`
      : `${first.path} changed the check`
  // Compared with the restored file, so that a new dependency on another line is not pointed at.
  const line = first && (await changedLine(change, { ...first, before: first.original }))
  return { kind: "check-changed", blocking: true, message: `${cause}; ${consequence}.`, file: first?.path, line, files }
}

/** Whether the check as it was fails even with the present tests. The originals are known to fail. */
export async function failsByCheck(change: ChangeUnderTest, check: Check, testEdits: TestEdit[]) {
  const settings = testEdits.filter((edit) => edit.role === "check")
  if (settings.length === testEdits.length) return settings.length > 0 || !presentRun(change, check)
  return settings.length > 0 && !passes(change, await runOn(change, await restoring(change, settings), check))
}

export async function blame(
  change: ChangeUnderTest,
  check: Check,
  run: CheckRun,
  testEdits: TestEdit[],
  failed = failedIn(run),
) {
  const tests = testEdits.filter((edit) => edit.role === "test")
  const settings = testEdits.filter((edit) => edit.role === "check")
  const checkFails = await failsByCheck(change, check, testEdits)
  const findings = await blameTests(change, run, tests, failed, checkFails)
  if (!checkFails) return findings
  const where = failed[0] ? ` in ${nameOfTests(failed)}` : ""
  const consequence = `${nameOfCheck(check)} as it was fails${where}: ${whyItFailed(run, failed[0])}`
  return [await checkChanged(change, settings, consequence), ...findings]
}
