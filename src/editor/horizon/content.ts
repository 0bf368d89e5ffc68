import { upperFirst } from "es-toolkit"
import { firstLine } from "../../base/words"
import {
  ASKING,
  describeCost,
  describeOrigin,
  describeSpend,
  hasEnded,
  isActive,
  isHistory,
  isOver,
  letsOthersBegin,
  listed,
  obstacleOf,
  plus,
  progressOf,
  QUEUED,
  wordFor,
} from "../../engine/horizon"
import {
  type Attempt,
  type Feature,
  type FeatureStatus,
  FINAL,
  NO_SPEND,
  type PlanStatus,
  type PlanView,
  type Scrutiny,
  type Spend,
} from "../../protocol/horizon"
import type { Target } from "../commands/target"
import { type Icon, ICONS, muted } from "../icons"
import { count, dotted, inert, lines } from "../text"
import { byFolder, type Row, type TreeContent } from "../tree/row"
import type { FolderRuns } from "../workspace/view"

const OPEN_DETAILS = { command: "parallax.horizon.openAudit", title: "Open Attempts and Audits" } as const
const OPEN_REPORT = { command: "parallax.horizon.openReport", title: "Open Report" } as const

// Green is kept for the present content's own state, and a completed feature may since have been edited.
const DONE: Icon = { id: "pass" }
const WAITING: Icon = { ...ICONS.warning, id: "watch" }
const BLOCKED: Icon = { ...ICONS.warning, id: "circle-slash" }

const PLAN_ICONS: Record<PlanStatus, Icon> = {
  planning: { id: "checklist" },
  starting: ICONS.busy,
  running: ICONS.busy,
  waiting: WAITING,
  paused: { id: "debug-pause" },
  blocked: BLOCKED,
  completed: DONE,
  abandoned: muted("circle-slash"),
}

const FEATURE_ICONS: Record<FeatureStatus, Icon> = {
  pending: { id: "circle-large-outline" },
  running: ICONS.busy,
  review: ICONS.busy,
  landing: ICONS.busy,
  waiting: WAITING,
  completed: DONE,
  flagged: ICONS.warning,
  stuck: ICONS.failed,
  blocked: BLOCKED,
  skipped: muted("debug-step-over"),
  reverted: muted("discard"),
  dropped: muted("trash"),
}

function planIcon({ status, activities }: PlanView) {
  const doing = Object.values(activities)
  return doing.length > 0 && doing.every((word) => word === ASKING) ? WAITING : PLAN_ICONS[status]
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
  const view = running ?? folders.map(({ runs }) => runs[0]).find((one) => one && !hasEnded(one.plan))
  if (!view || isHistory(view.plan)) return null
  const { plan, status, done, total, detail } = view
  const progress = [total > 0 && `${done}/${total}`, status !== "running" && status].filter(Boolean).join(" ")
  return {
    text: `$(${planIcon(view).id}) Horizon ${progress}`.trim(),
    tooltip: lines(inert(plan.setup.goal, 200), inert(detail), describeSpend(plan.spent)),
    accessibilityInformation: { label: `Horizon ${status}, ${done} of ${total} features done. Show the plan` },
  }
}

/** A view is narrow, so nothing is said of money until some is spent. */
const costOf = (spent: Spend) => spent.tokens + spent.cost > 0 && describeCost(spent)

function countOf(features: Feature[]) {
  const { done, total, takenOut } = progressOf(features)
  return dotted(total > 0 && `${done}/${total}`, ...takenOut)
}

/** What can be done to the plan now, as the words that package.json's menus match. */
function actionsOn({ plan, status, isRunning, needsPerson, awaitingApproval }: PlanView) {
  if (hasEnded(plan)) return "plan"
  // An approval or a blocker is not got past by resuming.
  const isResumable = status === "waiting" || (status !== "running" && (plan.pause !== null || !needsPerson))
  const can = [
    "plan open",
    isResumable && "resumable",
    (["running", "starting", "planning"].includes(status) || (status === "waiting" && isRunning)) && "pausable",
    awaitingApproval.length > 0 && "approvable",
    !isRunning && "editable",
  ]
  return can.filter(Boolean).join(" ")
}

