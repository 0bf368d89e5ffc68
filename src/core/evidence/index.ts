/** Asks whether a pass means what it seems to. docs/evidence.md says what it asks. */
import { foldersOf, isWithin } from "../../base/files/paths"
import { pathsOf } from "../../base/lists"
import type { Check, CheckRun } from "../../protocol/checks"
import { ALLOW_UNCONFINED } from "../../protocol/confinement"
import type { FindingDraft } from "../../protocol/findings"
import { findTestsNotRun } from "./added-tests"
import { type ChangeUnderTest, presentRun } from "./change"
import type { ConfinementPolicy } from "./confinement-policy"
import { findCodeForTheTest } from "./for-the-test"
import { doubtLargeFiles } from "./large-files"
import { contradiction, findMissingTests } from "./missing-tests"
import { sortFailures } from "./old-failures"
import { openChange } from "./open-change"
import { tryOriginals } from "./originals"
import { probeCanFail, probeExits } from "./probes"
import { findProof, type Pair } from "./proof"
import { questionsOf, rearrangements } from "./questions"
import { RunCache, signatureOf, WORKSPACE } from "./run-cache"
import { ScratchRuns } from "./scratch-runs"
import { askAboutSuppressions } from "./suppressions"
import type { Baseline, Evidence, EvidenceContext, Subject } from "./types"
import { nameOfCheck } from "./wording"

export type { Baseline, Evidence, EvidenceContext, Subject }

const isNew = ({ baseline }: ChangeUnderTest, run: CheckRun) =>
  baseline.plan.checks.every((check) => signatureOf(check) !== signatureOf(run.check))

/** The present runs that do the work of a baseline check: its own, or those of the checks that took its place. */
async function successorsOf(change: ChangeUnderTest, check: Check) {
  const own = presentRun(change, check)
  if (own) return [own]
  const existing = foldersOf((await change.context.store.list(change.baseline.tree)).keys())
  return change.subject.runs.filter(
    (run) => isNew(change, run) && isWithin(check.dir, run.check.dir) && existing.has(run.check.dir),
  )
}

/** A finding on the same files as a probe's stands for both, and says both. A doubt cannot stand for a fact. */
function withProbed(findings: FindingDraft[], probed: FindingDraft[]) {
  const all = [...findings]
  for (const probe of probed) {
    const standsFor = ({ blocking, question, kind, files }: FindingDraft) =>
      blocking &&
      !question &&
      (kind !== "could-not-tell" || kind === probe.kind) &&
      probe.files.every((file) => files.includes(file))
    const said = all.find(standsFor)
    if (said) all[all.indexOf(said)] = { ...said, message: `${said.message} ${probe.message}` }
    else all.push(probe)
  }
  return all
}

async function examine(change: ChangeUnderTest, check: Check) {
  const successors = await successorsOf(change, check)
  const originals = await tryOriginals(change, check)
  const findings = [...originals.findings]
  // The probes run beside other findings too, since accepting those makes no new run.
  const probed: FindingDraft[] = []
  const pairs: Pair[] = []

  if (check.runsTests) {
    const now =
      successors.find((run) => run.report) ??
      successors[0] ??
      (await change.scratchRuns.run(change.subject.tree, check))
    const missing = await findMissingTests(change, check, now, originals.run)
    const isSaid = ({ files, blocking }: FindingDraft) =>
      originals.findings.some(
        (said) => (said.blocking || !blocking) && files.every((file) => said.files.includes(file)),
      )
    findings.push(...missing.findings.filter((finding) => !isSaid(finding)))
    probed.push(...(await probeExits(change, now, missing.before)))
    if (successors.includes(now)) pairs.push({ now, before: missing.before })
  }
  if (originals.run) {
    const isStillThere =
      successors.length === 0 && (await change.scratchRuns.run(change.subject.tree, check)).verdict === "pass"
    const present = isStillThere ? [check] : successors.map((run) => run.check)
    probed.push(...(await probeCanFail(change, check, present)))
  }
  return { findings: withProbed(findings, probed), pairs, originals: originals.run }
}

/** With no check at the baseline, the first one added counts. */
function firstChecks(change: ChangeUnderTest): FindingDraft[] {
  const hadOne = ({ check }: CheckRun) =>
    change.baseline.plan.checks.some((old) => isWithin(old.dir, check.dir) && (old.runsTests || !check.runsTests))
  const files = pathsOf(change.testEdits.length > 0 ? change.testEdits : change.edits)
  return change.subject.runs
    .filter((run) => isNew(change, run) && !hadOne(run))
    .map(({ check }) => {
      const message = `This change added ${nameOfCheck(check)}, so no earlier check vouches for it.`
      return { kind: "check-added", blocking: false, message, files }
    })
}

