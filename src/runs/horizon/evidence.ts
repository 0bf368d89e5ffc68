import { randomUUID } from "node:crypto"
import { join } from "node:path"
import { without } from "es-toolkit"
import { ParallaxError } from "../../base/errors"
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { readGrades } from "../../core/change/grades"
import { isGood } from "../../core/change/judge"
import { look } from "../../core/change/look"
import { gradesOfEdits } from "../../core/grades/of-edits"
import { describeGrades, describeTestGaps } from "../../core/grades/words"
import { lastChangeOf } from "../../core/journal/changes"
import { editsOfFeature, featureKey, possibleEditsOfFeature } from "../../core/journal/fold-features"
import type { Workspace } from "../../core/journal/workspace"
import { fileNameFor } from "../../core/store/paths"
import { describeInFull, describeProof, describeReceipt, labelOf } from "../../core/trace/receipt-words"
import { traceOf } from "../../core/trace/trace"
import { waitForGrades } from "../../core/verify/grading/background"
import { verify } from "../../core/verify/verify"
import type { FileEdit } from "../../protocol/content"
import type { Evidence, Feature, Plan } from "../../protocol/horizon"
import type { Params } from "../../protocol/requests"
import { isOpenQuestion, type State, type Trace } from "../../protocol/status"
import { fileKind } from "../../toolchains/file-kinds"
import { netOf } from "./replay"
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
    return { state, tree: seen.tree, trace: change && traceOf(state, change, present) }
  })
}
type Sight = Awaited<ReturnType<typeof lookAt>>

/** The session's change, after a check of the present content if none has been made or its state is one of `again`. */
async function checked(
  workspace: Workspace,
  session: string,
  first: Sight,
  { env, rules, signal }: Rights,
  again: State[] = ["inconclusive"],
) {
  let sight = first
  for (let tries = 0; ; tries++) {
    const { trace } = sight
    if (trace && JUDGED.includes(trace.state) && (tries > 0 || !again.includes(trace.state))) return sight
    if (tries === CHECK_TRIES)
      throw new ParallaxError("The files keep changing while the check runs. Let them rest, then resume.", "CONFLICT")
    const asked = { session, request: randomUUID(), rules, env: { ...env, PARALLAX_SESSION_ID: session } }
    const result = await verify(workspace, { ...asked, source: "auto" }, signal)
    if (signal?.aborted) throw new ParallaxError("The check was cancelled.")
    if ("needsApproval" in result) throw new NeedsPermission(result.needsApproval)
    sight = await lookAt(workspace, session)
  }
}

interface Terms {
  /** The auditor rules on questions, so that work goes on. A person gets them all at the end. */
  auditorRules: boolean
  /** The ids of the questions that earlier auditors let through. */
  passedOn?: string[]
}

function termsOf({ setup, features }: Plan): Terms {
  const completed = features.filter(({ status }) => status === "completed")
  const passedOn = completed.flatMap(({ attempts }) => attempts.at(-1)?.evidence?.blocking.map(({ id }) => id) ?? [])
  return { auditorRules: setup.autonomy === "full", passedOn }
}

function evidenceOf({ trace, tree }: Sight, { auditorRules, passedOn = [] }: Terms, objection?: string): Evidence {
  const { state = "idle", receipt = null } = trace ?? {}
  const findings = trace?.findings.filter((one) => !(isOpenQuestion(one) && passedOn.includes(one.id))) ?? []
  const said = findings
    .filter((one, index) => index < FINDINGS_SHOWN || isOpenQuestion(one))
    .map((one) => `${labelOf(one)}: ${describeInFull(one)}`)
  const proof = (receipt?.proof === "proven" && describeProof(receipt)) || []
  const holds = isGood(state) || (auditorRules && trace?.caveat === "questions")
  return {
    result: objection ? "bad" : holds ? "good" : state === "flagged" ? "flagged" : "bad",
    state,
    text:
      objection ??
      [`The state is ${state}.`, ...(receipt ? [describeReceipt(receipt)] : []), ...said, proof].flat().join("\n"),
    receipt: receipt && { id: receipt.id, offset: receipt.offset, verdict: receipt.verdict },
    tree,
    blocking: findings.filter(({ blocking }) => blocking).map((one) => ({ id: one.id, message: describeInFull(one) })),
    declared: trace?.preflight?.testChanges ?? [],
    protocol: protocolOf(trace),
    verification: state === "verified" && trace?.proof !== "unproven" ? 100 : holds ? 80 : 0,
  }
}

function protocolOf(trace: Trace | undefined) {
  const preflight = !trace?.preflight ? 0 : trace.preflight.afterEdits ? 35 : 70
  return preflight + (trace?.decision ? 30 : 0)
}

