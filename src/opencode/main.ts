import { Engine } from "../engine/engine"
import { EngineClient } from "../link/client"
import { PluginOptions } from "../protocol/link"
import { CallQueue } from "./plugin/call-queue"
import { withConfirmations } from "./plugin/confirm"
import { DebateHost } from "./plugin/debate/host"
import { withDriftWatch } from "./plugin/drift"
import { Edits } from "./plugin/edits"
import { withGoals } from "./plugin/goals"
import { createHooks } from "./plugin/hooks"
import { HorizonHost } from "./plugin/horizon/host"
import type { Hooks, PluginInput } from "./plugin/opencode"
import { withPacks } from "./plugin/packs"
import { withPromptWatch } from "./plugin/prompt-watch"
import { sendPrompt } from "./plugin/review"
import { withRoleModels } from "./plugin/roles"
import { Sessions } from "./plugin/sessions"
import { TaskHost } from "./plugin/task/host"
import { TurnEnds } from "./plugin/turn-ends"

export { setup } from "./v2"

export async function start({ client, directory, worktree }: PluginInput, options: unknown): Promise<Hooks> {
  const local = await Engine.open(directory)
  const packs = await local.agents.openPacks()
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
  const edits = new Edits(local.workspace, engine.typing)
  const context = { client, engine, local, sessions, edits, queue: new CallQueue(), turnEnds: new TurnEnds() }
  const debates = new DebateHost(context)
  const horizon = new HorizonHost(context)
  const tasks = new TaskHost(context, debates)
  // The first snapshot is the slow one. If it fails, the first turn says why.
  const warmUp = local.warmUp().catch(() => {})
  // Each layer wraps those before it, so the last one sees a message or a call first.
  const layers: ((inner: Hooks) => Hooks)[] = [
    (inner) => withDriftWatch(inner, context),
    (inner) => tasks.around(inner),
    (inner) => withGoals(inner, context, packs),
    (inner) => withPacks(inner, { ...context, worktree, packs }),
    (inner) => withRoleModels(inner, context),
    (inner) => withConfirmations(inner, { ...context, directory, worktree }),
    (inner) => withPromptWatch(inner, context),
  ]
  const hooks = layers.reduce((inner, wrap) => wrap(inner), createHooks(context, debates, horizon))
  return {
    ...hooks,
    async dispose() {
      tasks.close()
      await Promise.all([debates.dispose(), horizon.dispose()])
      await hooks.dispose?.()
      engine.dispose()
      await Promise.all([warmUp, local.dispose()])
    },
  }
}