function planRow(project: string, view: PlanView, isNewest: boolean): Row {
  const { plan, status, detail, awaitingApproval, activities } = view
  const target = { project, plan: plan.setup.id }
  const features = listed(plan)
  const milestones = plan.milestones.flatMap(({ id, name }): Row[] => {
    const own = features.filter(({ milestone }) => milestone === id)
    const waits = plan.setup.autonomy === "semi" && own.some((one) => awaitingApproval.includes(one.id))
    const row = {
      key: id,
      label: name,
      description: dotted(countOf(own), waits && "needs approval"),
      icon: { id: "milestone" },
      context: waits ? "milestone approvable" : "milestone",
      target: { ...target, feature: id },
      children: own.map((feature) => featureRow(view, feature, target)),
      expanded: true,
    }
    return own.length > 0 ? [row] : []
  })
  const standing = {
    key: "detail",
    label: detail,
    tooltip: detail,
    icon: view.needsPerson ? ICONS.warning : ICONS.info,
    target,
    click: OPEN_REPORT,
  }
  const final = {
    key: "final",
    label: "Final audit",
    ...scrutinyLooks(plan.final),
    ...(activities[FINAL] && {
      description: activities[FINAL],
      icon: activities[FINAL] === ASKING ? WAITING : ICONS.busy,
    }),
    target,
    click: OPEN_REPORT,
  }
  // The rows of the features say what a running plan does.
  const saysMore = status === "completed" ? plan.lacksPackages : status !== "running"
  return {
    key: plan.setup.id,
    label: dotted(upperFirst(status), countOf(features), costOf(plan.spent)),
    description: dotted(isHistory(plan) && "history", plan.setup.goal),
    tooltip: lines(plan.setup.goal, detail, describeOrigin(plan), `Spent: ${describeSpend(plan.spent)}`, view.budget),
    icon: planIcon(view),
    context: actionsOn(view),
    target,
    children: [
      ...(saysMore ? [standing] : []),
      ...milestones,
      ...(plan.final.evidence || activities[FINAL] ? [final] : []),
    ],
    expanded: isNewest,
  }
}

function actionsOnFeature({ plan, isRunning }: PlanView, feature: Feature) {
  const { id, status, attempts, edits } = feature
  const isOpen = !hasEnded(plan)
  return [
    isOpen && status === "flagged" && "acceptable",
    isOpen && status === "blocked" && "unblockable",
    isOpen && ["flagged", "stuck", "blocked", "waiting", "skipped", "reverted"].includes(status) && "retriable",
    isOpen && !isOver(feature) && !(isRunning && isActive(feature)) && "skippable",
    status === "completed" && !isRunning && edits.length > 0 && !plan.origin?.completed.includes(id) && "revertible",
    (edits.length > 0 || (isActive(feature) && attempts.at(-1)?.workers[0])) && "diff",
  ]
}

function iconOf({ activities }: PlanView, feature: Feature, word: string): Icon {
  if (word === ASKING) return WAITING
  if (word === QUEUED) return { id: "git-merge" }
  if (word === "not landed") return muted("circle-large-outline")
  return isActive(feature) && !activities[feature.id] ? PLAN_ICONS.paused : FEATURE_ICONS[feature.status]
}

function featureRow(view: PlanView, feature: Feature, ofPlan: Target): Row {
  const { plan, awaitingApproval } = view
  const { id, name, status, attempts, blocker, dependsOn } = feature
  const target = { ...ofPlan, feature: id }
  const waits = plan.setup.autonomy === "supervised" && awaitingApproval.includes(id)
  const word = waits ? "needs approval" : wordFor(view, feature)
  const needs = plan.features.filter((other) => dependsOn.includes(other.id) && !letsOthersBegin(other))
  const obstacle = obstacleOf(feature)
  const why =
    ["blocked", "flagged", "waiting", "stuck"].includes(status) && firstLine(blocker?.evidence ?? obstacle ?? "")
  return {
    key: id,
    label: name,
    description: dotted(
      word === "pending" && needs.length > 0 ? `after ${needs.map((other) => other.name).join(", ")}` : word,
      why,
      attempts.length > 1 && count(attempts.length, "attempt"),
      costOf(attempts.map(({ spent }) => spent).reduce(plus, NO_SPEND)),
    ),
    tooltip: lines(name, obstacle, feature.criteria),
    icon: iconOf(view, feature, word),
    context: ["feature", status, waits && "approvable", ...actionsOnFeature(view, feature), ...partsOf(attempts.at(-1))]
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
  const isExplained = !attempt.isExcused && (audit?.verdict === "corrective" || evidence?.receipt?.verdict === "fail")
  return {
    key: String(at),
    label: dotted(`Attempt ${at + 1}`, directive && upperFirst(directive)),
    description: dotted(
      !attempt.isExcused && description,
      !isExplained && failure && firstLine(failure),
      costOf(spent),
    ),
    tooltip: lines(failure ?? audit?.summary, describeSpend(spent)),
    icon: failure ? { ...ICONS.failed, id: "close" } : icon,
    context: ["attempt", ...partsOf(attempt)].filter(Boolean).join(" "),
    target: { ...ofFeature, attempt: at },
    click: OPEN_DETAILS,
  }
}
