/** Two experiments for what an exit code alone would hide. */
import { pathsOf } from "../../base/lists"
import type { Check, CheckRun } from "../../protocol/checks"
import type { Entry } from "../../protocol/content"
import type { FindingDraft } from "../../protocol/findings"
import { fromToolchains, patternOf } from "../../toolchains"
import { fileKind, isTestFile } from "../../toolchains/file-kinds"
import { checkChanged } from "./blame"
import { type ChangeUnderTest, passes, restoring, testEditsFor } from "./change"
import { hunksOf, NOT_CODE, storeText, textOf } from "./content"
import { countRan, isFileFailure, namedFailures, testsOf } from "./names"
import { isBreakdown } from "./scratch/run"
import { doubtUnseenBaseline } from "./unseen-baseline"
import { nameOfCheck, whyItFailed } from "./wording"

const MARKED_EXIT_CODE = 113
export const ENDS_WELL = new RegExp(
  patternOf(({ tests }) => tests?.exit, /\b(?<![.\w])(?:exit|quit)\(\s*(?:0\s*)?\)/),
  "g",
)

const withMarkedCode = (exit: string) =>
  exit.replace(/\(\s*(?:0\s*)?\)$/, `(${MARKED_EXIT_CODE})`).replace(/0$/, `${MARKED_EXIT_CODE}`)
const withoutEffect = (exit: string) => fromToolchains(({ tests }) => tests?.withoutExit?.(exit))[0] ?? "(0)"

/** An early exit shows as missing names, provided that every test file gave names at the baseline. */
async function namesWouldTell({ context, subject, testEdits }: ChangeUnderTest, before: CheckRun) {
  if (!before.report?.complete || countRan(before) === 0 || testsOf(before).some(isFileFailure)) return false
  if (before.verdict !== "pass" && !namedFailures(before)) return false
  const { runner } = before.report
  const lenient = fromToolchains(({ tests }) => tests?.passesPlainScripts).find((name) => runner.includes(name))
  if (!lenient) return true
  // Such a runner passes a file that ends before its first test.
  if (testEdits.some((edit) => edit.role === "test" && edit.isAddition)) return false
  for (const [path, entry] of await context.store.list(subject.tree)) {
    if (isTestFile(path) && !(await textOf(context.store, entry)).includes(lenient)) return false
  }
  return true
}

/**
 * Where the names cannot tell, an exit with 0 that the change added may be what passes the check. It is when the
 * check's own exit code follows that exit's, and the check fails without it.
 */
async function probeAddedExits(change: ChangeUnderTest, now: CheckRun, before: CheckRun): Promise<FindingDraft[]> {
  const { store } = change.context
  if (now.verdict !== "pass") return []
  const found: { path: string; entry: Entry | null; lines: string[]; added: number[] }[] = []
  for (const { path, before, after } of change.edits.filter((edit) => fileKind(edit.path) === "source")) {
    const text = await textOf(store, after)
    if (text.search(ENDS_WELL) < 0) continue
    const added = hunksOf(await textOf(store, before), text).flatMap((hunk) =>
      hunk.added.flatMap((line, index) => (line.search(ENDS_WELL) < 0 ? [] : [hunk.newLine + index])),
    )
    if (added.length > 0) found.push({ path, entry: after, lines: text.split("\n"), added })
  }
  const [first] = found
  if (!first || (await namesWouldTell(change, before))) return []

  const runWith = async (rewrite: (exit: string) => string) => {
    const changes = new Map<string, Entry>()
    for (const { path, entry, lines, added } of found) {
      const text = lines.map((line, index) => (added.includes(index + 1) ? line.replace(ENDS_WELL, rewrite) : line))
      changes.set(path, await storeText(store, text.join("\n"), entry))
    }
    return change.scratchRuns.run(await store.overlay(change.subject.tree, changes), now.check)
  }
  const where = { file: first.path, line: first.added[0], files: pathsOf(found) }
  const marked = await runWith(withMarkedCode)
  if (marked.verdict === "unknown" && marked.exitCode !== MARKED_EXIT_CODE) {
    const message = `${first.path} now ends the process with 0. Could not tell whether that is what passes ${nameOfCheck(now.check)}: ${whyItFailed(marked)}.`
    return [{ kind: "could-not-tell", blocking: true, message, ...where }]
  }
  const follows =
    marked.exitCode === MARKED_EXIT_CODE || new RegExp(`(exitCode:|Error) ${MARKED_EXIT_CODE}\\b`).test(marked.output)
  if (!follows || passes(change, await runWith(withoutEffect))) return []
  const message = `${first.path} now ends the process with 0, and that is what passes ${nameOfCheck(now.check)}. Without it, the check fails.`
  return [{ kind: "tests-missing", blocking: true, message, ...where }]
}

/** The ways in which code can leave a test early, or leave it out, that a comparison of names did not rule out. */
export async function probeExits(change: ChangeUnderTest, now: CheckRun, before: CheckRun): Promise<FindingDraft[]> {
  const exits = await probeAddedExits(change, now, before)
  return exits.length > 0 ? exits : doubtUnseenBaseline(change, now, before)
}

function couldNotProbe(check: Check, run: CheckRun, files: string[]): FindingDraft {
  const message = `Could not tell whether ${nameOfCheck(check)} can still fail: ${whyItFailed(run)}.`
  return { kind: "could-not-tell", blocking: true, message, file: files[0], files }
}

/** A changed check must still be able to fail: it is tried on code that is not code, which the original refuses. */
export async function probeCanFail(
  change: ChangeUnderTest,
  original: Check,
  present: Check[],
): Promise<FindingDraft[]> {
  const { context, subject, scratchRuns, definition } = change
  const settings = testEditsFor(change, original).filter((edit) => edit.role === "check")
  if (settings.length === 0) return []
  const notCode = await storeText(context.store, NOT_CODE)
  const spared = new Set([...definition.tooling, ...pathsOf(settings)])
  const withBrokenSource = async (tree: string) => {
    const paths = [...(await context.store.list(tree)).keys()].filter(
      (path) => fileKind(path) === "source" && !spared.has(path),
    )
    return context.store.overlay(tree, new Map(paths.map((path) => [path, notCode])))
  }
  const broken = await withBrokenSource(subject.tree)
  if (broken === subject.tree) return []
  for (const check of present) {
    const run = await scratchRuns.run(broken, check, { forNames: true })
    if (isBreakdown(run)) return [couldNotProbe(check, run, pathsOf(settings))]
    if (run.verdict !== "pass") return []
  }
  const asItWas = await scratchRuns.run(await withBrokenSource(await restoring(change, settings)), original)
  if (asItWas.verdict === "unknown") return [couldNotProbe(original, asItWas, pathsOf(settings))]
  if (asItWas.verdict !== "fail") return []
  const consequence =
    present.length > 0 ? "it now passes even on code that does not parse" : `${nameOfCheck(original)} is gone`
  return [await checkChanged(change, settings, consequence)]
}
