import { upperFirst } from "es-toolkit"
import { describeCost, describeOrigin, describeSpend, isHistory, listed, obstacleOf } from "../../engine/horizon"
import type { Attempt, Feature, FeatureStatus, PlanStatus, PlanView, Scrutiny } from "../../protocol/horizon"
import type { Target } from "../commands/target"
import { type Icon, ICONS, muted } from "../icons"
import { count, dotted, inert, lines } from "../text"
import { byFolder, type Row, type TreeContent } from "../tree/row"
import type { FolderRuns } from "../workspace/view"

const OPEN_DETAILS = { command: "parallax.horizon.openAudit", title: "Open Attempts and Audits" } as const
const OPEN_REPORT = { command: "parallax.horizon.openReport", title: "Open Report" } as const

// Green is kept for the present content's own state, and a completed feature may since have been edited.
const DONE: Icon = { id: "pass" }
const BLOCKED: Icon = { ...ICONS.warning, id: "circle-slash" }

const PLAN_ICONS: Record<PlanStatus, Icon> = {
  planning: { id: "checklist" },
  running: ICONS.busy,
  paused: { id: "debug-pause" },
  blocked: BLOCKED,
  completed: DONE,
}

const FEATURE_ICONS: Record<FeatureStatus, Icon> = {
  pending: { id: "circle-large-outline" },
  running: ICONS.busy,
  review: ICONS.busy,
  completed: DONE,
  flagged: ICONS.warning,
  stuck: ICONS.failed,
  blocked: BLOCKED,
  skipped: muted("debug-step-over"),
  dropped: muted("trash"),
}

export function horizonContent(folders: FolderRuns<PlanView>[]): TreeContent {
  const waiting = folders.flatMap(({ runs }) => runs).filter(({ needsPerson }) => needsPerson).length
  return {
    rows: byFolder(folders, ({ key, runs }) => runs.map((view, at) => planRow(key, view, at === 0))),
    message: folders.find(({ error }) => error)?.error ?? undefined,
    badge: waiting > 0 ? { value: waiting, tooltip: `${count(waiting, "plan")} waiting for you` } : undefined,
  }
}

/** For the status bar: a plan that runs, or else a folder's newest plan while it is unfinished. */
export function planProgress(folders: FolderRuns<PlanView>[]) {
  const running = folders.flatMap(({ runs }) => runs).find(({ status }) => status === "running")
  const view = running ?? folders.map(({ runs }) => runs[0]).find((one) => one && one.status !== "completed")
  if (!view || isHistory(view.plan)) return null
  const { plan, status, done, total, detail } = view
  const progress = [total > 0 && `${done}/${total}`, status !== "running" && status].filter(Boolean).join(" ")
  return {
    text: `$(${PLAN_ICONS[status].id}) Horizon ${progress}`.trim(),
    tooltip: lines(inert(plan.setup.goal, 200), inert(detail), describeSpend(plan.spent)),
    accessibilityInformation: { label: `Horizon ${status}, ${done} of ${total} features done. Show the plan` },
  }
}

