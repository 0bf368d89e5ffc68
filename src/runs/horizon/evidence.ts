// What the records of a working copy, and never its worker, say of the content there.
import { randomUUID } from "node:crypto"
import { copyFile, mkdir } from "node:fs/promises"
import { dirname, join, sep } from "node:path"
import { ParallaxError } from "../../base/errors"
import { digest } from "../../base/hash"
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { readGrades } from "../../core/change/grades"
import { isGood } from "../../core/change/judge"
import { look } from "../../core/change/look"
import { gradesOfEdits } from "../../core/grades/of-edits"
import { describeGrades, describeTestGaps } from "../../core/grades/words"
import { readVersions } from "../../core/hunks/layers"
import { lastChangeOf } from "../../core/journal/changes"
import type { Workspace } from "../../core/journal/workspace"
import { fileNameFor } from "../../core/store/paths"
import { describeInFull, describeProof, describeReceipt, labelOf } from "../../core/trace/receipt-words"
import { traceOf } from "../../core/trace/trace"
import { stopGrading, waitForGrades } from "../../core/verify/grading/background"
import { verify } from "../../core/verify/verify"
import { type FileEdit, NOT_STORED } from "../../protocol/content"
import type { Evidence, Feature, Plan } from "../../protocol/horizon"
import { ReceiptSummary } from "../../protocol/receipts"
import type { Params } from "../../protocol/requests"
import { isOpenQuestion, type State, type Trace } from "../../protocol/status"
import { fileKind } from "../../toolchains/file-kinds"
import { inTurn } from "./check-turns"
import { Copies, type WorkingCopy } from "./copies"
import { hasGoneBack } from "./copies/content"
import { inCopy } from "./copies/environment"
import { noteAccepted, passOnApprovals } from "./copies/harvest"
import { withEdits } from "./copies/lay"
import { sessionOf } from "./merge"
import type { PlanStore } from "./store"

const CHECK_TRIES = 3
const FINDINGS_SHOWN = 10
const JUDGED: State[] = ["verified", "accepted", "failed", "flagged", "inconclusive"]

export type Rights = Pick<Params<"verify">, "env" | "rules"> & { signal?: AbortSignal }

/** The check may not run until a person allows these commands. */
export class NeedsPermission extends Error {
  constructor(readonly commands: string[]) {
    super("The check needs permission")
  }
}

function lookAt(workspace: Workspace, session: string) {
  return workspace.journal.transact(async (draft) => {
    const { present, seen } = await look(workspace, draft)
    // The worker has stopped, whether or not word of that has arrived.
    if (draft.state.turns.some((turn) => turn.session === session)) draft.append({ type: "turn-ended", session })
    const { state } = draft
    const change = lastChangeOf(state, session)
    return { tree: seen.tree, trace: change && traceOf(state, change, present) }
  })
}
type Sight = Awaited<ReturnType<typeof lookAt>>

/** The session's change, after a check of the copy if none with a verdict has been made. */
async function checked(
  plans: PlanStore,
  { workspace, copy }: WorkingCopy,
  session: string,
  rights: Rights,
  isAlone = false,
) {
  const { rules, signal } = rights
  const env = { ...(await inCopy(workspace, rights)).env, PARALLAX_SESSION_ID: session }
  await passOnApprovals(plans.workspace, workspace)
  for (let tries = 0; ; tries++) {
    const sight = await lookAt(workspace, session)
    const state = sight.trace?.state
    if (state && JUDGED.includes(state) && (tries > 0 || state !== "inconclusive")) return sight
    if (tries === CHECK_TRIES)
      throw new ParallaxError(
        `The files keep changing while the check runs, in ${copy.root}. Stop what writes there, then resume.`,
        "CONFLICT",
      )
    const result = await inTurn(workspace, { request: randomUUID(), isAlone, signal }, (request) =>
      verify(workspace, { session, request, rules, env, source: "auto" }, signal),
    )
    if (signal?.aborted) throw new ParallaxError("The check was cancelled.")
    if ("needsApproval" in result) throw new NeedsPermission(result.needsApproval)
  }
}

