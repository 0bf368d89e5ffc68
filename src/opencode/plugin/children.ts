import { setTimeout as sleep } from "node:timers/promises"
import { messageOf } from "../../base/errors"
import type { ChildFailure } from "../../protocol/children"
import { type Fault, faultOfError, faultOfReply, faultOfRetry, textOf } from "./child-failures"
import type { Client, MessageInfo, ModelRef, OpenCodeEvent, PermissionRequest, PermissionRule } from "./opencode"

/** An abort that is sent in the same instant as the prompt can be lost. */
const ABORT_EVERY_MS = 250
const GIVE_UP_AFTER_MS = 15_000
/** The reason for an HTTP 500 comes as an event, a little later. */
const REASON_LAG_MS = 500
/** A child that is being stopped waits this long for the abort to reach it. */
const HOLD_MS = 2000

export interface Usage {
  tokens: number
  /** In dollars. OpenCode says 0 for a model without a price. */
  cost: number
}

export interface ChildTask {
  /** A session to go on with. Without it, one is made from `create`. */
  session?: string | null
  /** `directory` runs the child in another folder, such as a git worktree. */
  create: { parent: string; title: string; directory?: string; permission?: PermissionRule[] }
  agent: string
  model?: ModelRef
  system?: string
  prompt: string
  deadlineMs: number
  /** Model calls, those of its own subagents included. */
  maxSteps: number
  /** How many of OpenCode's own retries to sit out. It makes five at most, and none is sat out for a quota. */
  providerRetries: number
  signal: AbortSignal
  /** Runs before the prompt is sent, so that the session can be recorded first. */
  onSession?(session: string): Promise<unknown>
  /** Gets this task's totals after each step. `"stop"` ends the task as `budget`, unless that step was its last. */
  onUsage?(usage: Usage): "stop" | undefined | Promise<"stop" | undefined>
  /** Gets the whole text of the present step, as it grows. */
  onText?(text: string): void
  /** `"user"` leaves the prompt to OpenCode's interface, while the deadline runs on. The default rejects. */
  onPermission?(request: PermissionRequest): "once" | "reject" | "user"
}

export interface ChildOutcome {
  /** Null when none could be made. */
  session: string | null
  /** The last step's text. Empty after a failure. */
  text: string
  failure: ChildFailure | null
  usage: Usage
  steps: number
}

/** By session. It is shared by the whole process, since a child in another folder reports to another plugin instance. */
const watches = new Map<string, Watch>()

/** Runs one prompt in a child session to its end. Whatever goes wrong comes back as `failure`. */
export async function runChild(client: Client, task: ChildTask): Promise<ChildOutcome> {
  const watch = new Watch(client, task)
  const cancel = () => watch.stop({ kind: "cancelled", message: "Cancelled." })
  const timeout = { kind: "timeout", message: `No answer within ${Math.round(task.deadlineMs / 1000)} s.` } as const
  const timer = setTimeout(() => watch.stop(timeout), task.deadlineMs)
  task.signal.addEventListener("abort", cancel)
  if (task.signal.aborted) cancel()
  try {
    return watch.outcome(await watch.run())
  } catch (error) {
    return watch.outcome({ kind: "provider", message: messageOf(error) })
  } finally {
    clearTimeout(timer)
    task.signal.removeEventListener("abort", cancel)
    for (const [session, other] of watches) if (other === watch) watches.delete(session)
  }
}

/** Every event that the plugin gets has to pass through here. */
export function noteChildEvent(event: OpenCodeEvent) {
  if (watches.size > 0) watches.get(sessionOf(event) ?? "")?.onEvent(event)
}

/** Holds a child's next model call until its last one has been counted, so that no call follows a used-up budget. */
export async function beforeChildStep(session: string | undefined) {
  await watches.get(session ?? "")?.counted()
}

function sessionOf({ type, properties }: OpenCodeEvent) {
  if (type === "session.created") return properties.info.parentID
  if (type === "message.updated") return properties.info.sessionID
  return type === "message.part.updated" ? properties.part.sessionID : properties.sessionID
}

