import { setTimeout as sleep } from "node:timers/promises"
import { hasCode, messageOf, ParallaxError } from "../../base/errors"
import { REFUSED } from "../../link/connection"
import type { Peer } from "../../link/server"
import type { EditorRequest } from "../../protocol/link"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { withCancel } from "../notify"
import { GATE_OUTDATED } from "../workspace/view"

const LOOK_EVERY_MS = 250

const isRefusal = (error: unknown) => hasCode(error, String(REFUSED))

/** Asks the folder's OpenCode, and starts one if need be. Undefined if none comes, which the user has then seen. */
export async function askOpenCode(call: ProjectCall, request: EditorRequest): Promise<{ reply: unknown } | undefined> {
  const { app, project } = call
  const peer = app.terminals.peerOf(project) ?? (await startOpenCode(call))
  if (!peer) return undefined
  if (!peer.compatible) throw new ParallaxError(GATE_OUTDATED)
  try {
    return { reply: await peer.send(request) }
  } catch (error) {
    if (isRefusal(error)) throw new ParallaxError(messageOf(error))
    throw new ParallaxError("The link to OpenCode broke before it answered. If nothing happens, try again.")
  }
}

async function startOpenCode({ app, project }: ProjectCall): Promise<Peer | undefined> {
  await run("parallax.start", { project: project.key })
  if (!app.terminals.of(project)) return undefined
  const { result: peer, cancelled } = await withCancel("Waiting for OpenCode", async (signal) => {
    while (app.terminals.of(project)) {
      const peer = app.terminals.peerOf(project)
      if (peer && (await answers(peer))) return peer
      await sleep(LOOK_EVERY_MS, null, { signal })
    }
    throw new ParallaxError("OpenCode ended before it could be asked. Start it, and try again.")
  })
  return cancelled ? undefined : peer
}

/** An OpenCode that is still starting may drop its first link, so it is tried with a request that is safe to lose. */
const answers = async (peer: Peer) => !peer.compatible || peer.send({ type: "list-models" }).then(() => true, isRefusal)
