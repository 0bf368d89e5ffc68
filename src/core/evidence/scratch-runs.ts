import { once, uniq } from "es-toolkit"
import { type Check, type CheckRun, nameOf } from "../../protocol/checks"
import { didWorse, mayNeedUnconfined, refusalIn, skippedOnlyIn } from "./confinement-failures"
import { ConfinementPolicy } from "./confinement-policy"
import { differOnlyInUnreadDocs } from "./docs-read"
import { countRan, realTestsIn } from "./names"
import { Pace } from "./pace"
import { RunCache, signatureOf, WORKSPACE } from "./run-cache"
import { notRun } from "./scratch/copy"
import { findInstalled } from "./scratch/installed"
import type { ScratchPlan } from "./scratch/prepare"
import { Supplier } from "./scratch/supplier"
import { splitChange } from "./split"
import type { EvidenceContext, ScratchRun, Subject } from "./types"
import { nameOfCheck, nameOfTests, whyItFailed } from "./wording"

export const BASELINE = "The tests before the change"

type Setting = Pick<ScratchPlan, "confinement" | "withIgnored" | "watchesConnections">

export interface Purpose {
  /** For people who wait. */
  what?: string
  /** Just its names are wanted, so any failure on record will do. */
  forNames?: boolean
  /** The caller makes a control run of the very same tests, which tells whose fault a refusal is. */
  hasControl?: boolean
}

function keptOut(run: CheckRun, refusal: string): CheckRun {
  const reason = `That version seems to reach for a file or service outside its confinement (${refusal}).`
  return { ...run, verdict: "unknown", reason }
}

function howItFellShort(confined: CheckRun, now: CheckRun) {
  const skipped = skippedOnlyIn(confined, now)
  return confined.verdict === "pass" && skipped.length > 0
    ? `${nameOfCheck(now.check)} skips ${nameOfTests(skipped)} when confined`
    : `${nameOfCheck(now.check)} does not pass confined: ${whyItFailed(confined)}`
}

/** The extra runs for one change. Each happens at most once, and not at all when its outcome is on record. */
export class ScratchRuns {
  readonly policy: ConfinementPolicy
  private readonly cache: RunCache
  private readonly made = new Map<string, { place: string; tree: string; run: CheckRun }>()
  private readonly supplier: Supplier
  /** Set before the first run, to learn whether a clone would pass. */
  leavesOutIgnoredCode = false

  /** `trees` hold every file that is content, at either end of the change. */
  constructor(
    private readonly context: EvidenceContext,
    private readonly trees: string[],
    private readonly present?: Subject,
  ) {
    this.policy = new ConfinementPolicy(context)
    this.cache = new RunCache(context.cacheDir, context.root)
    this.supplier = new Supplier(context)
  }

  readonly installed = once(async () => {
    const { root, store, env } = this.context
    const lists = await Promise.all(this.trees.map((tree) => store.list(tree)))
    const installed = await findInstalled(root, new Set(lists.flatMap((list) => [...list.keys()])), env)
    return this.leavesOutIgnoredCode ? { ...installed, sources: [] } : installed
  })

  /** A failure on record is used only if a control run confirmed it. */
  async run(tree: string, check: Check, purpose: Purpose = {}): Promise<ScratchRun> {
    const terms = await this.policy.termsFor(check)
    if ("withheld" in terms) return notRun(check, terms.withheld)
    const { confinement } = terms
    // Only the sorting of failures asks what a run connected to.
    const watchesConnections = confinement !== null && this.presentRunOf(check)?.verdict === "fail"
    const setting = { confinement, watchesConnections }
    const run = await this.recallOrRun(tree, check, setting, purpose)
    const isLeftToCaller = purpose.hasControl && !run.timedOut
    return confinement && !isLeftToCaller ? this.allowForConfinement(tree, run, setting) : run
  }

  private presentRunOf(check: Check) {
    return this.present?.runs.find((run) => run.check.id === check.id)
  }

  private async placeOf({ confinement, withIgnored, watchesConnections }: Setting) {
    const { fingerprint } = await this.installed()
    const how = [confinement?.name ?? "unconfined", withIgnored && "with ignored", watchesConnections && "watched"]
    return [fingerprint, ...how].filter(Boolean).join(" ")
  }

