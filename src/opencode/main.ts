import { Engine } from "../engine/engine"
import { Runs } from "../engine/runs"
import { EngineClient } from "../link/client"
import { PluginOptions } from "../protocol/link"
import { CallQueue } from "./plugin/call-queue"
import { withConfirmations } from "./plugin/confirm"
import type { PluginContext } from "./plugin/context"
import { withCopyGuard } from "./plugin/copy-guard"
import { withDriftWatch } from "./plugin/drift"
import { answerEditor } from "./plugin/editor-requests"
import { Edits } from "./plugin/edits"
import { withGoalCommand } from "./plugin/goal-commands"
import { createHooks } from "./plugin/hooks"
import type { Hooks, Place } from "./plugin/opencode"
import { withPacks } from "./plugin/packs"
import { withPromptWatch } from "./plugin/prompt-watch"
import { withRoleModels } from "./plugin/roles"
import { withTaskCommands } from "./plugin/task-commands"

export { setup } from "./v2"

export async function start({ host, directory, worktree }: Place, options: unknown): Promise<Hooks> {
  const local = await Engine.open(directory, { gradesInBackground: true, runsAhead: true })
  const packs = await local.agents.openPacks()
  const hasGoals = packs.tools.some(([name]) => name === "parallax_goal")
  const engine = new EngineClient(local, {
    ...PluginOptions.safeParse(options).data,
    onEditorRequest: (request) => answerEditor(context, request),
  })
  const runs = new Runs({ host, engine }, local, { hasGoals })
  const edits = new Edits(local.workspace, engine.typing)
  const context: PluginContext = { host, engine, local, runs, sessions: host.sessions, edits, queue: new CallQueue() }
  // The first snapshot is the slow one. If it fails, the first turn says why.
  const warmUp = local.warmUp().catch(() => {})
  // Each layer wraps those before it, so the last one sees a message or a call first.
  const layers: ((inner: Hooks) => Hooks)[] = [
    (inner) => (local.paths.copy ? withCopyGuard(inner, local.paths.copy) : withDriftWatch(inner, context)),
    (inner) => withTaskCommands(inner, context),
    (inner) => (hasGoals ? withGoalCommand(inner, context) : inner),
    (inner) => withPacks(inner, { ...context, worktree, packs }),
    (inner) => withRoleModels(inner, context),
    (inner) => withConfirmations(inner, { ...context, directory, worktree }),
    (inner) => withPromptWatch(inner, context),
  ]
  const hooks = layers.reduce((inner, wrap) => wrap(inner), createHooks(context))
  return {
    ...hooks,
    async dispose() {
      await runs.close(async () => hooks.dispose?.())
      engine.dispose()
      await Promise.all([warmUp, local.dispose()])
    },
  }
}
