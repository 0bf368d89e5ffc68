import type { Confinement } from "../../base/confinement"
import { type Check, type CheckRun, commandLine } from "../../protocol/checks"
import { treeFiles } from "../checks/tree-files"
import { Confines } from "./confines"
import { didWorse, mayBeHindered, refusalIn } from "./hindrance"
import { countRan } from "./names"
import { RunCache, signatureOf, WORKSPACE } from "./run-cache"
import { buildSteps, lacksBuild } from "./scratch/builds"
import { findInstalled, type Installed } from "./scratch/installed"
import { notRun, runInCopy } from "./scratch/run"
import { splitChange } from "./sides/split"
import type { EvidenceContext, Subject } from "./types"
import { nameOfCheck } from "./wording"

/** The extra runs of one inquiry. Each happens at most once, and not at all when its outcome is on record. */
export class Trials {
  readonly confines: Confines
  private readonly cache: RunCache
  private readonly made = new Map<string, { place: string; tree: string; run: CheckRun }>()
  /** The ids of checks that got further after a build. */
  private readonly needsBuild = new Set<string>()
  private found?: Promise<Installed>

  /** `trees` hold every file that is content, at either end of the change. */
  constructor(
    private readonly context: EvidenceContext,
    private readonly trees: string[],
    private readonly present?: Subject,
  ) {
    this.confines = new Confines(context)
    this.cache = new RunCache(context.cacheDir, context.root)
  }

  installed() {
    const { root, store, env } = this.context
    return (this.found ??= Promise.all(this.trees.map((tree) => store.list(tree))).then((lists) =>
      findInstalled(root, new Set(lists.flatMap((list) => [...list.keys()])), env),
    ))
  }

  /** A failure on record is used only if a control run confirmed it, or if just its names are wanted. */
  async run(tree: string, check: Check, { forNames = false } = {}): Promise<CheckRun> {
    const terms = await this.confines.termsFor(check)
    if ("withheld" in terms) return notRun(check, terms.withheld)
    const run = await this.recallOrRun(tree, check, terms.confinement, forNames)
    return terms.confinement ? this.allowForConfinement(tree, run) : run
  }

  private async recallOrRun(tree: string, check: Check, confinement: Confinement | null, forNames: boolean) {
    const place = `${(await this.installed()).fingerprint} ${confinement?.name ?? "unconfined"}`
    const key = `${place} ${tree} ${signatureOf(check)}`
    const made = this.made.get(key)
    if (made) return made.run
    const stored = await this.cache.get(place, tree, check)
    if (stored && (stored.run.verdict === "pass" || stored.isConfirmed || forNames)) return stored.run
    const run = await this.buildAndRun(tree, check, confinement)
    this.made.set(key, { place, tree, run })
    await this.cache.put(place, tree, run, false)
    return run
  }

  /** A failure that confinement caused says nothing about the code. The control run shows whose it is. */
  private async allowForConfinement(tree: string, run: CheckRun): Promise<CheckRun> {
    const { check } = run
    const now = this.present?.runs.find((other) => other.check.id === check.id)
    if (!this.present || !now) return run
    if (tree === this.present.tree) {
      if (didWorse(run, now)) this.confines.noteHindered(check, `${nameOfCheck(now.check)} does not pass confined`)
      return run
    }
    const refusal = refusalIn(run)
    if (refusal === null && !run.timedOut) return run
    const control = await this.run(this.present.tree, check)
    if (refusal === null || refusalIn(control) !== null) return run
    const reason = `That version reaches for a file or service outside its confinement (${refusal}).`
    return { ...run, verdict: "unknown", reason }
  }

  /** Neither reads nor writes the record. */
  async runAfresh(tree: string, check: Check) {
    const terms = await this.confines.termsFor(check)
    return "withheld" in terms ? notRun(check, terms.withheld) : this.buildAndRun(tree, check, terms.confinement)
  }

  /** Afresh, for content that has no run in the user's tree to compare with. */
  async runAlone(tree: string, check: Check): Promise<CheckRun> {
    const terms = await this.confines.termsFor(check)
    if ("withheld" in terms) return notRun(check, this.confines.explain() ?? terms.withheld)
    const run = await this.buildAndRun(tree, check, terms.confinement)
    if (!terms.confinement || !mayBeHindered(run)) return run
    if (await this.confines.consent()) return this.buildAndRun(tree, check, null)
    const refusal = refusalIn(run)
    if (refusal === null) return run
    this.confines.noteHindered(check, `${nameOfCheck(check)} does not pass confined (${refusal})`)
    return { ...run, verdict: "unknown", reason: this.confines.explain() }
  }

  /** Builds only for a check that has shown the need. */
  private async buildAndRun(tree: string, check: Check, confinement: Confinement | null) {
    const { context } = this
    const installed = await this.installed()
    const after = (builds: Check[]) => runInCopy(context, { tree, check, builds, installed, confinement })
    if (installed.built.length === 0) return after([])
    const files = await treeFiles(context.store, tree)
    const plain = this.needsBuild.has(check.id) ? null : await after([])
    if (plain && !(await lacksBuild(plain, installed.built, files))) return plain
    const builds = await buildSteps(installed.built, files)
    const allowed = builds.filter((build) => context.mayRun?.(commandLine(build)) ?? true)
    if (plain && allowed.length === 0) return plain
    const run = await after(allowed)
    if (run.verdict === "pass" || countRan(run) > countRan(plain)) this.needsBuild.add(check.id)
    return run
  }

  /** A control run has shown that scratch copies work for this check, so its failures are worth keeping. */
  async confirm(check: Check) {
    const made = [...this.made.values()].filter(({ run }) => run.check.id === check.id)
    // Runs made before the check was let out of its confinement are not what the control vouches for.
    const latest = made.at(-1)?.place
    for (const { place, tree, run } of made) {
      if (place === latest && run.verdict === "fail") await this.cache.put(place, tree, run, true)
    }
  }

  /** The last run on exactly this content in the user's own tree. */
  async inWorkspace(tree: string, check: Check) {
    return (await this.cache.get(WORKSPACE, tree, check))?.run ?? null
  }

  /** A failure in the user's tree may be long mended, by an install for one, so only a pass is taken from there. */
  async onBaseline(tree: string, check: Check, options: { forNames?: boolean } = {}) {
    const earlier = await this.inWorkspace(tree, check)
    return earlier?.verdict === "pass" ? earlier : this.run(tree, check, options)
  }

  /** A trusted run whose tests and check definition are those of `tree`. */
  async standIn(tree: string, check: Check) {
    for (const trusted of await this.cache.trustedTrees(check)) {
      // Its content may have been pruned from the store since.
      const split = await splitChange(this.context.store, trusted, tree, [check]).catch(() => null)
      const run = split?.sides.length === 0 ? await this.inWorkspace(trusted, check) : null
      if (run?.verdict === "pass") return run
    }
    return null
  }
}
