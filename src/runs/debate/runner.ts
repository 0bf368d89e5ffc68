import { randomUUID } from "node:crypto"
import { setTimeout as sleep } from "node:timers/promises"
import { thisProcess } from "../../base/process/owner"
import { firstLine } from "../../base/words"
import type { DebateRequest } from "../../protocol/debate-requests"
import { KIND_WORDS } from "../../protocol/debate-view"
import type { SessionModel } from "../../protocol/task"
import { POLL_MS, type RunContext } from "../driver"
import { tellError } from "../failures"
import { type DebateOptions, DebateRun } from "./run"
import type { DebateStore } from "./store"

/** Starts debates on one host, and brings their results to a session. */
export class DebateRunner {
  private readonly running = new Set<Promise<unknown>>()

  constructor(
    private readonly context: RunContext,
    private readonly store: DebateStore,
  ) {}

  /** The same `request` gives the same debate. */
  async start(asked: DebateRequest, who: { session: string; request: string }, model?: SessionModel) {
    const { engine, host } = this.context
    const models = await host.models()
    const params = { ...asked, ...who, models, owner: thisProcess(), model: model ?? (await host.modelOf(who.session)) }
    return (await engine.ask("startDebate", params)).id
  }

  run(options: DebateOptions): Promise<string> {
    const result = new DebateRun(this.context, options).toEnd()
    const settled = result.catch(() => {}).finally(() => this.running.delete(settled))
    this.running.add(settled)
    return result
  }

  /** The result goes into the session without a model call. */
  async runAndPost(id: string, session: string) {
    const { host, closing } = this.context
    try {
      const text = await this.run({ id, session })
      host.tell(firstLine(text), "info")
      // In the middle of a turn, the agent would take the result for the user's next request.
      while (host.isInTurn(session) && !closing.aborted) await sleep(POLL_MS)
      if (!closing.aborted) await host.post(session, text, "person and model")
    } catch (error) {
      tellError(host, error)
    }
  }

  /** A debate from the editor gets a session of its own, so that it interrupts no conversation. */
  async startAlone(asked: DebateRequest) {
    const { host } = this.context
    const model = await host.modelOf()
    const title = `${KIND_WORDS[asked.kind]}: ${asked.topic.trim().slice(0, 60)}`.replace(/\s+/g, " ")
    const session = await host.startSession({ title })
    const id = await this.start(asked, { session, request: randomUUID() }, model).catch(async (error: unknown) => {
      await host.deleteSession(session)
      throw error
    })
    void this.runAndPost(id, session)
    return { id }
  }

  /** Goes on in the debate's own session, if the host still has that. */
  async resumeAlone(asked: string) {
    const { host } = this.context
    const { id, session, kind } = (await this.store.find(asked)).setup
    const isThere = await host.findSession(session)
    void this.runAndPost(id, isThere ? session : await host.startSession({ title: KIND_WORDS[kind] }))
    return { id }
  }

  settled() {
    return Promise.all(this.running)
  }
}