function planRow(project: string, view: PlanView, isNewest: boolean): Row {
  const { plan, status, detail, done, total, awaitingApproval } = view
  const target = { project, plan: plan.setup.id }
  const features = listed(plan)
  const milestones = plan.milestones.flatMap(({ id, name }): Row[] => {
    const own = features.filter(({ milestone }) => milestone === id)
    const completed = own.filter((one) => one.status === "completed").length
    const waits = plan.setup.autonomy === "semi" && own.some((one) => awaitingApproval.includes(one.id))
    const row = {
      key: id,
      label: name,
      description: dotted(`${completed}/${own.length}`, waits && "needs approval"),
      icon: { id: "milestone" },
      context: waits ? "milestone approvable" : "milestone",
      target: { ...target, feature: id },
      children: own.map((feature) => featureRow(view, feature, target)),
      expanded: true,
    }
    return own.length > 0 ? [row] : []
  })
  const can = [
    "plan",
    status !== "completed" && "open",
    // An approval or a blocker is not got past by resuming.
    status !== "completed" && status !== "running" && (plan.pause !== null || !view.needsPerson) && "resumable",
    (status === "running" || status === "planning") && "pausable",
    awaitingApproval.length > 0 && "approvable",
  ]
  const standing = {
    key: "detail",
    label: detail,
    icon: view.needsPerson ? ICONS.warning : ICONS.info,
    target,
    click: OPEN_REPORT,
  }
  const final = { key: "final", label: "Final audit", ...scrutinyLooks(plan.final), target, click: OPEN_REPORT }
  return {
    key: plan.setup.id,
    label: plan.setup.goal,
    description: dotted(isHistory(plan) && "history", status, `${done}/${total}`, describeCost(plan.spent)),
    tooltip: lines(plan.setup.goal, detail, describeOrigin(plan), `Spent: ${describeSpend(plan.spent)}`, view.budget),
    icon: PLAN_ICONS[status],
    context: can.filter(Boolean).join(" "),
    target,
    children: [...(status === "completed" ? [] : [standing]), ...milestones, ...(plan.final.evidence ? [final] : [])],
    expanded: isNewest,
  }
}

function featureRow({ plan, status: planStatus, awaitingApproval }: PlanView, feature: Feature, ofPlan: Target): Row {
  const { id, name, status, attempts, blocker, where, edits } = feature
  const target = { ...ofPlan, feature: id }
  const isHeld = FEATURE_ICONS[status] === ICONS.busy && planStatus !== "running"
  const waits = plan.setup.autonomy === "supervised" && awaitingApproval.includes(id)
  let word = status === "review" ? "in audit" : status
  if (waits) word = "needs approval"
  if (isHeld) word = "paused"
  return {
    key: id,
    label: name,
    description: dotted(
      word,
      blocker?.kind,
      attempts.length > 1 && count(attempts.length, "attempt"),
      where === "aside" && "set aside",
    ),
    tooltip: lines(`${id}: ${name}`, feature.criteria, obstacleOf(feature)),
    icon: isHeld ? PLAN_ICONS.paused : FEATURE_ICONS[status],
    context: ["feature", status, waits && "approvable", edits.length > 0 && "diff", ...partsOf(attempts.at(-1))]
      .filter(Boolean)
      .join(" "),
    target,
    click: OPEN_DETAILS,
    children: attempts.map((attempt, at) => attemptRow(attempt, at, target)),
  }
}

const partsOf = (attempt: Attempt | undefined) => [
  attempt?.evidence?.receipt && "receipt",
  attempt?.workers[0] && "worker",
]

function scrutinyLooks({ evidence, audit }: Scrutiny) {
  const verdict = audit && (audit.verdict === "accept" ? "accepted" : "sent back")
  const isBad = audit?.verdict === "corrective" || evidence?.result === "bad"
  return {
    description: dotted(
      evidence?.receipt && `check: ${evidence.receipt.verdict}`,
      verdict && `audit: ${verdict}`,
      audit?.score?.toString(),
    ),
    icon: isBad ? { ...ICONS.failed, id: "close" } : { id: audit ? "check" : "ellipsis" },
  }
}

function attemptRow(attempt: Attempt, at: number, ofFeature: Target): Row {
  const { directive, failure, evidence, audit, spent } = attempt
  const { description, icon } = scrutinyLooks(attempt)
  const isExplained = audit?.verdict === "corrective" || evidence?.receipt?.verdict === "fail"
  return {
    key: String(at),
    label: dotted(`Attempt ${at + 1}`, directive && upperFirst(directive)),
    description: dotted(description, !isExplained && failure, describeCost(spent)),
    tooltip: lines(failure ?? audit?.summary, describeSpend(spent)),
    icon: failure ? { ...ICONS.failed, id: "close" } : icon,
    context: ["attempt", ...partsOf(attempt)].filter(Boolean).join(" "),
    target: { ...ofFeature, attempt: at },
    click: OPEN_DETAILS,
  }
}