/** Under full autonomy the auditor rules on questions, so that work goes on. A person gets them all at the end. */
function evidenceOf({ setup }: Plan, { copy }: WorkingCopy, trace: Trace | undefined, objection?: string) {
  const { state = "idle", receipt = null, findings = [] } = trace ?? {}
  const said = findings
    .filter((one, index) => index < FINDINGS_SHOWN || isOpenQuestion(one))
    .map((one) => `${labelOf(one)}: ${describeInFull(one)}`)
  const proof = (receipt?.proof === "proven" && describeProof(receipt)) || []
  const holds = isGood(state) || (setup.autonomy === "full" && trace?.caveat === "questions")
  const text = [`The state is ${state}.`, ...(receipt ? [describeReceipt(receipt)] : []), ...said, proof]
    .flat()
    .join("\n")
  return {
    result: objection ? "bad" : holds ? "good" : state === "flagged" ? "flagged" : "bad",
    state,
    // The next worker may have another copy.
    text: objection ?? text.replaceAll(`file://${copy.root}/`, "").replaceAll(copy.root + sep, ""),
    blocking: findings.filter(({ blocking }) => blocking).map((one) => ({ id: one.id, message: describeInFull(one) })),
    declared: trace?.preflight?.testChanges ?? [],
    protocol: protocolOf(trace),
    verification: state === "verified" && trace?.proof !== "unproven" ? 100 : holds ? 80 : 0,
  } satisfies Partial<Evidence>
}

function protocolOf(trace: Trace | undefined) {
  const preflight = !trace?.preflight ? 0 : trace.preflight.afterEdits ? 35 : 70
  return preflight + (trace?.decision ? 30 : 0)
}

/** A copy's ledger goes with the copy, so the receipt and its log are put in the project's. */
async function fileReceipt(origin: Workspace, { workspace }: WorkingCopy, receipt: ReceiptSummary, tree: string) {
  const lines = await workspace.ledger.page({ limit: 20 })
  const output = lines.find((line) => line.receipt?.id === receipt.id)?.receipt?.output ?? ""
  await origin.ensureStateFolder()
  await mkdir(origin.paths.logs, { recursive: true })
  await copyFile(workspace.paths.log(receipt.id), origin.paths.log(receipt.id)).catch(() => {})
  return ReceiptSummary.parse(await origin.journal.transact(() => origin.ledger.append({ ...receipt, output, tree })))
}

export interface Verdict {
  evidence: Evidence
  receipt: ReceiptSummary | null
}

async function verdictOn(
  plans: PlanStore,
  plan: Plan,
  working: WorkingCopy,
  sight: Sight,
  edits: FileEdit[],
  objection?: string,
): Promise<Verdict> {
  const origin = plans.workspace
  const tree = await withEdits(origin, working.place.tree, edits)
  const own = sight.trace?.receipt
  const receipt = own ? await fileReceipt(origin, working, own, tree) : null
  const filed = receipt && { id: receipt.id, offset: receipt.offset, verdict: receipt.verdict }
  return {
    receipt,
    evidence: { ...evidenceOf(plan, working, sight.trace, objection), receipt: filed, tree, work: digest(edits) },
  }
}

/** Checks a copy that was laid out just now. No other check runs beside it, and its lines are not graded. */
export async function checkLaidOut(plans: PlanStore, plan: Plan, laid: WorkingCopy, edits: FileEdit[], rights: Rights) {
  const working = { ...laid, workspace: plans.workspaceIn(laid.copy.root, { grades: false }) }
  const sight = await checked(plans, working, sessionOf(plan, working.place.feature), rights, true)
  return verdictOn(plans, plan, working, sight, edits)
}

