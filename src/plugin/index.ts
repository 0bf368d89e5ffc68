import { Engine } from "../engine/engine"
import { messageOf } from "../engine/errors"
import { EngineClient } from "../link/client"
import { PluginOptions } from "../protocol/link"
import { register } from "./agents"
import { CallQueue } from "./call-queue"
import { withConfirmations } from "./confirm"
import { DebateHost } from "./debate/host"
import { withDriftWatch } from "./drift"
import { TaskHost } from "./flow/host"
import { withGoals } from "./goals"
import { createHooks } from "./hooks"
import { HorizonHost } from "./horizon/host"
import { asOnlyEngine } from "./one-engine"
import type { Hooks, PluginInput } from "./opencode"
import { withPacks } from "./packs"
import { sendPrompt } from "./review"
import { withRoleModels } from "./roles"
import { Sessions } from "./sessions"
import { targetsOf } from "./tool-effects"
import { TurnEnds } from "./turn-ends"
import { setup } from "./v2"
import type { Host } from "./v2/api"
import { pluginId } from "./v2/id"

async function start({ client, directory, worktree }: PluginInput, options: unknown): Promise<Hooks> {
  const local = await Engine.open(directory)
  const packs = await local.loadPacks()
  const sessions = new Sessions(client)
  const engine = new EngineClient(local, {
    ...PluginOptions.safeParse(options).data,
    async onEditorRequest(request): Promise<unknown> {
      if (request.type === "send-prompt") return sendPrompt({ client, sessions }, request)
      if (request.type === "run-plan") return horizon.takeUp(request.id, request.session)
      if (request.type === "run-task") return tasks.takeUp()
      if (request.type === "show-session") return horizon.show(request.session)
      if (request.type !== "append-prompt") return debates.onEditorRequest(request)
      await client.tui.appendPrompt({ body: { text: request.text } })
    },
  })
  const context = { client, engine, local, sessions, queue: new CallQueue(), turnEnds: new TurnEnds() }
  const debates = new DebateHost(context)
  const horizon = new HorizonHost(context)
  const tasks = new TaskHost(context, debates)
  // The first snapshot is the slow one. If it fails, the first turn says why.
  const warmUp = local.warmUp().catch(() => {})
  const guided = withGoals(
    tasks.around(withDriftWatch(createHooks(context, debates, horizon), context)),
    context,
    packs,
  )
  const hooks = withRoleModels(withPacks(guided, { ...context, worktree, packs }), context)
  return {
    ...withConfirmations(hooks, { client, engine, local, directory, worktree }),
    async dispose() {
      tasks.close()
      await Promise.all([debates.dispose(), horizon.dispose()])
      await hooks.dispose?.()
      engine.dispose()
      await Promise.all([warmUp, local.dispose()])
    },
  }
}

/** OpenCode skips a plugin that throws, and would edit ungated without a word. */
function refusing({ client }: PluginInput, error: unknown): Hooks {
  const sessions = new Sessions(client)
  return {
    config: register,
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      if (targetsOf(tool, args) === null || !(await sessions.actorOf(sessionID)).gated) return
      throw new Error(`Parallax could not start, so edits are refused: ${messageOf(error)}`)
    },
  }
}

const server = (input: PluginInput, options: unknown) =>
  start(input, options).catch((error: unknown) => refusing(input, error))

// OpenCode 1 calls `server`, and OpenCode 2 calls `setup`.
export default { id: pluginId(), server: asOnlyEngine(server), setup: (host: Host) => setup(host, server) }
