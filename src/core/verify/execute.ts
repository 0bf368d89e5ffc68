import { partition, sumBy } from "es-toolkit"
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import type { Change } from "../../protocol/change"
import { type Check, type CheckRun, nameOf, type Verdict } from "../../protocol/checks"
import type { WorkspaceState } from "../../protocol/workspace"
import { surroundingsOf } from "../change/alerts"
import { failureExcerpt } from "../checks/excerpt"
import { runCheck } from "../checks/run"
import { secretsOnDisk } from "../checks/secret-files"
import type { EvidenceContext, Subject } from "../evidence"
import { Pace } from "../evidence/pace"
import { describeOldErrors } from "../evidence/old-errors"
import { lacksSomething } from "../evidence/scratch/builds"
import type { Workspace } from "../journal/workspace"
import { observe } from "../tracking/observe"
import { weigh } from "./findings"
import { inPlaceOfOrigin } from "./in-place-of-origin"
import { type EarlyFailure, findEarlyFailure } from "./nearest-first"
import { type Job, planJob } from "./plan"
import type { Outcome } from "./record"
import { inStepWith, runPlan } from "./run-plan"
import { runSideBySide } from "./side-by-side"
import { findStandIns } from "./stand-ins"
import { type Output, stepsFor } from "./stand-ins/builds"
import type { Ran } from "./stand-ins/types"
import { StandingPasses } from "./standing-pass"
import { distrustTimeStamps } from "./time-stamps"
import { sortWrites } from "./writes"

const EXCERPT_CHARS = 3000
const FAILURES_KEPT = 100
const NOT_CHECKED_KEPT = 50

/** Runs the checks in the user's tree, once more if the content moved under them, and weighs the result. */
export async function execute(
  workspace: Workspace,
  context: EvidenceContext,
  change: Change,
  planned: Job,
  { mayStopEarly }: { mayStopEarly: boolean },
): Promise<Outcome> {
  let job = planned
  let lastTime = new Set<string>()
  const outputs: string[] = []
  for (;;) {
    await distrustTimeStamps(workspace, job)
    const [before, startedAt] = [await workspace.journal.read(), Date.now()]
    const standing = new StandingPasses(context, job, before)
    const { plan, runs, early } = await buildAndRun(workspace, context, job, standing, mayStopEarly)
    const result = summarise(runs, { plan })
    const { seen, state, writes } = await sortWritesOfCheck(workspace, job, lastTime)
    outputs.push(...writes.outputs)
    const unknown = (reason: string): Outcome => ({ ...result, verdict: "unknown", reason, outputs, tree: seen.tree })
    if (result.verdict === "unknown")
      return { ...result, outputs, ...(writes.content.length === 0 && { tree: seen.tree }) }
    if (writes.content.length > 0 && lastTime.size > 0) {
      return unknown(
        `${some(writes.content)} changed while the check ran, twice over. Stop what is writing there, then verify again.`,
      )
    }
    const next = seen.tree === job.seen.tree ? job : await planJob(workspace, state, change, seen, context.env)
    if (writes.content.length === 0) {
      // The runs answer the plan that they were made for, whatever a report on disk would add to it.
      job = { ...next, plan, outputs: job.outputs, baselines: inStepWith({ plan }, next.baselines) }
      const ran = { ...result, outputs, tree: seen.tree, basis: job.basis, files: job.files }
      if (early) {
        const failing = { old: [], new: early.fresh }
        return { ...ran, reason: early.reason, failing, surroundings: surroundingsOf(before) }
      }
      await standing.note(runs)
      try {
        return { ...ran, ...(await weighAll(workspace, before, { context, job, runs, startedAt }, result.verdict)) }
      } catch (error) {
        // Cancelling the extra runs does not take back a failure.
        if (result.verdict === "fail" && context.signal?.aborted)
          return { ...ran, surroundings: surroundingsOf(before) }
        throw error
      }
    }
    if (next.commands.some((command) => !planned.commands.includes(command))) {
      return unknown("The project's checks changed while they ran. Verify again.")
    }
    context.onOutput?.(`\n${some(writes.content)} changed while the check ran, so it runs once more.\n`)
    lastTime = new Set(writes.content)
    job = next
  }
}

async function weighAll(workspace: Workspace, before: WorkspaceState, ran: Ran, verdict: Verdict) {
  const { failures, ...weighed } = await weigh(workspace, ran.context, { job: ran.job, runs: ran.runs, verdict })
  const couldHold = verdict === "pass" || failures?.new.length === 0
  const { findings, surroundings, taintsBaseline } = await findStandIns(workspace, before, { ...ran, couldHold })
  const failing = taintsBaseline ? null : failures
  return { ...weighed, surroundings, failing, findings: [...findings, ...weighed.findings] }
}

