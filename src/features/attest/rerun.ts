/** Judges a branch by running its checks. It reads no note or receipt. */
import { mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { ParallaxError } from "../../base/errors"
import { shortId } from "../../base/words"
import { parseConfig, settingsOf } from "../../core/config/parse"
import type { EvidenceContext } from "../../core/evidence"
import { gradeTree } from "../../core/grades/tree"
import type { Workspace } from "../../core/journal/workspace"
import type { Commit, Range } from "../../core/snapshots/commits"
import type { Repository } from "../../core/snapshots/repository"
import { CONFIG_PATH } from "../../core/store/paths"
import { commandsOf, describeBlocking } from "../../core/trace/receipt-words"
import { isCiMachine, unconfinedAnswer } from "../../core/verify/consent"
import { evidenceContext } from "../../core/verify/context"
import { checkInCopy } from "../../core/verify/in-copy"
import type { Environment, Failure, NotChecked, Verdict } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import type { GradedLines } from "../../protocol/grades"
import type { Receipt } from "../../protocol/receipts"
import { configAt, contentOf } from "./content"
import { ranNoTests } from "./statement"

export interface RerunFinding extends FindingDraft {
  /** Who answered this question with yes. It then blocks no more. */
  approvedBy?: string
}

export interface Rerun {
  state: "verified" | "flagged" | "failed" | "inconclusive"
  verdict: Verdict
  reason: string
  files: string[]
  runs: Receipt["runs"]
  findings: RerunFinding[]
  failures: Failure[]
  excerpt: string
  notChecked: NotChecked[]
  grades: GradedLines | null
}

export interface RerunRequest {
  env: Environment
  signal?: AbortSignal
  withGrades?: boolean
  /** Of these ids of questions, gives those that are approved, and by whom. */
  approvalsFor?: (ids: string[]) => Promise<Map<string, string>>
}

/** What is judged: a commit, or the files on disk. */
export interface Tip {
  name: string
  tree: string
  config: string | null
  isOnDisk?: boolean
}

const CONFIG_CHANGED: FindingDraft = {
  kind: "config-changed",
  blocking: true,
  message: `${CONFIG_PATH} changes which checks count, or is not valid. The base's checks ran instead.`,
  file: CONFIG_PATH,
  files: [],
}

async function withApprovals(findings: FindingDraft[], { approvalsFor }: RerunRequest): Promise<RerunFinding[]> {
  const ids = findings.flatMap(({ question }) => question?.id ?? [])
  const approvals = ids.length > 0 ? await approvalsFor?.(ids) : undefined
  return findings.map((finding) => {
    const approvedBy = approvals?.get(finding.question?.id ?? "")
    return approvedBy ? { ...finding, blocking: false, approvedBy } : finding
  })
}

async function judge(
  context: EvidenceContext,
  tip: Tip,
  base: { name: string; tree: string },
  asked: RerunRequest,
): Promise<Rerun> {
  const { config } = context
  const own = parseConfig(tip.config).config
  const ofConfig = own && settingsOf(own) === settingsOf(config) ? [] : [CONFIG_CHANGED]
  const { files, plan, baseline, outcome, weigh } = await checkInCopy(context, { ...tip, base: base.tree })
  const { verdict, runs = [], failures = [], excerpt = "", notChecked = [] } = outcome
  const result = { verdict, files, runs, failures, excerpt, notChecked, findings: ofConfig, grades: null }
  const commands = commandsOf({ command: null, args: [], runs, ...outcome })
  if (verdict === "fail") return { ...result, state: "failed", reason: `${commands} fails on ${tip.name}.` }
  if (verdict === "skipped" && baseline.plan.checks.length > 0)
    return { ...result, state: "flagged", reason: `The check that ${base.name} had is gone in ${tip.name}.` }
  if (verdict !== "pass") {
    const reason = `No verdict on ${tip.name}. ${outcome.reason}`
    return { ...result, excerpt: excerpt.replaceAll(outcome.reason ?? "", "").trim(), state: "inconclusive", reason }
  }

  const weighed = await weigh()
  const findings = await withApprovals([...ofConfig, ...weighed.findings, ...weighed.standIns], asked)
  const graded =
    asked.withGrades && (await gradeTree(context, tip.tree, [base.tree], plan.checks, config.gradeBudgetMs))
  const passed = { ...result, findings, grades: graded ? { ...graded.sheet.lines(), complete: graded.complete } : null }
  const passes = `${commands} passes on ${tip.name}, judged against ${base.name}`
  return findings.some(({ blocking }) => blocking)
    ? { ...passed, state: "flagged", reason: `${passes}, but ${describeBlocking(findings)}.` }
    : { ...passed, state: "verified", reason: `${passes}${ranNoTests(findings) ? ", but no tests ran" : ""}.` }
}

export async function rerunOn(
  workspace: Workspace,
  repository: Repository,
  tip: Tip,
  base: Commit | null,
  asked: RerunRequest,
) {
  const { env, signal } = asked
  const { config, error } = parseConfig(await configAt(repository, base))
  if (!config)
    throw new ParallaxError(`The base's config decides the checks, and it is not valid. ${error}`, "CORRUPT_DATA")
  const tree = await contentOf(workspace.store, repository, base, tip.tree, { isBase: true })
  const cacheDir = await mkdtemp(join(tmpdir(), "parallax-rerun-"))
  try {
    const answer = (await unconfinedAnswer(workspace)) ?? ((await isCiMachine(workspace, env)) || null)
    const mayRunUnconfined = () => Promise.resolve(answer)
    const context = { ...evidenceContext(workspace, { config, env, signal }), cacheDir, mayRunUnconfined }
    return await judge(context, tip, { name: base ? shortId(base.id) : "an empty project", tree }, asked)
  } finally {
    await rm(cacheDir, { recursive: true, force: true, maxRetries: 3 })
  }
}

export async function rerun(workspace: Workspace, repository: Repository, { base, tip }: Range, asked: RerunRequest) {
  const { store } = workspace
  const tree = await contentOf(store, repository, tip, (await store.snapshot()).tree, { isBase: false })
  return rerunOn(
    workspace,
    repository,
    { name: shortId(tip.id), tree, config: await configAt(repository, tip) },
    base,
    asked,
  )
}
