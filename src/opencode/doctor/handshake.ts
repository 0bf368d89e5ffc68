import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { type AddressInfo, createServer } from "node:net"
import { setTimeout as sleep } from "node:timers/promises"
import * as z from "zod"
import { Engine } from "../../engine/engine"
import { type Peer, serveEngine } from "../../link/server"
import { ConnectedModel } from "../../protocol/models"
import type { Opencode } from "../program/program"
import { describeEnding, tryOpencode } from "../program/scratch"
import type { Mirror } from "./mirror"

const TIMEOUT_MS = 120_000
/** Each of these loads the folder's plugins, and is answered once all have loaded. Before that, models are missing. */
const WHEN_LOADED = { v1: "/config", v2: "/api/model/default" }
/** How long a hello may lag behind that answer. */
const HELLO_WITHIN_MS = 12_000
const LOOK_EVERY_MS = 50

// OpenCode's answers and its output can hold API keys. Only the fields named here leave this file.
const Settings = z.object({ model: z.string().optional().catch(undefined) })
const ConfigFault = z.object({ name: z.string().regex(/^Config\w+$/), data: z.object({ path: z.string().optional() }) })

export type Handshake =
  | { kind: "hello"; versions: string[]; models: ConnectedModel[] | null; defaultModel: string | undefined }
  /** OpenCode loaded its plugins, and ours was not among them. */
  | { kind: "silent" }
  | { kind: "bad-config"; file: string | undefined }
  | { kind: "no-answer"; reason: string }

/** Starts OpenCode as a server, and waits for the plugin's hello over the link that an editor would offer it. */
export async function shakeHands(opencode: Opencode, mirror: Mirror, signal?: AbortSignal): Promise<Handshake> {
  const engine = await Engine.open(mirror.cwd, { home: mirror.home })
  const link = await serveEngine(engine, { name: "doctor", onPeersChanged() {}, log() {} })
  const [port, password] = [await freePort(), randomBytes(16).toString("hex")]
  const over = new AbortController()
  let output = ""
  const serving = tryOpencode(opencode.path, ["serve", "--hostname", "127.0.0.1", "--port", String(port)], {
    cwd: mirror.cwd,
    env: {
      ...mirror.env,
      OPENCODE_SERVER_USERNAME: "opencode",
      OPENCODE_SERVER_PASSWORD: password,
      OPENCODE_PASSWORD: undefined,
    },
    timeoutMs: TIMEOUT_MS,
    signal: AbortSignal.any([over.signal, ...(signal ? [signal] : [])]),
    onOutput: (soFar) => {
      output = soFar
    },
  })
  const ended = serving.then((ending): Handshake => ({ kind: "no-answer", reason: describeEnding(ending) }))

  async function until(condition: () => boolean, withinMs = Infinity) {
    for (const end = Date.now() + withinMs; !condition() && Date.now() < end;)
      await sleep(LOOK_EVERY_MS, null, { signal: over.signal })
  }
  async function whenLoaded(): Promise<Response> {
    const response = await fetch(`http://127.0.0.1:${port}${WHEN_LOADED[opencode.generation]}`, {
      headers: { authorization: `Basic ${btoa(`opencode:${password}`)}` },
      signal: over.signal,
    })
    // OpenCode 2's way to say "not yet".
    return response.status === 503 ? sleep(500, null, { signal: over.signal }).then(whenLoaded) : response
  }
  async function greet(): Promise<Handshake> {
    await until(() => output.includes(`127.0.0.1:${port}`))
    const response = await whenLoaded()
    const body: unknown = await response.json().catch(() => null)
    const fault = ConfigFault.safeParse(body).data
    if (fault) return { kind: "bad-config", file: fault.data.path }
    if (!response.ok) return { kind: "no-answer", reason: `OpenCode answered with HTTP ${response.status}` }
    await until(() => link.peers().length > 0, HELLO_WITHIN_MS)
    // Of an installed copy and an injected one, the later acts.
    const peer = link.peers().at(-1)
    if (!peer) return { kind: "silent" }
    const models = await modelsOf(peer)
    const versions = link.peers().map(({ hello }) => hello.version)
    return { kind: "hello", versions, models, defaultModel: Settings.safeParse(body).data?.model }
  }

  try {
    const broke: Handshake = { kind: "no-answer", reason: "OpenCode broke the connection" }
    return await Promise.race([ended, greet().catch(() => broke)])
  } finally {
    over.abort()
    await Promise.allSettled([serving, link.dispose(), engine.dispose()])
  }
}

const modelsOf = (peer: Peer) =>
  peer.send({ type: "list-models" }).then(
    (reply) => z.array(ConnectedModel).safeParse(reply).data ?? null,
    () => null,
  )

async function freePort() {
  const probe = createServer()
  await once(probe.listen(0, "127.0.0.1"), "listening")
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), "close")
  return port
}