/** A build that does not pass takes the place of the checks, which would run on an older one. */
async function buildAndRun(
  { paths }: Workspace,
  context: EvidenceContext,
  job: Job,
  standing: StandingPasses,
  mayStopEarly: boolean,
) {
  const { plan, seen, subject, baselines, outputs } = job
  const content = new Set((await context.store.list(seen.tree)).keys())
  const pace = new Pace(context)
  async function run(check: Check, what = nameOf(check)) {
    await context.onRun?.({ what, check })
    const secrets = await secretsOnDisk(context.root, content)
    const launcher = paths.copy ? await inPlaceOfOrigin(paths.copy, check, content, context.env) : undefined
    const ran = await runCheck(check, { ...context, secrets, launcher, ...(await pace.limitsFor(check)) })
    await pace.note(ran)
    return ran
  }
  // Before any build, which rewrites ignored files.
  const passes = await standing.take(plan.checks)
  async function after(built: Output[]): Promise<Pick<Subject, "plan" | "runs"> & { early?: EarlyFailure }> {
    for (const step of stepsFor(built)) {
      const build = await run(step, `The build, ${nameOf(step)}`)
      if (build.verdict !== "pass") return { plan, runs: [build] }
    }
    const toRun = { ...job, plan: { ...plan, checks: plan.checks.filter((check) => !passes.has(check)) } }
    const runNearest = (part: Check) => run(part, "The tests nearest the change")
    const early = mayStopEarly && (await findEarlyFailure(context, toRun, runNearest))
    if (early) return { plan, runs: [early.run], early }
    const runWhole = async (check: Check) => passes.get(check) ?? runSideBySide(context, job, check, run)
    return runPlan(context, { tree: subject, plan }, baselines, runWhole)
  }
  // What was never built cannot stand in, and the tests may not need it.
  const [unbuilt, onDisk] = partition(outputs, ({ isOnDisk }) => !isOnDisk)
  const first = await after(onDisk)
  return stepsFor(unbuilt).length > 0 && first.runs.some(lacksSomething) ? after(outputs) : first
}

function sortWritesOfCheck(workspace: Workspace, job: Job, lastTime: Set<string>) {
  return workspace.journal.transact(async (draft) => {
    const { seen, edits } = await observe(workspace, draft)
    const known = new Set(draft.state.outputs)
    const written = seen.tree === job.seen.tree ? [] : await workspace.store.diff(job.seen.tree, seen.tree)
    // Only what nobody else accounts for, and that no earlier look has recorded, can be the check's.
    const unclaimed = new Set(pathsOf(edits.filter(({ author }) => author !== "user" && author.length === 0)))
    const byOthers = new Set(pathsOf(written).filter((path) => !unclaimed.has(path)))
    const writes = sortWrites(
      written.filter(({ path }) => !known.has(path)),
      { byOthers, lastTime },
    )
    if (writes.leftOut.length > 0) draft.append({ type: "outputs-found", paths: writes.leftOut })
    const outputs = [...pathsOf(written).filter((path) => known.has(path)), ...writes.outputs]
    return { seen, state: draft.state, writes: { ...writes, outputs } }
  })
}

/** One failing check fails the whole, and only all passing passes. */
export function summarise(runs: CheckRun[], { plan }: Pick<Job, "plan">): Outcome {
  const worst = (["fail", "unknown"] as Verdict[]).flatMap((verdict) => runs.filter((run) => run.verdict === verdict))
  const deciding = worst[0] ?? runs.find((run) => run.check.runsTests) ?? runs[0]
  const notChecked = [...runs.filter((run) => run.hasOldErrors).map(describeOldErrors), ...(plan.notChecked ?? [])]
  const gaps = notChecked.length > 0 && { notChecked: notChecked.slice(0, NOT_CHECKED_KEPT) }
  if (!deciding) {
    const reason = plan.advice ?? "No check covers these files."
    return { verdict: "skipped", command: null, args: [], reason, ...gaps }
  }
  const { check, verdict, exitCode, output, truncated, reason } = deciding
  const limitMs = runs.find((run) => run.timedOut)?.limitMs
  if (verdict === "pass" && runs.length < plan.checks.length)
    return { verdict: "unknown", reason: "The check was cancelled." }
  return {
    verdict,
    command: check.command,
    args: check.args,
    exitCode,
    output,
    truncated,
    reason,
    ...gaps,
    timedOut: runs.some((run) => run.timedOut),
    ...(limitMs && { timeoutMs: limitMs }),
    durationMs: sumBy(runs, (run) => run.durationMs),
    excerpt: worst.map((run) => failureExcerpt(run, EXCERPT_CHARS / worst.length)).join("\n\n"),
    failures: worst.flatMap((run) => run.failures).slice(0, FAILURES_KEPT),
    runs: runs.map((run) => ({
      check: run.check,
      verdict: run.verdict,
      exitCode: run.exitCode,
      durationMs: run.durationMs,
      counts: run.report?.counts ?? null,
      isReused: run.isReused,
    })),
  }
}