  private async recallOrRun(tree: string, check: Check, setting: Setting, purpose: Purpose = {}): Promise<ScratchRun> {
    const place = await this.placeOf(setting)
    const key = `${place} ${tree} ${signatureOf(check)}`
    const made = this.made.get(key)
    if (made) return made.run
    await this.context.whenRecordIsWhole?.()
    const stored = await this.recall(place, tree, check)
    if (stored && (stored.run.verdict === "pass" || stored.isConfirmed || purpose.forNames)) return stored.run
    // What a passing run connected to is of no interest.
    const unwatched = setting.watchesConnections ? await this.recall(place.replace(/ watched$/, ""), tree, check) : null
    if (unwatched?.run.verdict === "pass") return unwatched.run
    const run = await this.buildAndRun(tree, check, setting, [], purpose.what)
    this.made.set(key, { place, tree, run })
    await this.keep(place, tree, run)
    return run
  }

  /** A run on this content, or on one that differs only in docs which the check does not read. */
  private async recall(place: string, tree: string, check: Check) {
    const stored = await this.cache.get(place, tree, check)
    if (stored) return stored
    for (const other of await this.cache.trees("copied", check)) {
      const alike = await this.cache.get(place, other, check)
      if (alike && (await differOnlyInUnreadDocs(this.context, other, tree, alike.run))) return alike
    }
    return null
  }

  /** A failure that confinement caused says nothing about the code. The control run shows whose it is. */
  private async allowForConfinement(tree: string, run: ScratchRun, setting: Setting): Promise<ScratchRun> {
    const { check } = run
    const now = this.presentRunOf(check)
    if (!this.present || !now) return run
    if (tree === this.present.tree) {
      if (didWorse(run, now) && (await this.isDueToConfinement(tree, run, setting)))
        this.policy.noteNeedsUnconfined(check, howItFellShort(run, now))
      return run
    }
    const refusal = refusalIn(run)
    if (refusal === null && !run.timedOut) return run
    const control = await this.run(this.present.tree, check)
    return refusal === null || refusalIn(control) !== null ? run : keptOut(run, refusal)
  }

  /** Whether confinement is why present content fell short in a copy, which also lacks the ignored files. */
  private async isDueToConfinement(tree: string, run: CheckRun, setting: Setting) {
    const { check } = run
    if (await this.policy.consent()) return didWorse(run, await this.recallOrRun(tree, check, { confinement: null }))
    if (refusalIn(run) !== null || run.timedOut || (await this.installed()).leftOut.length === 0) return true
    return !didWorse(run, await this.recallOrRun(tree, check, { ...setting, withIgnored: true }))
  }

  /** Neither reads nor writes the record. `first` run in the same copy. */
  async runAfresh(tree: string, check: Check, first: Check[] = []) {
    const terms = await this.policy.termsFor(check)
    return "withheld" in terms ? notRun(check, terms.withheld) : this.buildAndRun(tree, check, terms, first)
  }

  /** With every ignored file of the user's in reach. Null where that run could not be confined. */
  async runWithIgnored(tree: string, check: Check) {
    const terms = await this.policy.termsFor(check)
    if ("withheld" in terms || !terms.confinement) return null
    return this.recallOrRun(tree, check, { ...terms, withIgnored: true })
  }

  /** Only to learn which docs the check opens. */
  async watchDocs(tree: string, check: Check) {
    const terms = await this.policy.termsFor(check)
    if ("confinement" in terms && terms.confinement)
      await this.buildAndRun(tree, check, { ...terms, withIgnored: true })
  }

  /** For runs beside one in the user's tree, which `keep` alone puts on record. Null where the two could meet. */
  async apart(check: Check) {
    const terms = await this.policy.termsFor(check)
    if ("withheld" in terms || !terms.confinement?.hasOwnLoopback) return null
    const place = await this.placeOf(terms)
    return {
      recall: async (tree: string, one: Check) => (await this.recall(place, tree, one))?.run,
      run: (tree: string, one: Check) => this.make(tree, one, terms, []),
      keep: (tree: string, run: CheckRun) => this.keep(place, tree, run),
    }
  }

