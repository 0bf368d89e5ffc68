/** A step of CI that could not start here before the change either says nothing about the change. */
import type { CheckRun } from "../../protocol/checks"
import { absentPackageIn } from "../checks/absent-package"
import { NOISE } from "../checks/excerpt"
import { withoutChecks } from "../checks/installed"
import { treeFiles } from "../checks/tree-files"
import type { Baseline, EvidenceContext, Subject } from "../evidence"
import { signatureOf } from "../evidence/run-cache"
import { ScratchRuns } from "../evidence/scratch-runs"

/** Its output, less its progress, the folder that it ran in and the numbers of lines. */
const wordsOf = ({ output }: CheckRun) =>
  output
    .split("\n")
    .filter((line) => !NOISE.test(line))
    .join("\n")
    .replace(/(?<![^\s'"`[(])(file:\/\/)?([A-Z]:)?[\\/][^'"`\n]*[\\/]/g, "")
    .replace(/(:|line )\d+/g, "$1")
    .trim()

async function packageLackedAllAlong(context: EvidenceContext, subject: Subject, baselines: Baseline[], now: CheckRun) {
  const { store, root } = context
  const { check } = now
  const name = await absentPackageIn(now, await treeFiles(store, subject.tree), root)
  for (const { tree, plan } of name ? baselines : []) {
    if (!plan.checks.some((old) => signatureOf(old) === signatureOf(check))) return undefined
    const scratchRuns = new ScratchRuns(context, [tree, subject.tree])
    const before = tree === subject.tree ? now : await scratchRuns.onBaseline(tree, check, { forNames: true })
    if ((await absentPackageIn(before, await treeFiles(store, tree), root)) !== name) return undefined
    // What it said before it met the gap may be a real failure, so every line is compared.
    if (wordsOf(now) !== wordsOf(before)) return undefined
  }
  return name
}

/** Moves those steps to "Not checked". One with tests goes only where another check with tests gave its verdict. */
export async function withoutUnstartable(context: EvidenceContext, subject: Subject, baselines: Baseline[]) {
  const decided = subject.runs.filter(
    ({ verdict, check }) => verdict === "pass" || (verdict === "fail" && !check.needs),
  )
  const hasOther = (withTests: boolean) => decided.some(({ check }) => check.runsTests || !withTests)
  const reasons = new Map<string, string>()
  for (const run of baselines.length > 0 ? subject.runs : []) {
    const isExtraStep = run.verdict !== "pass" && run.check.needs !== undefined && hasOther(run.check.runsTests)
    const name = isExtraStep && (await packageLackedAllAlong(context, subject, baselines, run))
    if (name) reasons.set(run.check.id, `${name} is not installed`)
  }
  if (reasons.size === 0) return subject
  const plan = { ...withoutChecks(subject.plan, reasons), unstartable: [...reasons.keys()] }
  return { ...subject, plan, runs: subject.runs.filter(({ check }) => !reasons.has(check.id)) }
}
