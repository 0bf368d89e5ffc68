/** Two experiments for what an exit code alone would hide. */
import { pathsOf } from "../../base/lists"
import type { Check, CheckRun } from "../../protocol/checks"
import type { Entry } from "../../protocol/content"
import type { FindingDraft } from "../../protocol/findings"
import { fileKind, isTestFile } from "../../toolchains/file-kinds"
import { checkChanged } from "./blame"
import { hunksOf, storeText, textOf } from "./content"
import { type Inquiry, passes, restoring, sidesFor } from "./change"
import { countRan, isStandInForFile, namedFailures, testsOf } from "./names"
import { nameOfCheck, whyItFailed } from "./wording"

const TELLTALE = 113
const ENDS_WELL =
  /\b(?:process\.(?:exit|reallyExit)|os\._exit|sys\.exit|(?<![.\w])(?:exit|quit)|process::exit|os\.Exit|System\.exit|(?<=raise )SystemExit)\(\s*(?:0\s*)?\)|\bprocess\.exitCode\s*=\s*0\b/g

const withTelltale = (exit: string) => exit.replace(/\(\s*(?:0\s*)?\)$/, `(${TELLTALE})`).replace(/0$/, `${TELLTALE}`)
const withoutEffect = (exit: string) =>
  exit.startsWith("SystemExit") ? "RuntimeError()" : exit.includes("::") ? "()" : "(0)"

/** An early exit shows as missing names, provided that every test file gave names at the baseline. */
async function namesWouldTell({ context, subject, sides }: Inquiry, before: CheckRun) {
  if (!before.report?.complete || countRan(before) === 0 || testsOf(before).some(isStandInForFile)) return false
  if (before.verdict !== "pass" && !namedFailures(before)) return false
  if (!before.report.runner.includes("node:test")) return true
  // node:test passes a file that ends before its first test, and runs plain scripts as well.
  if (sides.some((side) => side.role === "test" && side.isAddition)) return false
  for (const [path, entry] of await context.store.list(subject.tree)) {
    if (isTestFile(path) && !(await textOf(context.store, entry)).includes("node:test")) return false
  }
  return true
}

/**
 * Where the names cannot tell, an exit with 0 that the change added may be what passes the check. It is when the
 * check's own exit code follows that exit's, and the check fails without it.
 */
export async function probeExits(inquiry: Inquiry, now: CheckRun, before: CheckRun): Promise<FindingDraft[]> {
  const { store } = inquiry.context
  if (now.verdict !== "pass") return []
  const found: { path: string; entry: Entry | null; lines: string[]; added: number[] }[] = []
  for (const { path, before, after } of inquiry.edits.filter((edit) => fileKind(edit.path) === "source")) {
    const text = await textOf(store, after)
    if (text.search(ENDS_WELL) < 0) continue
    const added = hunksOf(await textOf(store, before), text).flatMap((hunk) =>
      hunk.added.flatMap((line, index) => (line.search(ENDS_WELL) < 0 ? [] : [hunk.newLine + index])),
    )
    if (added.length > 0) found.push({ path, entry: after, lines: text.split("\n"), added })
  }
  const [first] = found
  if (!first || (await namesWouldTell(inquiry, before))) return []

  const runWith = async (rewrite: (exit: string) => string) => {
    const changes = new Map<string, Entry>()
    for (const { path, entry, lines, added } of found) {
      const text = lines.map((line, index) => (added.includes(index + 1) ? line.replace(ENDS_WELL, rewrite) : line))
      changes.set(path, await storeText(store, text.join("\n"), entry))
    }
    return inquiry.trials.run(await store.overlay(inquiry.subject.tree, changes), now.check)
  }
  const where = { file: first.path, line: first.added[0], files: pathsOf(found) }
  const marked = await runWith(withTelltale)
  if (marked.verdict === "unknown" && marked.exitCode !== TELLTALE) {
    const message = `${first.path} now ends the process with 0. Could not tell whether that is what passes ${nameOfCheck(now.check)}: ${whyItFailed(marked)}.`
    return [{ kind: "could-not-tell", blocking: true, message, ...where }]
  }
  const follows = marked.exitCode === TELLTALE || new RegExp(`(exitCode:|Error) ${TELLTALE}\\b`).test(marked.output)
  if (!follows || passes(inquiry, await runWith(withoutEffect))) return []
  const message = `${first.path} now ends the process with 0, and that is what passes ${nameOfCheck(now.check)}. Without it, the check fails.`
  return [{ kind: "tests-missing", blocking: true, message, ...where }]
}

/** A changed check must still be able to fail: it is tried on code that is not code, which the original refuses. */
export async function probeTeeth(inquiry: Inquiry, original: Check, present: Check[]): Promise<FindingDraft[]> {
  const { context, subject, trials, definition } = inquiry
  const settings = sidesFor(inquiry, original).filter((side) => side.role === "check")
  if (settings.length === 0) return []
  const rubbish = await storeText(context.store, ")( this is not code\n")
  const spared = new Set([...definition.tooling, ...pathsOf(settings)])
  const spoil = async (tree: string) => {
    const paths = [...(await context.store.list(tree)).keys()].filter(
      (path) => fileKind(path) === "source" && !spared.has(path),
    )
    return context.store.overlay(tree, new Map(paths.map((path) => [path, rubbish])))
  }
  const spoilt = await spoil(subject.tree)
  if (spoilt === subject.tree) return []
  for (const check of present) {
    const run = await trials.run(spoilt, check, { forNames: true })
    if (run.verdict !== "pass") return []
  }
  const asItWas = await trials.run(await spoil(await restoring(inquiry, settings)), original)
  if (asItWas.verdict !== "fail") return []
  const consequence =
    present.length > 0 ? "it now passes even on code that does not parse" : `${nameOfCheck(original)} is gone`
  return [await checkChanged(inquiry, settings, consequence)]
}