class Watch {
  private session: string | null = null
  private readonly deadline: number
  private readonly steps = new Map<string, Usage>()
  private readonly permissions = new Map<string, PermissionRequest>()
  private readonly stopped = new AbortController()
  private readonly texts = new Map<string, string>()
  private lastStep = ""
  private error: Fault | null = null
  private retried = false
  private counting: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly client: Client,
    private readonly task: ChildTask,
  ) {
    this.deadline = Date.now() + task.deadlineMs
  }

  /** The first reason counts. */
  stop(reason: Fault) {
    this.stopped.abort(reason)
  }

  async counted() {
    await this.counting
    if (this.stopped.signal.aborted) await sleep(HOLD_MS)
  }

  async run(): Promise<string | Fault> {
    const { client, task } = this
    const { signal } = this.stopped
    const reason = () => signal.reason as Fault
    const id = signal.aborted ? reason() : await this.open()
    if (typeof id !== "string") return id
    if (watches.has(id)) return { kind: "provider", message: "The session is still busy with an earlier prompt." }
    this.session = id
    watches.set(id, this)
    await task.onSession?.(id)
    if (signal.aborted) return reason()

    const { agent, model, system, prompt } = task
    const ref = model && { providerID: model.providerID, modelID: model.modelID }
    const body = { agent, model: ref, variant: model?.variant, system, parts: [{ type: "text", text: prompt }] }
    const prompting = client.session.prompt({ path: { id }, body })
    const interrupted = new Promise<null>((resolve) => signal.addEventListener("abort", () => resolve(null)))
    const reply = await Promise.race([prompting, interrupted])
    if (!reply) {
      await this.abortUntil(prompting)
      return reason()
    }
    if (!reply.data) {
      if (!this.error) await sleep(REASON_LAG_MS)
      return this.error ?? { kind: "provider", message: "OpenCode refused the prompt and gave no reason." }
    }
    this.count(reply.data.info)
    return faultOfReply(reply.data, model) ?? textOf(reply.data)
  }

  outcome(end: string | Fault): ChildOutcome {
    const isText = typeof end === "string"
    const failure = isText ? null : { ...end, retried: this.retried }
    return { session: this.session, text: isText ? end : "", failure, usage: this.usage(), steps: this.steps.size }
  }

  onEvent({ type, properties }: OpenCodeEvent) {
    switch (type) {
      case "session.idle":
      case "permission.replied":
        return
      case "session.created":
        return void watches.set(properties.info.id, this)
      case "message.updated":
        return this.onStep(properties.info)
      case "message.part.updated": {
        const { id = "", type: kind, messageID, text = "" } = properties.part
        return kind === "text" && messageID === this.lastStep ? this.show(id, text) : undefined
      }
      case "message.part.delta": {
        const sofar = this.texts.get(properties.partID)
        return sofar === undefined ? undefined : this.show(properties.partID, sofar + properties.delta)
      }
      case "session.status": {
        if (properties.status.type !== "retry") return
        const fault = faultOfRetry(properties.status, this.task.providerRetries, this.deadline)
        return fault ? this.stop(fault) : void (this.retried = true)
      }
      case "session.error":
        return void (this.error ??= properties.error ? faultOfError(properties.error) : null)
      case "permission.asked": {
        const response = this.task.onPermission?.(properties) ?? "reject"
        return void (response === "user"
          ? this.permissions.set(properties.id, properties)
          : this.reply(properties, response))
      }
    }
  }

  private async open(): Promise<string | Fault> {
    const { client, task } = this
    if (task.session) {
      const { data } = await client.session.get({ path: { id: task.session } })
      return data?.id ?? { kind: "session-lost", message: "OpenCode no longer has its session." }
    }
    const { parent, title, directory, permission } = task.create
    const body = { parentID: parent, title, permission }
    const { data } = await client.session.create({ body, ...(directory && { query: { directory } }) })
    return data?.id ?? { kind: "provider", message: "OpenCode did not create a session." }
  }

  private onStep(info: MessageInfo) {
    if (info.role !== "assistant") return
    if (!this.steps.has(info.id) && info.sessionID === this.session) {
      this.lastStep = info.id
      this.texts.clear()
    }
    const hasGrown = this.count(info)
    const { maxSteps } = this.task
    if (this.steps.size > maxSteps) this.stop({ kind: "steps", message: `No answer within ${maxSteps} steps.` })
    if (!hasGrown) return
    // A finished reply is paid for, so it is kept.
    const isLast = info.finish === "stop" && info.sessionID === this.session
    this.counting = Promise.resolve(this.task.onUsage?.(this.usage())).then(
      (word) => word === "stop" && !isLast && this.stop({ kind: "budget", message: "The spending cap was reached." }),
      (error: unknown) => this.stop({ kind: "budget", message: `Its cost could not be counted: ${messageOf(error)}` }),
    )
  }

  /** Says whether the totals grew. */
  private count({ id, cost = 0, tokens: used }: MessageInfo) {
    const tokens = used ? used.input + used.output + used.reasoning + used.cache.read + used.cache.write : 0
    const known = this.steps.get(id) ?? { tokens: 0, cost: 0 }
    this.steps.set(id, { tokens: Math.max(tokens, known.tokens), cost: Math.max(cost, known.cost) })
    return tokens > known.tokens || cost > known.cost
  }

  private usage(): Usage {
    const add = (sum: Usage, step: Usage) => ({ tokens: sum.tokens + step.tokens, cost: sum.cost + step.cost })
    return [...this.steps.values()].reduce(add, { tokens: 0, cost: 0 })
  }

  private show(part: string, text: string) {
    this.texts.set(part, text)
    this.task.onText?.([...this.texts.values()].join("\n"))
  }

  private reply({ id, sessionID }: PermissionRequest, response: "once" | "reject") {
    const request = { path: { id: sessionID, permissionID: id }, body: { response } }
    return this.client.postSessionIdPermissionsPermissionId(request).catch(() => {})
  }

  private async abortUntil(prompting: Promise<unknown>) {
    const over = prompting.then(
      () => true,
      () => true,
    )
    for (const end = Date.now() + GIVE_UP_AFTER_MS; Date.now() < end;) {
      const sessions = [...watches].flatMap(([id, watch]) => (watch === this ? id : []))
      await Promise.allSettled(sessions.map((id) => this.client.session.abort({ path: { id } })))
      if (await Promise.race([over, sleep(ABORT_EVERY_MS, false)])) break
    }
    // An aborted prompt would stay on the user's screen.
    await Promise.all([...this.permissions.values()].map((request) => this.reply(request, "reject")))
  }
}
