import { once } from "node:events"
import { connect, type Socket } from "node:net"
import { setTimeout as sleep } from "node:timers/promises"
import { CancellationTokenSource, type MessageConnection, ResponseError } from "vscode-jsonrpc/node"
import * as z from "zod"
import { messageOf, ParallaxError } from "../base/errors"
import type { FailureCode } from "../base/status-codes"
import { Typing, type TypingWaits } from "../engine/edits"
import type { Engine } from "../engine/engine"
import { EditorRequest, type Endpoint, type PluginOptions, PROMPTS, Unsaved } from "../protocol/link"
import { type AgentApi, type Method, type Params, REQUESTS, type Result } from "../protocol/requests"
import { VERSION } from "../protocol/version"
import { connectionOver, EDITOR_REQUEST, FAULT, HELLO, PING, REFUSED, REVISION, UNSAVED } from "./connection"
import { findEndpoints } from "./endpoints"

const RETRY_MS = 1000
const DEADLINE_MS = 8000

const Welcome = z.object({ compatible: z.boolean(), revision: z.int().optional() })

interface Link {
  socket: Socket
  connection: MessageConnection
  compatible: boolean
}

interface ClientOptions extends PluginOptions {
  onEditorRequest(request: EditorRequest): Promise<unknown>
  deadlineMs?: number
  typingWaits?: TypingWaits
}

/** Sends each request to an editor's engine when one answers, and otherwise to `local`. Both use the same files. */
export class EngineClient {
  private link: Link | null = null
  private readonly stopped = new AbortController()
  private prompts: string[] = []
  readonly typing: Typing
  /** How many times an editor has connected. */
  connections = 0

  constructor(
    private readonly local: Engine,
    private readonly options: ClientOptions,
  ) {
    this.typing = new Typing(options.typingWaits)
    void this.keepConnected()
  }

  get hasEditor() {
    return this.link?.compatible ?? false
  }

  async ask<M extends Method>(method: M, params: Params<M>, signal?: AbortSignal): Promise<Result<M>> {
    const { link } = this
    if (link?.compatible && !signal?.aborted) {
      try {
        return REQUESTS[method].result.parse(await this.send(link, method, params, signal)) as Result<M>
      } catch (error) {
        if (error instanceof ResponseError && error.code === REFUSED)
          throw new ParallaxError(error.message, error.data as FailureCode | undefined)
        if (error instanceof ResponseError && error.code === FAULT) throw new Error(error.message, { cause: error })
        // The editor is gone or stuck. Every request is safe to repeat.
        link.socket.destroy()
        if (this.link === link) this.forgetEditor()
      }
    }
    const handler: AgentApi[M] = this.local.agents[method]
    return handler(params, signal)
  }

  /** Tells the editor which permissions OpenCode is asking a person for. */
  showPrompts(permissions: string[]) {
    this.prompts = permissions
    const { link } = this
    if (link?.compatible && !link.socket.destroyed)
      link.connection.sendNotification(PROMPTS, { permissions }).catch(() => {})
  }

  dispose() {
    this.stopped.abort()
    this.link?.socket.destroy()
  }

  private forgetEditor() {
    this.link = null
    this.typing.editorWent()
  }

  /** A check may take minutes, so the deadline is on the editor's signs of life and not on the answer. */
  private async send(link: Link, method: string, params: object, signal?: AbortSignal): Promise<unknown> {
    const cancellation = new CancellationTokenSource()
    const cancel = () => cancellation.cancel()
    const pinging = setInterval(() => void this.sendWithDeadline(link, PING, {}).catch(() => {}), RETRY_MS)
    signal?.addEventListener("abort", cancel)
    try {
      return await link.connection.sendRequest(method, params, cancellation.token)
    } finally {
      clearInterval(pinging)
      signal?.removeEventListener("abort", cancel)
    }
  }

  private async sendWithDeadline({ socket, connection }: Omit<Link, "compatible">, method: string, params: object) {
    const deadline = setTimeout(() => socket.destroy(), this.options.deadlineMs ?? DEADLINE_MS)
    try {
      return await connection.sendRequest<unknown>(method, params)
    } finally {
      clearTimeout(deadline)
    }
  }

  private async keepConnected() {
    const { signal } = this.stopped
    while (!signal.aborted) {
      for (const endpoint of await findEndpoints(this.local.paths.editors, this.options.editor).catch(() => [])) {
        await this.connectUntilClosed(endpoint).catch(() => {})
      }
      await sleep(RETRY_MS, undefined, { ref: false })
    }
  }

  private async connectUntilClosed({ address, token }: Endpoint) {
    if (this.stopped.signal.aborted) return
    const socket = connect(address)
    const closed = new Promise((resolve) => socket.once("close", resolve))
    const connection = connectionOver(socket)
    try {
      connection.onRequest(EDITOR_REQUEST, (request: unknown) =>
        this.options.onEditorRequest(EditorRequest.parse(request)).catch((error: unknown) => {
          throw new ResponseError(REFUSED, messageOf(error))
        }),
      )
      connection.onNotification(UNSAVED, (word: unknown) => {
        if (!socket.destroyed) this.typing.editorShows(Unsaved.parse(word).files)
      })
      connection.listen()
      await once(socket, "connect")
      const { launch } = this.options
      const hello = { token, version: VERSION, revision: REVISION, pid: process.pid, launch, env: process.env }
      const { compatible, revision } = Welcome.parse(await this.sendWithDeadline({ socket, connection }, HELLO, hello))
      this.link = { socket, connection, compatible: compatible && revision === REVISION }
      this.connections++
      if (this.prompts.length > 0) this.showPrompts(this.prompts)
      if (!this.stopped.signal.aborted) await closed
    } finally {
      this.forgetEditor()
      socket.destroy()
    }
  }
}
