import { mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { ParallaxError } from "../../base/errors"
import { pathsOf } from "../../base/lists"
import { count, shortId } from "../../base/words"
import { checksOn } from "../../core/checks/installed"
import { treeFiles } from "../../core/checks/tree-files"
import { parseConfig, settingsOf } from "../../core/config/parse"
import { gatherEvidence, runInScratch } from "../../core/evidence"
import type { Workspace } from "../../core/journal/workspace"
import type { Range } from "../../core/snapshots/commits"
import type { Repository } from "../../core/snapshots/repository"
import { CONFIG_PATH } from "../../core/store/paths"
import { commandsOf } from "../../core/trace/receipt-words"
import { isCiMachine, unconfinedAnswer } from "../../core/verify/consent"
import { summarise } from "../../core/verify/execute"
import { notCovered } from "../../core/verify/findings"
import { findingsOnPlan } from "../../core/verify/plan-findings"
import { inStepWith, runPlan } from "../../core/verify/run-plan"
import { evidenceContext } from "../../core/verify/verify"
import type { Environment, Failure, NotChecked, Verdict } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import { configAt, contentOf } from "./content"
import { ranNoTests } from "./statement"

export interface Rerun {
  state: "verified" | "flagged" | "failed" | "inconclusive"
  verdict: Verdict
  reason: string
  findings: FindingDraft[]
  failures: Failure[]
  excerpt: string
  notChecked: NotChecked[]
}

const CONFIG_CHANGED: FindingDraft = {
  kind: "config-changed",
  blocking: true,
  message: `${CONFIG_PATH} changes which checks count, or is not valid. The base's checks ran instead.`,
  file: CONFIG_PATH,
  files: [],
}

/** Judges the tip against the base in scratch copies. It reads no note, receipt, ruling or record of an earlier run. */
export async function rerun(
  workspace: Workspace,
  repository: Repository,
  { base, tip }: Range,
  { env, signal }: { env: Environment; signal?: AbortSignal },
): Promise<Rerun> {
  const { root, store } = workspace
  const { config, error } = parseConfig(await configAt(repository, base))
  if (!config)
    throw new ParallaxError(`The base's config decides the checks, and it is not valid. ${error}`, "CORRUPT_DATA")
  const own = parseConfig(await configAt(repository, tip)).config
  const ofConfig = own && settingsOf(own) === settingsOf(config) ? [] : [CONFIG_CHANGED]

  const tree = await contentOf(store, repository, tip, (await store.snapshot()).tree, { isBase: false })
  const before = await contentOf(store, repository, base, tree, { isBase: true })
  const files = pathsOf(await store.diff(before, tree))
  const discover = async (one: string) => checksOn({ root, env }, await treeFiles(store, one), files, config.checks)
  const planned = { tree, plan: await discover(tree) }
  const original = { tree: before, plan: await discover(before) }
  const cacheDir = await mkdtemp(join(tmpdir(), "parallax-rerun-"))
  try {
    const answer = (await unconfinedAnswer(workspace)) ?? ((await isCiMachine(workspace, env)) || null)
    const mayRunUnconfined = () => Promise.resolve(answer)
    const context = { ...evidenceContext(workspace, { config, env, signal }), cacheDir, mayRunUnconfined }
    const { plan, runs } = await runPlan(context, planned, [original], (check) => runInScratch(context, tree, check))
    const outcome = summarise(runs, { plan })
    const { verdict, failures = [], excerpt = "", notChecked = [] } = outcome
    const result = { verdict, failures, excerpt, notChecked, findings: ofConfig }
    const commands = commandsOf({ command: null, args: [], runs: [], ...outcome })
    if (verdict === "fail") return { ...result, state: "failed", reason: `${commands} fails on ${shortId(tip.id)}.` }
    const [baseline = original] = inStepWith({ plan }, [original])
    if (verdict === "skipped" && baseline.plan.checks.length > 0)
      return { ...result, state: "flagged", reason: `${shortId(tip.id)} removes the check that its base had.` }
    if (verdict !== "pass") {
      const reason = `${shortId(tip.id)} could not be checked. ${outcome.reason}`
      return { ...result, excerpt: excerpt.replaceAll(outcome.reason ?? "", "").trim(), state: "inconclusive", reason }
    }

    const evidence = await gatherEvidence(context, { tree, plan, runs }, baseline)
    const ofPlan = findingsOnPlan({ plan, files, baselines: [baseline] }, runs, evidence.findings)
    const findings = [...ofConfig, ...evidence.findings, ...notCovered({ plan, files }), ...ofPlan]
    const blocking = findings.filter((finding) => finding.blocking).length
    const passes = `${commands} passes on ${shortId(tip.id)}, judged against ${base ? shortId(base.id) : "an empty project"}`
    return blocking > 0
      ? { ...result, findings, state: "flagged", reason: `${passes}, but with ${count(blocking, "blocking finding")}.` }
      : {
          ...result,
          findings,
          state: "verified",
          reason: `${passes}${ranNoTests(findings) ? ", but no tests ran" : ""}.`,
        }
  } finally {
    await rm(cacheDir, { recursive: true, force: true, maxRetries: 3 })
  }
}
