import { randomUUID } from "node:crypto"
import { setTimeout as sleep } from "node:timers/promises"
import { messageOf } from "../../../base/errors"
import type { DebateRequest } from "../../../protocol/debate-requests"
import { KIND_WORDS } from "../../../protocol/debate-view"
import type { EditorRequest } from "../../../protocol/link"
import { type PluginContext, tellUser } from "../context"
import type { ModelRef } from "../opencode"
import { connectedModels, modelId, modelRef } from "./models"
import { DebateRun, type Occasion } from "./run"

const IDLE_POLL_MS = 500

export type Begun = Pick<Occasion, "id" | "session" | "models">

/** Starts and runs the debates of one OpenCode instance. */
export class DebateHost {
  private readonly closing = new AbortController()
  private readonly running = new Set<Promise<unknown>>()

  constructor(private readonly context: PluginContext) {}

  async start(asked: DebateRequest, who: { session: string; request: string }, model?: ModelRef): Promise<Begun> {
    const models = await connectedModels(this.context.client)
    const own = model ?? (await this.lastModel(who.session))
    const params = { ...asked, ...who, models, model: { id: modelId(own), variant: own.variant } }
    return { ...(await this.context.engine.ask("startDebate", params)), session: who.session, models }
  }

  async resume(id: string, session: string): Promise<Begun> {
    return { id, session, models: await connectedModels(this.context.client) }
  }

  run(begun: Begun, { signal, ...more }: Partial<Pick<Occasion, "signal" | "ask" | "sponsor">> = {}): Promise<string> {
    const either = AbortSignal.any([this.closing.signal, ...(signal ? [signal] : [])])
    const result = new DebateRun(this.context, { ...begun, ...more, signal: either }).finish()
    const settled = result.catch(() => {}).finally(() => this.running.delete(settled))
    this.running.add(settled)
    return result
  }

  /** The result goes into the session without a model call. */
  async runAndPost(begun: Begun) {
    try {
      const text = await this.run(begun)
      tellUser(this.context, text.split("\n", 1)[0] ?? "", "info")
      // In the middle of a turn, the agent would take the result for the user's next request.
      while (await this.isBusy(begun.session)) await sleep(IDLE_POLL_MS)
      if (!this.closing.signal.aborted) await this.post(begun.session, text)
    } catch (error) {
      tellUser(this.context, `Parallax: ${messageOf(error)}`, "error")
    }
  }

  async post(session: string, text: string, { ignored = false } = {}) {
    const { client, sessions } = this.context
    const { data } = await client.session.get({ path: { id: session } })
    const known = sessions.settingsOf(session)
    const settings = known.agent ? known : { agent: data?.agent }
    const parts = [{ type: "text", text, ignored, metadata: { parallax: true } }]
    await client.session.prompt({ path: { id: session }, body: { ...settings, noReply: true, parts } })
  }

  async onEditorRequest(
    request: Extract<EditorRequest, { type: `${string}-debate` | "list-models" }>,
  ): Promise<unknown> {
    const { client, local } = this.context
    if (request.type === "list-models") return connectedModels(client)
    if (request.type === "start-debate") {
      const begun = await this.startAlone(request)
      void this.runAndPost(begun)
      return { id: begun.id }
    }
    const { setup } = await local.debates.store.find(request.id)
    const { data } = await client.session.get({ path: { id: setup.session } })
    void this.runAndPost(await this.resume(setup.id, data?.id ?? (await this.newSession(KIND_WORDS[setup.kind]))))
    return { id: setup.id }
  }

  /** Stops every child, and leaves the debates to be resumed. */
  async dispose() {
    this.closing.abort()
    await Promise.all(this.running)
  }

  private async isBusy(session: string) {
    if (this.closing.signal.aborted) return false
    return ((await this.context.client.session.status()).data?.[session]?.type ?? "idle") !== "idle"
  }

  /** A debate from the editor gets a session of its own, so that it interrupts no conversation. */
  private async startAlone(asked: DebateRequest) {
    const model = await this.lastModel()
    const session = await this.newSession(`${KIND_WORDS[asked.kind]}: ${asked.topic.trim().slice(0, 60)}`)
    try {
      return await this.start(asked, { session, request: randomUUID() }, model)
    } catch (error) {
      await this.context.client.session.delete({ path: { id: session } })
      throw error
    }
  }

  private async newSession(title: string) {
    const { data } = await this.context.client.session.create({ body: { title: title.replace(/\s+/g, " ") } })
    if (data) return data.id
    throw new Error("OpenCode did not create a session. Try again.")
  }

  /** The model of this session, or else of the newest one, or else OpenCode's default. */
  async lastModel(session?: string): Promise<ModelRef> {
    const { client, sessions } = this.context
    const prompted = session && sessions.settingsOf(session).model
    if (prompted) return prompted
    const all = (await client.session.list({ query: { roots: true } })).data ?? []
    const used = (
      all.find(({ id, model }) => id === session && model) ?? all.find(({ parentID, model }) => !parentID && model)
    )?.model
    if (used) return modelRef(`${used.providerID}/${used.id}`, used.variant === "default" ? null : used.variant)
    const id =
      (await client.config.get()).data?.model ?? (await connectedModels(client)).find(({ isDefault }) => isDefault)?.id
    if (id) return modelRef(id)
    throw new Error("OpenCode has no model. Connect a provider with /connect.")
  }
}