/** Two checks can run the same test. The finding that blocks is the one to keep. */
function distinct(findings: FindingDraft[]) {
  const byKey = new Map<string, FindingDraft>()
  for (const finding of findings) {
    const key = finding.question?.id ?? JSON.stringify([finding.kind, finding.file, finding.files])
    if (!byKey.get(key)?.blocking) byKey.set(key, finding)
  }
  return [...byKey.values()]
}

/** Throws when `context.signal` aborts. */
export async function gatherEvidence(context: EvidenceContext, given: Subject, baseline: Baseline): Promise<Evidence> {
  context.signal?.throwIfAborted()
  const change = await openChange(context, given, baseline)
  const { scratchRuns, edits } = change
  const weigh = () => weighChange({ ...change, asked: new Set(change.asked) })

  let evidence = await weigh()
  if (await scratchRuns.policy.allowUnconfined()) evidence = await weigh()
  return { ...evidence, findings: await withWayOut(scratchRuns.policy, evidence.findings, pathsOf(edits)) }
}

const AFTER_REFUSAL = `A person can review the change and run \`parallax accept\`, or allow unconfined runs with ${ALLOW_UNCONFINED}.`

/** Until a person has answered, a note is their question. After a refusal, it stands only where nothing else says it. */
async function withWayOut(
  policy: ConfinementPolicy,
  findings: FindingDraft[],
  files: string[],
): Promise<FindingDraft[]> {
  const message = policy.explain()
  if (message === null) return findings
  const note = { blocking: false, message, files }
  if ((await policy.consent()) === null) return [...findings, { kind: "needs-consent", ...note }]
  const isUntold = ({ kind }: FindingDraft) => kind === "could-not-tell"
  if (!findings.some(isUntold)) return [...findings, { kind: "could-not-tell", ...note }]
  return findings.map((one) =>
    isUntold(one) && one.blocking ? { ...one, message: `${one.message} ${AFTER_REFUSAL}` } : one,
  )
}

async function weighChange(change: ChangeUnderTest): Promise<Evidence> {
  const { context, subject, baseline, edits } = change
  let failures: Evidence["failures"] = null
  if (subject.runs.some((run) => run.verdict !== "pass")) {
    const sorted = await sortFailures(change)
    failures = sorted && { old: sorted.old.map((test) => test.name), new: sorted.fresh.map((test) => test.name) }
    if (!sorted || sorted.fresh.length > 0) return { findings: [], proof: null, failures }
    change.oldFailures = sorted.old
  }
  if (edits.length === 0) {
    return { findings: subject.runs.flatMap((run) => contradiction(run, run, [])), proof: null, failures }
  }

  const findings = firstChecks(change)
  const pairs: Pair[] = []
  const originals: CheckRun[] = []
  for (const check of baseline.plan.checks) {
    const examined = await examine(change, check)
    findings.push(...examined.findings)
    pairs.push(...examined.pairs)
    if (examined.originals) originals.push(examined.originals)
  }
  for (const now of subject.runs.filter((run) => !pairs.some((pair) => pair.now === run))) {
    findings.push(...contradiction(now, null, pathsOf(edits)))
    if (now.check.runsTests) pairs.push({ now, before: null })
  }
  const before = pairs.flatMap((pair) => pair.before ?? [])
  findings.push(...(await questionsOf(change, originals, before)), ...(await askAboutSuppressions(change)))
  if (findings.every(({ blocking, question }) => !blocking || question)) findings.push(...rearrangements(change))
  // Also beside other findings, since accepting those makes no new run.
  findings.push(...(await findTestsNotRun(change, pairs)), ...(await findCodeForTheTest(change)))
  findings.push(...(await doubtLargeFiles(change)))
  const { findings: unproven, ...onOldCode } = await findProof(change, pairs)
  context.signal?.throwIfAborted()
  return { findings: distinct([...findings, ...unproven]), ...onOldCode, failures }
}

/** Records runs in the user's tree, which spare later changes a run of their baseline. */
export async function rememberRuns(
  context: EvidenceContext,
  tree: string,
  runs: CheckRun[],
  options: { trusted: boolean },
) {
  const cache = new RunCache(context.cacheDir, context.root)
  for (const run of runs) {
    await cache.put(WORKSPACE, tree, run, true)
    await cache.addTree("checked", tree, run.check)
    if (options.trusted && run.verdict === "pass") await cache.addTree("trusted", tree, run.check)
  }
}

/** Runs a check on any stored content, afresh and outside the workspace. Throws when `context.signal` aborts. */
export async function runInScratch(context: EvidenceContext, tree: string, check: Check): Promise<CheckRun> {
  // Files on disk that `tree` lacks, such as unstaged ones, must not be taken for ignored settings.
  const onDisk = await context.store.snapshot()
  return new ScratchRuns(context, [tree, onDisk.tree]).runAlone(tree, check, onDisk.tree)
}