  /** Afresh, for content that has no run in the user's tree. The files on disk show whether the check can be confined. */
  async runAlone(tree: string, check: Check, onDisk: string): Promise<CheckRun> {
    const terms = await this.policy.termsFor(check)
    if ("withheld" in terms) return notRun(check, this.policy.explain() ?? terms.withheld)
    const run = await this.buildAndRun(tree, check, terms, [], nameOf(check))
    if (!terms.confinement || !mayNeedUnconfined(run)) return run
    const [refusal, hasConsent] = [refusalIn(run), await this.policy.consent()]
    if (!hasConsent && refusal === null) return run
    if (hasConsent && tree === onDisk) return this.buildAndRun(tree, check, { confinement: null })

    const control = tree === onDisk ? run : await this.buildAndRun(onDisk, check, terms)
    if (!mayNeedUnconfined(control)) return refusal === null ? run : keptOut(run, refusal)
    if (hasConsent) {
      const needsUnconfined = await this.isDueToConfinement(onDisk, control, terms)
      return needsUnconfined ? this.buildAndRun(tree, check, { confinement: null }) : run
    }
    this.policy.noteNeedsUnconfined(check, `${nameOfCheck(check)} does not pass confined: ${whyItFailed(run)}`)
    return { ...run, verdict: "unknown", reason: this.policy.explain() }
  }

  /** The same, unless it has passed there before. */
  async passesAlone(tree: string, check: Check, onDisk: string) {
    const place = `${(await this.installed()).fingerprint} alone`
    if (await this.recall(place, tree, check)) return true
    const run = await this.runAlone(tree, check, onDisk)
    if (run.verdict === "pass") await this.keep(place, tree, run)
    return run.verdict === "pass"
  }

  private async keep(place: string, tree: string, run: CheckRun) {
    await this.cache.put(place, tree, run, false)
    await this.cache.addTree("copied", tree, run.check)
  }

  private describe(tree: string) {
    if (tree === this.present?.tree) return "The same tests in a copy, as a control"
    return this.present && tree === this.trees[0] ? BASELINE : "A comparison in a copy"
  }

  private async buildAndRun(tree: string, check: Check, setting: Setting, first: Check[] = [], what?: string) {
    await this.context.onRun?.({ what: what ?? this.describe(tree), check, isInCopy: true })
    const { unreadDocs, ...run } = await this.make(tree, check, setting, first)
    // Old code may hang or be held back, which says nothing of the suite.
    if (!run.timedOut) await new Pace(this.context).note(run)
    const ranAll = run.verdict === "pass" && run.report?.complete !== false
    const hadIgnoredFiles = setting.withIgnored === true || (await this.installed()).leftOut.length === 0
    if (unreadDocs && ranAll)
      await this.cache.putUnreadDocs(check, { tree, paths: unreadDocs, testsRun: countRan(run), hadIgnoredFiles })
    return run
  }

  private async make(tree: string, check: Check, setting: Setting, builds: Check[]) {
    const watchesDocs = !check.isPartial && this.trees.includes(tree)
    const how = { ...setting, isLowPriority: this.context.isLowPriority, watchesDocs }
    return this.supplier.run({ tree, check, builds, installed: await this.installed(), ...how })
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
  async onBaseline(tree: string, check: Check, options: Purpose = {}) {
    const earlier = await this.inWorkspace(tree, check)
    return earlier?.verdict === "pass" ? earlier : this.run(tree, check, options)
  }

  /** The last run on this content in the user's tree, if it got far enough to say which tests there are. */
  async namingRunInWorkspace(tree: string, check: Check) {
    const run = await this.inWorkspace(tree, check)
    return run?.verdict === "pass" || (run?.report?.complete && realTestsIn(run).length > 0) ? run : null
  }

  /** A run that says which tests `tree` has, made only where none is on record. */
  async standingFor(tree: string, check: Check) {
    const known = (await this.namingRunInWorkspace(tree, check)) ?? (await this.equivalentRun(tree, check))
    return known ?? this.run(tree, check, { forNames: true })
  }

  /** The latest runs in the user's tree, passing or not, with their content. */
  async earlierRuns(check: Check) {
    const trees = uniq([...(await this.cache.trees("checked", check)), ...(await this.cache.trees("trusted", check))])
    const runs = await Promise.all(trees.map(async (tree) => ({ tree, run: await this.inWorkspace(tree, check) })))
    return runs.flatMap(({ tree, run }) => (run ? [{ tree, run }] : []))
  }

  /** A trusted run whose tests and check definition are those of `tree`. */
  async equivalentRun(tree: string, check: Check) {
    for (const trusted of await this.cache.trees("trusted", check)) {
      // Its content may have been pruned from the store since.
      const split = await splitChange(this.context.store, trusted, tree, [check]).catch(() => null)
      const run = split?.testEdits.length === 0 ? await this.inWorkspace(trusted, check) : null
      if (run?.verdict === "pass") return run
    }
    return null
  }
}
