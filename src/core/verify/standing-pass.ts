/** A slow check is not run again where nothing that it reads has changed since it passed. */
import { once } from "es-toolkit"
import type { Check, CheckRun } from "../../protocol/checks"
import type { WorkspaceState } from "../../protocol/workspace"
import { surroundingsOf } from "../change/alerts"
import type { EvidenceContext } from "../evidence"
import { differOnlyInUnreadDocs, isWorthWatching } from "../evidence/docs-read"
import { Pace } from "../evidence/pace"
import { RunCache } from "../evidence/run-cache"
import { ScratchRuns } from "../evidence/scratch-runs"
import { stampOfAll } from "./ignored-stamp"
import type { Job } from "./plan"

export class StandingPasses {
  private readonly cache: RunCache

  constructor(
    private readonly context: EvidenceContext,
    private readonly job: Job,
    private readonly state: WorkspaceState,
  ) {
    this.cache = new RunCache(context.cacheDir, context.root)
  }

  /** All that lies outside the content. Null when that is too much to look at. */
  private async surroundings() {
    const { fingerprint, leftOut } = await new ScratchRuns(this.context, [this.job.subject]).installed()
    const ignored = await stampOfAll(
      this.context.root,
      leftOut.filter((path) => !this.state.outputs.includes(path)),
    )
    return ignored && `${fingerprint} ${ignored} ${surroundingsOf(this.state)}`
  }

  private readonly surroundingsAtStart = once(() => this.surroundings())

  /** Whoever asks twice about the very same commit, base and files wants to see the check run. */
  private get occasion() {
    const { seen, subject, baselines } = this.job
    return [seen.head?.commit, subject, baselines.at(-1)?.tree].join(" ")
  }

  private async find(check: Check): Promise<CheckRun | null> {
    const last = (await new Pace(this.context).isSlow(check)) && (await this.cache.lastRun(check))
    if (!last || last.occasion === this.occasion) return null
    // A separate build may read the docs, and hand the tests what it made of them.
    if (this.job.outputs.length > 0 && last.tree !== this.job.subject) return null
    const stands =
      (await differOnlyInUnreadDocs(this.context, last.tree, this.job.subject, last.run)) &&
      last.surroundings === (await this.surroundingsAtStart())
    return stands ? { ...last.run, check, isReused: true } : null
  }

  /** The passes that stand. Any other is forgotten, so that none outlives a later run that does not end in one. */
  async take(checks: Check[]) {
    const passes = new Map<Check, CheckRun>()
    for (const check of checks) {
      const pass = await this.find(check)
      if (pass) passes.set(check, pass)
      else await this.cache.forgetLastRun(check)
    }
    return passes
  }

  async note(runs: CheckRun[]) {
    const pace = new Pace(this.context)
    const look = once(() => this.surroundings())
    for (const run of runs) {
      const surroundings =
        run.verdict === "pass" && !run.hasOldErrors && (await pace.isSlow(run.check)) && (await look())
      if (surroundings)
        await this.cache.putLastRun(run.check, { run, tree: this.job.subject, occasion: this.occasion, surroundings })
    }
  }
}

/** After a pass, so that a later edit of docs alone need not wait for the check. */
export async function learnDocsRead(context: EvidenceContext, { subject, plan }: Job) {
  const runs = new ScratchRuns({ ...context, onOutput: undefined, isLowPriority: true }, [subject])
  for (const check of plan.checks) {
    const last = await new RunCache(context.cacheDir, context.root).lastRun(check)
    if (last && (await isWorthWatching(context, subject, last.run))) await runs.watchDocs(subject, check)
  }
}