export async function archiveTraces(plans: PlanStore, id: string, { workspace }: WorkingCopy, workers: string[]) {
  for (const worker of workers) {
    const { trace } = await lookAt(workspace, worker)
    if (trace) await plans.writeFile(id, join("traces", `${fileNameFor(worker)}.json`), JSON.stringify(trace, null, 2))
  }
}

/** Nobody waits for a plan's verdict, so its grades are awaited to the end. */
async function withGrades(
  { workspace }: WorkingCopy,
  { tree }: Sight,
  evidence: Evidence,
  edits: FileEdit[],
  { signal }: Rights,
) {
  if (evidence.result !== "good") return evidence
  await waitForGrades(workspace, Infinity, signal)
  await stopGrading(workspace)
  if (signal?.aborted) throw new ParallaxError("The check was cancelled.")
  const { store, journal } = workspace
  const record = (await journal.read()).gradings.findLast((one) => one.tree === tree)
  const grades = await gradesOfEdits(store, record ? await readGrades(store, record) : null, tree, edits)
  const testGaps = describeTestGaps(grades?.lines ?? []).join("\n") || undefined
  return { ...evidence, testGaps, text: [evidence.text, ...describeGrades(grades)].join("\n") }
}

function objectionTo({ attempts, forgiven }: Feature, edits: FileEdit[]) {
  if (edits.every(({ path }) => fileKind(path) === "output"))
    return "The worker changed nothing, so there is nothing to verify."
  const large = edits.filter(({ after }) => after?.mode === NOT_STORED)
  if (large.length > 0) return `${some(pathsOf(large))} is too large to land. Remove it, or have git ignore it.`
  const work = digest(edits)
  const sentBack = attempts
    .slice(forgiven)
    .findLast(({ audit, evidence }) => audit?.verdict === "corrective" && evidence?.work === work)
  return sentBack && `Nothing changed since the auditor sent it back: ${sentBack.audit?.summary}`
}

async function objectionToCopy({ workspace }: PlanStore, { copy }: WorkingCopy, edits: FileEdit[]) {
  if (await hasGoneBack(copy))
    return "The worker moved its copy to a commit that lacks the user's uncommitted work, so its edits were dropped. Do not reset, amend or check out past the copy's first commit."
  const blobs = await readVersions(
    workspace.store,
    edits.map(({ after }) => after),
  )
  const naming = edits.filter(({ after }) => after && blobs.get(after.blob)?.includes(dirname(copy.slot)))
  if (naming.length > 0)
    return `${some(pathsOf(naming))} names the working copy's own path, which the project will not have. Make it relative.`
  return undefined
}

/** Judges the feature's present attempt. `givesUp` says that the worker closed with `hold`, and is blocked. */
export async function bindFeature(
  plans: PlanStore,
  plan: Plan,
  feature: Feature,
  working: WorkingCopy,
  rights: Rights,
) {
  const { id } = plan.setup
  const copies = new Copies(plans, id)
  await working.workspace.journal.transact((draft) => noteAccepted(draft, feature))
  // One that was sent back for tests may have found none worth adding.
  const worker = (await working.workspace.journal.read()).changes.at(-1)?.session ?? sessionOf(plan, feature.id)
  let sight = await lookAt(working.workspace, worker)
  let edits = await copies.save(feature.id)
  const { decision, summary = null } = sight.trace ?? {}
  const givesUp = decision === "hold" && /^\W*blocked\b/i.test(summary ?? "")
  const objection = givesUp
    ? `The worker gave up. ${summary}`
    : ((await objectionToCopy(plans, working, edits)) ?? objectionTo(feature, edits))
  if (!objection) {
    const unchecked = sight
    sight = await checked(plans, working, worker, rights)
    if (sight.tree !== unchecked.tree) edits = await copies.save(feature.id)
  }
  await archiveTraces(plans, id, working, feature.attempts.at(-1)?.workers ?? [])
  const { evidence, receipt } = await verdictOn(plans, plan, working, sight, edits, objection)
  return { evidence: await withGrades(working, sight, evidence, edits, rights), receipt, edits, givesUp }
}
