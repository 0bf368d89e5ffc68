import { type Check, type CheckRun, commandLine } from "../../protocol/checks"
import { treeFiles } from "../checks/tree-files"
import { countRan } from "./names"
import { RunCache, signatureOf, WORKSPACE } from "./run-cache"
import { buildSteps, lacksBuild } from "./scratch/builds"
import { findInstalled, type Installed } from "./scratch/installed"
import { runInCopy } from "./scratch/run"
import { splitChange } from "./sides/split"
import type { EvidenceContext } from "./types"

/** The extra runs of one inquiry. Each happens at most once, and not at all when its outcome is on record. */
export class Trials {
  private readonly cache: RunCache
  private readonly made = new Map<string, { tree: string; run: CheckRun }>()
  /** The ids of checks that got further after a build. */
  private readonly needsBuild = new Set<string>()
  private found?: Promise<Installed>

  /** `trees` hold every file that is content, at either end of the change. */
  constructor(
    private readonly context: EvidenceContext,
    private readonly trees: string[],
  ) {
    this.cache = new RunCache(context.cacheDir, context.root)
  }

  installed() {
    const { root, store, env } = this.context
    return (this.found ??= Promise.all(this.trees.map((tree) => store.list(tree))).then((lists) =>
      findInstalled(root, new Set(lists.flatMap((list) => [...list.keys()])), env),
    ))
  }

  /** A failure on record is used only if a control run confirmed it, or if just its names are wanted. */
  async run(tree: string, check: Check, { forNames = false } = {}) {
    const key = `${tree} ${signatureOf(check)}`
    const made = this.made.get(key)
    if (made) return made.run
    const installed = await this.installed()
    const stored = await this.cache.get(installed.fingerprint, tree, check)
    if (stored && (stored.run.verdict === "pass" || stored.isConfirmed || forNames)) return stored.run
    const run = await this.runAfresh(tree, check)
    this.made.set(key, { tree, run })
    await this.cache.put(installed.fingerprint, tree, run, false)
    return run
  }

  /** Neither reads nor writes the record. Builds only for a check that has shown the need. */
  async runAfresh(tree: string, check: Check) {
    const { context } = this
    const installed = await this.installed()
    if (installed.built.length === 0) return runInCopy(context, tree, check, installed)
    const files = await treeFiles(context.store, tree)
    const plain = this.needsBuild.has(check.id) ? null : await runInCopy(context, tree, check, installed)
    if (plain && !(await lacksBuild(plain, installed.built, files))) return plain
    const builds = await buildSteps(installed.built, files)
    const allowed = builds.filter((build) => context.mayRun?.(commandLine(build)) ?? true)
    if (plain && allowed.length === 0) return plain
    const run = await runInCopy(context, tree, check, installed, allowed)
    if (run.verdict === "pass" || countRan(run) > countRan(plain)) this.needsBuild.add(check.id)
    return run
  }

  /** A control run has shown that scratch copies work for this check, so its failures are worth keeping. */
  async confirm(check: Check) {
    const { fingerprint } = await this.installed()
    for (const { tree, run } of this.made.values()) {
      if (run.check.id === check.id && run.verdict === "fail") await this.cache.put(fingerprint, tree, run, true)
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
