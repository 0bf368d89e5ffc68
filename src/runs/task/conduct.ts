// The plugin's side of a task: it asks for the next step, takes it, and hands back what came of it.
import { randomUUID } from "node:crypto"
import { ParallaxError } from "../../base/errors"
import { firstLine, paragraphs, some } from "../../base/words"
import { modeOf } from "../../core/gate/gate"
import { close } from "../../core/turns/close"
import { verifyForAgent } from "../../core/verify/for-agents"
import { packsOn } from "../../protocol/packs"
import type { Params } from "../../protocol/requests"
import type { Job, Task } from "../../protocol/task"
import type { TaskStep } from "../../protocol/task-requests"
import { REVIEWER } from "../debate/formats/review-findings"
import { amendedPlan } from "../debate/frozen-plans"
import { startDebate } from "../debate/start"
import type { DebateStore } from "../debate/store"
import { factsOf, type Sources } from "./facts"
import { awaitsApproval, nextOf, pauseAt, stageOf, waitOf } from "./next"
import { commitMessageIn, JOB_WORDS, MESSAGE_HOLD, PLAN_HOLD, planIn, promptFor, subjectOf } from "./prompts"
import { changeForRulings } from "./rulings"
import type { TaskChange, TaskStore } from "./store"
import { commitMessageOf, describeTask, titleOf, viewOf } from "./view"

type Asked = Params<"nextTaskStep">
type Sight = Awaited<ReturnType<typeof factsOf>>

const pauseNow = (kind: Parameters<typeof pauseAt>[1], reason: string) =>
  pauseAt(new Date().toISOString(), kind, reason)

const TAKEN_OVER: TaskStep = { type: "end", text: "" }

/** Where a run's task rests, or null while it can go on. */
export async function restOf(tasks: TaskStore, task: Task | undefined): Promise<TaskStep | null> {
  if (!task) return TAKEN_OVER
  if (!task.endedAt && !waitOf(task)) return null
  // Unless a review has amended it, the plan is the reply just above.
  const text = describeTask(viewOf(await tasks.withQuestion(task), null), { withPlan: task.planReview !== null })
  return { type: task.endedAt ? "end" : "wait", text }
}

/** Takes the steps that need no model, and gives the first that does. */
export async function advance(tasks: TaskStore, sources: Sources, asked: Asked, signal: AbortSignal) {
  for (let hasChecked = false; ;) {
    const task = await tasks.ofRun(asked.run)
    if (!task) return TAKEN_OVER
    const rest = await restOf(tasks, task)
    if (rest) return rest
    if (signal.aborted) throw new ParallaxError("The task was interrupted. Resume it.")
    // A person's order may have come while the disk was read. Then the step is worked out again.
    const apply = (change: TaskChange) => tasks.change((now) => JSON.stringify(now) === JSON.stringify(task) && change)
    const sight = await factsOf(sources, task, hasChecked)
    const next = nextOf(task, sight.facts)
    hasChecked = next.type === "check"

    if (next.type === "check") {
      const { env, rules } = asked
      const who = { session: task.session ?? "", request: randomUUID() }
      const result = await verifyForAgent(tasks.workspace, { ...who, env, rules }, signal)
      if ("needsApproval" in result)
        await apply(pauseNow("no-progress", `${some(result.needsApproval)} needs permission. Run the check yourself.`))
    } else if (next.type === "record") {
      if (next.change.final && sight.isOpen) await closeChange(tasks, { ...task, ...next.change })
      await apply(next.change)
    } else if (next.type === "debate") {
      const id = task.debate ?? (await startReview(sources.debates, task, next.kind, sight, asked))
      if (task.debate || (await apply({ debate: id, debates: task.debates + 1 })))
        return { type: "debate", id } satisfies TaskStep
    } else {
      const { job, objection } = next
      const change = beginTurn(task, job, sight)
      if (!(await apply(change)) || change.pause) continue
      const occasion = { files: sight.facts.files, hasMemory: packsOn(sight.config.packs).includes("memory") }
      const title = `${JOB_WORDS[job]}: ${titleOf(task)}`
      return { type: "turn", title, prompt: promptFor(job, task, { ...occasion, objection }) } satisfies TaskStep
    }
  }
}

function beginTurn(task: Task, job: Job, { facts: { now, tree }, workspaceState }: Sight): TaskChange {
  const mode = modeOf(workspaceState, task.session ?? "")
  if (mode === "horizon" || (workspaceState.personMode === "plan" && job !== "plan" && job !== "message"))
    return pauseNow("conflict", `Parallax is in ${mode} mode. Switch to build mode.`)
  const turn = { job, at: now, tree: task.turn?.job === job ? task.turn.tree : tree, ended: false }
  return { turn, mayRetry: false, ...(job === "build" && { start: task.start ?? tree }) }
}

