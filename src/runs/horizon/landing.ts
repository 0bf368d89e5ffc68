// The merge queue's one step, and the check of the whole at the end. Both run in a new copy of the present content.
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { readHead } from "../../core/snapshots/history"
import { unsavedPaths } from "../../core/write/unsaved-paths"
import { type Evidence, type Feature, FINAL, type Plan, type PlanEvent } from "../../protocol/horizon"
import type { HorizonConfig } from "../../protocol/horizon-config"
import { failureOf, openAttempt } from "./attempts"
import { requireEditable } from "./conduct"
import { Copies } from "./copies"
import { checkLaidOut, type Rights } from "./evidence"
import { authorsOf, layOut } from "./merge"
import type { PlanStore } from "./store"
import { holdForUsersWork } from "./users-work"
import { vouchForWhole } from "./vouch"

/** Ends in a move that is ready to be written, or says why there is none. */
export async function prepareLanding(
  plans: PlanStore,
  plan: Plan,
  config: HorizonConfig,
  one: Feature,
  rights: Rights,
): Promise<PlanEvent[]> {
  const origin = plans.workspace
  const feature = one.id
  requireEditable(await origin.journal.read())
  const commit = (await readHead(origin.root))?.commit
  const laid = await layOut(plans, plan, feature, rights)
  const { present, edits, conflict } = laid
  if (conflict) return [failureOf(one, config.attempts, conflict, { isOthers: true })]
  const typedIn = await unsavedPaths(origin)
  const unsaved = pathsOf(edits).filter((path) => typedIn.has(path))
  if (unsaved.length > 0) {
    const reason = `${some(unsaved)} has unsaved changes. It lands when you have saved them.`
    return [{ type: "held", hold: { feature, reason, tree: present.tree, unsaved } }]
  }

  const { evidence, receipt } = await checkLaidOut(plans, plan, laid, edits, rights)
  if (evidence.result === "good" && receipt) {
    if (laid.installs) await new Copies(plans, plan.setup.id).passOnPackages(laid, present, evidence.tree)
    const landing = { evidence, receipt, commit, hadOwnPackages: laid.hasOwnPackages }
    return [{ type: "moving", move: { feature, kind: "land", writes: edits, conflicts: [], landing } }]
  }
  const bound = { type: "bound", feature, evidence, edits } as const
  if (evidence.result === "flagged") return [bound]

  const passed = openAttempt(one)?.evidence?.tree ?? evidence.tree
  const sincePass = await origin.store.diff(passed, evidence.tree).catch(() => undefined)
  const hold =
    evidence.state === "failed" && (await holdForUsersWork(plans, plan, { feature, present, edits, sincePass }, rights))
  if (hold) return [{ type: "held", hold }]
  const paths = pathsOf(sincePass ?? [])
  const why =
    paths.length > 0
      ? `It passed alone, and does not together with what ${authorsOf(plan, feature, paths)} changed meanwhile in ${some(paths, 10)}.`
      : "It passed in its worker's copy, and does not in a new one. That has the project's own ignored files and packages."
  return [bound, failureOf(one, config.attempts, `${why} ${evidence.text}`, { isOthers: paths.length > 0 })]
}

/** The questions that auditors let through, and that no person has answered yet. */
async function withOpenQuestions({ workspace }: PlanStore, plan: Plan, evidence: Evidence): Promise<Evidence> {
  const answered = new Set((await workspace.journal.read()).rulings.map(({ finding }) => finding))
  const open = plan.features
    .flatMap(({ status, attempts }) => (status === "completed" ? (attempts.at(-1)?.evidence?.blocking ?? []) : []))
    .filter(({ id }) => !answered.has(id))
  const text = [evidence.text, ...open.map(({ message }) => `Question: ${message}`)].join("\n")
  return { ...evidence, text, blocking: [...evidence.blocking, ...open] }
}

/** Runs every check of the project on the present content. */
export async function checkWhole(plans: PlanStore, plan: Plan, rights: Rights) {
  const laid = await layOut(plans, plan, FINAL, rights)
  const { evidence, receipt } = await checkLaidOut(plans, plan, laid, [], rights)
  if (evidence.result === "good" && receipt && !laid.hasOwnPackages) await vouchForWhole(plans.workspace, receipt)
  const failure = { feature: FINAL, present: laid.present, edits: [] }
  const hold = evidence.state === "failed" ? await holdForUsersWork(plans, plan, failure, rights) : null
  return { evidence: await withOpenQuestions(plans, plan, evidence), hold }
}