async function archive(plans: PlanStore, id: string, worker: string, { trace }: Sight) {
  if (trace) await plans.writeFile(id, join("traces", `${fileNameFor(worker)}.json`), JSON.stringify(trace, null, 2))
}

export async function archiveTraces(plans: PlanStore, id: string, workers: string[]) {
  for (const worker of workers) await archive(plans, id, worker, await lookAt(plans.workspace, worker))
}

/** Whether one of these edits' files is no longer what the auditor saw. */
export async function changedSince(
  { store }: Workspace,
  audited: Evidence | null | undefined,
  now: Evidence,
  edits: FileEdit[],
) {
  if (audited?.tree === now.tree) return false
  const changed = audited && (await store.diff(audited.tree, now.tree).catch(() => null))
  const paths = new Set(pathsOf(edits))
  return !changed || changed.some(({ path }) => paths.has(path))
}

/** Nobody waits for a plan's verdict, so its grades are awaited to the end. */
async function withGrades(workspace: Workspace, evidence: Evidence, edits: FileEdit[], { signal }: Rights) {
  if (evidence.result !== "good") return evidence
  await waitForGrades(workspace, Infinity, signal)
  if (signal?.aborted) throw new ParallaxError("The check was cancelled.")
  const { store, journal } = workspace
  const record = (await journal.read()).gradings.findLast(({ tree }) => tree === evidence.tree)
  const grades = await gradesOfEdits(store, record ? await readGrades(store, record) : null, evidence.tree, edits)
  const testGaps = describeTestGaps(grades?.lines ?? []).join("\n") || undefined
  return { ...evidence, testGaps, text: [evidence.text, ...describeGrades(grades)].join("\n") }
}

interface Bound {
  evidence: Evidence
  edits: FileEdit[]
  steps: FileEdit[]
  /** The worker closed with `hold`, and said that it is blocked. */
  givesUp: string | null
}

/** What the ledger, and never the worker, says of the feature's present attempt. */
export async function bindFeature(plans: PlanStore, plan: Plan, feature: Feature, rights: Rights): Promise<Bound> {
  const { workspace } = plans
  const { id } = plan.setup
  const workers = feature.attempts.at(-1)?.workers ?? []
  const before = await workspace.journal.read()
  // One that was sent back for tests may have found none worth adding.
  const lastToWork = feature.testsAsked && workers.findLast((session) => lastChangeOf(before, session))
  const worker = lastToWork || (workers.at(-1) ?? featureKey(id, feature.id))
  const editsAt = ({ state }: Sight) =>
    netOf(workspace.store, possibleEditsOfFeature(state, featureKey(id, feature.id)))
  let sight = await lookAt(workspace, worker)
  let edits = await editsAt(sight)
  const { decision, summary = null } = sight.trace ?? {}
  const givesUp = decision === "hold" && /^\W*blocked\b/i.test(summary ?? "") ? summary : null
  const wasSentBack = feature.attempts
    .slice(feature.forgiven)
    .findLast(({ audit, evidence }) => audit?.verdict === "corrective" && evidence?.tree === sight.tree)
  const objection =
    (givesUp && `The worker gave up. ${givesUp}`) ??
    (edits.every(({ path }) => fileKind(path) === "output")
      ? "The worker changed nothing, so there is nothing to verify."
      : wasSentBack && `Nothing changed since the auditor sent it back: ${wasSentBack.audit?.summary}`)
  if (!objection) {
    const unchecked = sight
    sight = await checked(workspace, worker, unchecked, rights)
    if (sight !== unchecked) edits = await editsAt(sight)
  }
  const steps = editsOfFeature(sight.state, featureKey(id, feature.id))
  await plans.keep(id, [...edits, ...steps])
  await archive(plans, id, worker, sight)
  await archiveTraces(plans, id, without(workers, worker))
  const evidence = await withGrades(workspace, evidenceOf(sight, termsOf(plan), objection), edits, rights)
  const unseen = sight.trace?.files.filter((path) => !pathsOf(edits).includes(path)) ?? []
  if (!objection && unseen.length > 0)
    evidence.text += `\nChanged meanwhile by nobody known, and so not in the diff: ${some(unseen, 20)}.`
  return { evidence, edits, steps, givesUp }
}

/** A change with no edits of its own, which is checked with every check of the project. */
export async function bindFinal({ workspace }: PlanStore, plan: Plan, rights: Rights) {
  const completed = plan.features.filter(({ status }) => status === "completed").length
  const session = `horizon-${plan.setup.id}-final-${completed}`
  // A failure's cause may lie outside the files, as a service that was down.
  const again: State[] = ["inconclusive", "failed"]
  const sight = await checked(workspace, session, await lookAt(workspace, session), rights, again)
  return evidenceOf(sight, { ...termsOf(plan), passedOn: [] })
}
