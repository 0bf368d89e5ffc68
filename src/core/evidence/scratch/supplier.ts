import { commandLine } from "../../../protocol/checks"
import { absentPackageIn } from "../../checks/absent-package"
import { treeFiles } from "../../checks/tree-files"
import { countRan } from "../names"
import type { EvidenceContext } from "../types"
import { namedNeighbours } from "./beside"
import { buildSteps, lacksBuild, lacksSomething } from "./builds"
import type { ScratchPlan } from "./prepare"
import { runInCopy } from "./run"

type Plan = Omit<ScratchPlan, "neighbours">

/** Runs checks in copies, and gives a copy a build, or the folders beside the project, once a run has lacked them. */
export class Supplier {
  /** The ids of checks that got further after a build. */
  private readonly needsBuild = new Set<string>()
  private neighbours?: string[]

  constructor(private readonly context: EvidenceContext) {}

  async run(plan: Plan) {
    const { context } = this
    const { tree, check, installed } = plan
    if (installed.built.length === 0) return this.runWithNeighbours(plan)
    const files = await treeFiles(context.store, tree)
    const plain = this.needsBuild.has(check.id) ? null : await this.runWithNeighbours(plan)
    if (plain && !(await lacksBuild(plain, installed.built, files))) return plain
    if (plain && (await absentPackageIn(plain, files, context.root))) return plain
    const builds = await buildSteps(installed.built, files)
    const allowed = builds.filter((build) => context.mayRun?.(commandLine(build)) ?? true)
    if (plain && allowed.length === 0) return plain
    const run = await this.runWithNeighbours({ ...plan, builds: [...plan.builds, ...allowed] })
    if (run.verdict === "pass" || countRan(run) > countRan(plain)) this.needsBuild.add(check.id)
    return run
  }

  /** The search reads every file, so it waits until a run has lacked something. */
  private async runWithNeighbours(plan: Plan) {
    const run = await runInCopy(this.context, { ...plan, neighbours: this.neighbours ?? [] })
    if (this.neighbours || !lacksSomething(run)) return run
    const neighbours = await namedNeighbours(this.context.root, plan.installed.content)
    this.neighbours = neighbours
    return neighbours.length > 0 ? runInCopy(this.context, { ...plan, neighbours }) : run
  }
}
