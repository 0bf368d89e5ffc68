/** Grades changed lines by what the tests do with them. docs/grades.md says what each grade takes. */
import { sortBy } from "es-toolkit"
import { messageOf } from "../../base/errors"
import { ALLOW_UNCONFINED } from "../../protocol/confinement"
import { isTestFile } from "../../toolchains/file-kinds"
import { BREAK_KINDS } from "../../toolchains/grading"
import { refusalIn } from "../evidence/confinement-failures"
import { openCopy } from "../evidence/scratch/copy"
import { Folders } from "../evidence/scratch/folders"
import type { ScratchPlan } from "../evidence/scratch/prepare"
import { ScratchRuns } from "../evidence/scratch-runs"
import { isHighRisk } from "../gate/patterns"
import { CoverageReports, mayWriteReport } from "./coverage-reports"
import { Lab } from "./lab"
import { doubtLinesOfLeftOutTests } from "./left-out-tests"
import { findReach, type Reach } from "./reach"
import type { GradingTask } from "./task"
import type { Sheet } from "./sheet"
import type { Target } from "./targets"
import { type Result, Trials } from "./trials"

/** The first grades are confirmed and shown after this long. Later batches are longer, to share more control runs. */
const FIRST_BATCH_MS = 8000
const OUT_OF_TIME = "Time ran out before this line was broken. `parallax prove` goes on from here."

const unmeasured = (reason: string): Result => ({ grade: "unmeasured", reason })

const hasRun = ({ probes, switches }: Target, reaches: Reach[]) =>
  [...probes, ...switches].some(({ id }) => reaches.some(({ hits }) => hits.has(id)))

/** What the control runs alone say. Null for a line that gets no grade, and undefined for one that is to be broken. */
function byReach(target: Target, reaches: Reach[], seenOptions: Set<string>): Result | null | undefined {
  if (hasRun(target, reaches)) return target.isInert ? null : undefined
  const doubt = reaches.find((reach) => reach.doubt)?.doubt
  if (doubt) return unmeasured(doubt)
  const option = target.builtWith.find((one) => !seenOptions.has(one))
  if (option) return unmeasured(`It needs \`${option}\`, and the check may be built without that.`)
  return target.isPartlyWatched ? unmeasured("No probe can be put on this line.") : { grade: "untested", runs: false }
}

/** This change's lines before earlier ones, then high-risk files, then decisions before values. */
const riskiestFirst = (targets: Target[], { context }: GradingTask) =>
  sortBy(targets, [
    ({ isEarlier }) => Number(isEarlier),
    ({ path }) => Number(!isHighRisk(path, context.config)),
    ({ switches }) => Math.min(...switches.map(({ kind }) => BREAK_KINDS.indexOf(kind))),
  ])

/** False when time ran out. */
async function breakLines(task: GradingTask, sheet: Sheet, trials: Trials, targets: Target[]) {
  const { context, budgetMs } = task
  const deadline = AbortSignal.timeout(budgetMs)
  const signal = AbortSignal.any([deadline, ...(context.signal ? [context.signal] : [])])
  const waiting = budgetMs > 0 ? riskiestFirst(targets, task) : []
  for (let batchMs = FIRST_BATCH_MS; waiting.length > 0 && !deadline.aborted; batchMs *= 2) {
    const batchEnds = performance.now() + batchMs
    try {
      for (let target; performance.now() < batchEnds && (target = waiting.shift());) await trials.try(target, signal)
    } catch (error) {
      if (!deadline.aborted) throw error
    }
    waiting.unshift(...(await trials.confirm()))
    for (const target of targets)
      sheet.set(target, trials.resultOf(target) ?? { ...unmeasured(OUT_OF_TIME), runs: true })
    if (waiting.length > 0) await task.onProgress?.()
  }
  return targets.every((target) => trials.resultOf(target))
}

/** Null when the tests need more than confinement allows, and may have it. */
async function gradeIn(task: GradingTask, sheet: Sheet, plan: ScratchPlan, runs: ScratchRuns) {
  const { context, tree, files, checks } = task
  const folders = await Folders.open(context.cacheDir)
  try {
    const lab = await Lab.in(await openCopy(context, plan, folders), sheet.openFiles(), files)
    const setting = { context, lab, files, built: plan.installed.built }
    const reaches: Reach[] = []
    const reports = new CoverageReports(lab.copy.ready.path, files)
    for (const check of checks) {
      const run = async () => findReach(setting, check, await runs.inWorkspace(tree, check))
      reaches.push(await (sheet.openOthers().length > 0 ? reports.watch(check, run) : run()))
    }
    await doubtLinesOfLeftOutTests(sheet, reaches, files)
    const refused = reaches.filter(({ run }) => plan.confinement && refusalIn(run) !== null)
    if (refused.length > 0 && (await runs.policy.consent())) return null
    for (const reach of refused)
      reach.doubt = `${reach.doubt} A person can allow unconfined runs with ${ALLOW_UNCONFINED}.`

    reports.fillIn(sheet, reaches.find(({ doubt }) => doubt)?.doubt)
    const toBreak: Target[] = []
    const open = sheet.openFiles().flatMap(({ targets }) => targets)
    const seenOptions = new Set(open.flatMap((target) => (hasRun(target, reaches) ? target.builtWith : [])))
    for (const target of open) {
      const result = byReach(target, reaches, seenOptions)
      if (result === undefined) toBreak.push(target)
      sheet.set(target, result === undefined ? { ...unmeasured(OUT_OF_TIME), runs: true } : result)
    }
    await task.onProgress?.()
    return await breakLines(task, sheet, new Trials(lab, reaches, files), toBreak)
  } finally {
    await folders.close()
  }
}

/** Nobody asked for grading in the background, so it runs no tests for a report that is unlikely to come. */
async function wantsReports({ checks, files, isInBackground }: GradingTask, sheet: Sheet) {
  if (sheet.openOthers().length === 0) return false
  return !isInBackground || (await Promise.all(checks.map((check) => mayWriteReport(check, files)))).includes(true)
}

/** Fills in the open lines of `sheet`. False when time ran out. Throws when `context.signal` aborts. */
export async function gradeLines(task: GradingTask, sheet: Sheet): Promise<boolean> {
  const { context, tree, files, checks } = task
  const [check] = checks
  if (sheet.openFiles().length === 0 && !(await wantsReports(task, sheet))) return true
  if (!check) {
    const hasTests = files.paths.some(isTestFile)
    sheet.setOpen(hasTests ? unmeasured("No check runs the project's tests.") : { grade: "untested", runs: false })
    return true
  }
  try {
    const runs = new ScratchRuns(context, [...task.bases, tree])
    const terms = await runs.policy.termsFor(check)
    if ("withheld" in terms) throw new Error(`${terms.withheld} A person can allow them with ${ALLOW_UNCONFINED}.`)
    const plan = {
      tree,
      check,
      builds: [],
      neighbours: [],
      installed: await runs.installed(),
      isLowPriority: task.isInBackground,
    }
    const confined = await gradeIn(task, sheet, { ...plan, ...terms, watchesConnections: !!terms.confinement }, runs)
    return confined ?? (await gradeIn(task, sheet, { ...plan, confinement: null }, runs)) ?? true
  } catch (error) {
    context.signal?.throwIfAborted()
    sheet.setOpen(unmeasured(messageOf(error)))
    return true
  }
}