function closeChange({ workspace }: TaskStore, task: Task) {
  const decision = task.final?.state === "verified" ? "full" : "partial"
  const summary = firstLine(commitMessageOf(task))
  return close(workspace, { session: task.session ?? "", request: `task:${task.id}`, args: { decision, summary } })
}

function startReview(debates: DebateStore, task: Task, kind: "plan" | "diff", { edits }: Sight, asked: Asked) {
  const who = { session: task.session ?? "", request: `task:${task.id}:${task.debates}` }
  const topic = paragraphs(titleOf(task), kind === "plan" ? task.plan : subjectOf(task))
  const seats = { model: task.author ?? asked.model, models: asked.models, owner: task.runner?.owner }
  return startDebate(debates, { kind, topic, ...who, ...seats, ...(kind === "diff" && { edits }) }, { task: task.id })
}

export async function endTurn(tasks: TaskStore, { run, text, model }: Params<"endTaskTurn">) {
  await tasks.change((task) => {
    const { turn, runner, planReview } = task
    if (runner?.run !== run || !turn || turn.ended) return null
    const author = (turn.job !== "message" && model) || task.author
    if (turn.job !== "plan")
      return { turn: { ...turn, ended: true }, author, message: commitMessageIn(text) ?? task.message }
    if (stageOf(task) !== "plan") return null
    const plan = planIn(text) ?? text.trim()
    if (!plan) return { turn: null, ...pauseNow("error", "The agent wrote no plan.") }
    return { turn: null, author, plan, planReview: planReview && { ...planReview, outdated: true } }
  })
}

/** `text` says why, if the debate has no result. */
export async function endDebate(tasks: TaskStore, debates: DebateStore, { run, text }: Params<"endTaskDebate">) {
  const id = (await tasks.ofRun(run))?.debate
  if (!id) return
  const debate = await debates.read(id)
  const view = await debates.view(debate)
  const { result, status, synthesis, question } = view
  await tasks.change((task) => {
    if (task.debate !== id) return null
    const over = { debate: null, wantsDebate: false }
    if (status === "cancelled")
      return { ...over, ...(view.kind === "diff" && pauseNow("cancelled", "You cancelled the review.")) }
    if (question)
      return (
        !task.pause && pauseNow(question.kind === "cap" ? "budget" : "error", `It stopped to ask: ${question.title}`)
      )
    if (result?.type !== "verdict") return !task.pause && pauseNow("cancelled", text)
    const review = {
      debate: id,
      verdict: result.verdict,
      reviewer: view.members.find((member) => member.id === REVIEWER)?.model ?? "",
      sameVendor: view.degraded !== null,
      text: synthesis ?? result.reason,
      tree: view.reviewed?.tree ?? null,
      outdated: view.reviewed?.stale ?? false,
      advice: view.oneVendor?.advice ?? undefined,
    }
    if (view.kind === "plan") {
      const amended = amendedPlan(debate)
      return { ...over, planReview: review, plan: result.verdict === "FIX" ? task.plan : (planIn(amended) ?? amended) }
    }
    const escalated =
      result.verdict === "ESCALATE" && pauseNow("conflict", `The review says ESCALATE. ${result.reason}`)
    return { ...over, reviews: [...task.reviews, review], ...escalated }
  })
  // A person may have ruled while no OpenCode had the task.
  const ruled = await debates.read(id)
  await tasks.change((task) => changeForRulings(task, ruled))
}

/** The user's own messages can revise a waiting plan, or mend work that did not hold. */
export async function noteReply(tasks: TaskStore, { session, text }: Params<"noteReplyToUser">) {
  if ((await tasks.newest())?.session !== session) return
  await tasks.change((task) => {
    const { planReview, pause } = task
    const plan = planIn(text)
    if (task.endedAt) return null
    if (plan && (awaitsApproval(task) || (stageOf(task) === "plan" && task.plan === null && pause)))
      return { plan, pause: null, turn: null, planReview: planReview && { ...planReview, outdated: true } }
    return pause?.kind === "no-progress" && { pause: null, message: commitMessageIn(text) ?? task.message }
  })
}

export async function holdOn(tasks: TaskStore, session: string) {
  const task = await tasks.newest()
  if (task?.session !== session || task.endedAt) return null
  if (stageOf(task) === "plan") return PLAN_HOLD
  return task.turn?.job === "message" && !task.turn.ended && !task.pause ? MESSAGE_HOLD : null
}
