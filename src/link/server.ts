import { randomBytes, timingSafeEqual } from "node:crypto"
import { once } from "node:events"
import { mkdtemp, rm } from "node:fs/promises"
import { createServer, type Socket } from "node:net"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { type CancellationToken, ResponseError } from "vscode-jsonrpc/node"
import { messageOf, ParallaxError } from "../base/errors"
import { digest } from "../base/hash"
import { LIMITS } from "../base/limits"
import type { Engine } from "../engine/engine"
import { type EditorRequest, Hello, PROMPTS, Prompts } from "../protocol/link"
import { type Method, REQUESTS } from "../protocol/requests"
import { VERSION } from "../protocol/version"
import { connectionOver, EDITOR_REQUEST, FAULT, HELLO, PING, REFUSED, REVISION, UNSAVED } from "./connection"
import { publishEndpoint } from "./endpoints"

const HELLO_DEADLINE_MS = 10_000

export interface Peer {
  hello: Hello
  /** False for another version of Parallax, which runs an engine of its own. */
  compatible: boolean
  /** The permissions for which it shows a prompt. */
  prompts: string[]
  send(request: EditorRequest): Promise<unknown>
  /** Says which files have unsaved typing, if that is news. OpenCode remembers them while the window reloads. */
  tellUnsaved(): void
}

export interface LinkServer {
  peers(): Peer[]
  dispose(): Promise<void>
}

interface Options {
  /** The window's name, the same after a reload. */
  name: string
  onPeersChanged(): void
  onPromptsChanged?(): void
  log(line: string): void
}

/** Serves the engine to plugins that know the token, which only this user can read. */
export async function serveEngine(engine: Engine, options: Options): Promise<LinkServer> {
  const token = randomBytes(32).toString("hex")
  const address = await privateAddress()
  const sockets = new Map<Socket, Peer | null>()
  const server = createServer((socket) => {
    sockets.set(socket, null)
    socket.once("close", () => {
      const wasPeer = sockets.get(socket)
      sockets.delete(socket)
      if (wasPeer) options.onPeersChanged()
    })
    answer(engine, socket, token, options, (peer) => {
      sockets.set(socket, peer)
      options.onPeersChanged()
    })
  })
  await once(server.listen(address), "listening")
  server.on("error", (error) => options.log(`The link failed: ${error.message}`))
  const withdraw = await publishEndpoint(engine.paths.editors, options.name, address, token)
  return {
    peers: () => [...sockets.values()].filter((peer) => peer !== null),
    async dispose() {
      server.close()
      for (const socket of sockets.keys()) socket.destroy()
      await withdraw()
      if (process.platform !== "win32") await rm(dirname(address), { recursive: true, force: true })
    },
  }
}

async function privateAddress() {
  if (process.platform === "win32") return `\\\\.\\pipe\\parallax-${randomBytes(16).toString("hex")}`
  // A socket's path may have about 100 bytes.
  return join(await mkdtemp(join(tmpdir().length > 70 ? "/tmp" : tmpdir(), "parallax-")), "link")
}

const isToken = (given: string, token: string) =>
  timingSafeEqual(Buffer.from(digest(given, 64)), Buffer.from(digest(token, 64)))

function answer(engine: Engine, socket: Socket, token: string, options: Options, onHello: (peer: Peer) => void) {
  let peer: Peer | null = null
  const connection = connectionOver(socket, {
    limit: () => (peer ? LIMITS.linkMessage : LIMITS.beforeHello),
    onRefusal: (why) => options.log(`Closed a link: ${why}. OpenCode answers that request itself, and reconnects.`),
  })
  const gone = new AbortController()
  const deadline = setTimeout(() => socket.destroy(), HELLO_DEADLINE_MS).unref()
  socket.once("close", () => {
    gone.abort()
    clearTimeout(deadline)
  })

  let told: string | undefined
  function tellUnsaved() {
    if (!peer?.compatible || socket.destroyed) return
    const files = engine.workspace.options.unsavedFiles?.() ?? []
    if (JSON.stringify(files) === told) return
    told = JSON.stringify(files)
    connection.sendNotification(UNSAVED, { files }).catch(() => {})
  }

  connection.onRequest(async (method: string, params: unknown, cancellation: CancellationToken) => {
    const hello = method === HELLO ? Hello.safeParse(params).data : undefined
    if (hello && isToken(hello.token, token)) {
      const send = (request: EditorRequest) => connection.sendRequest<unknown>(EDITOR_REQUEST, request)
      const compatible = hello.version === VERSION && hello.revision === REVISION
      peer = { hello, compatible, prompts: [], send, tellUnsaved }
      clearTimeout(deadline)
      onHello(peer)
      tellUnsaved()
      return { compatible, revision: REVISION }
    }
    if (!peer) {
      setImmediate(() => socket.end())
      throw new ResponseError(REFUSED, "Say hello with the token first.")
    }
    if (method === PING) return null
    const cancelled = new AbortController()
    cancellation.onCancellationRequested(() => cancelled.abort())
    // A request may wait for this typing, and its answer may mean that the typing is saved.
    tellUnsaved()
    try {
      return await dispatch(engine, method, params, AbortSignal.any([cancelled.signal, gone.signal]))
    } catch (error) {
      if (error instanceof ParallaxError) throw new ResponseError(REFUSED, error.message, error.status)
      options.log(`${method} failed: ${error instanceof Error ? error.stack : String(error)}`)
      throw new ResponseError(FAULT, messageOf(error))
    } finally {
      tellUnsaved()
    }
  })
  connection.onNotification(PROMPTS, (word: unknown) => {
    if (!peer) return
    peer.prompts = Prompts.parse(word).permissions
    options.onPromptsChanged?.()
  })
  connection.listen()
  socket.on("data", () => {
    if (!peer && socket.bytesRead > LIMITS.beforeHello) socket.destroy()
  })
}

const isMethod = (name: string): name is Method => Object.hasOwn(REQUESTS, name)

function dispatch(engine: Engine, method: string, params: unknown, signal: AbortSignal): Promise<unknown> {
  if (!isMethod(method)) throw new Error(`There is no request named ${method}`)
  const handler = engine.agents[method] as (params: unknown, signal: AbortSignal) => Promise<unknown>
  return handler(REQUESTS[method].params.parse(params), signal)
}
