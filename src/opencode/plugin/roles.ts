import { messageOf } from "../../base/errors"
import { type RoleModel, showRoles } from "../../engine/packs"
import type { PluginContext } from "./context"
import { modelId } from "./models"
import type { Hooks } from "./opencode"

/** Gives each role the model and effort that were set for it, whether the models pack is on or not. */
export function withRoleModels(hooks: Hooks, context: Pick<PluginContext, "host" | "local">): Hooks {
  let roles: RoleModel[] = []
  let fault: string | null = null
  return {
    ...hooks,
    async config(config) {
      await hooks.config?.(config)
      roles = await showRoles(context.local.workspace).catch((error: unknown) => {
        fault = messageOf(error)
        return []
      })
      for (const { role, model, effort } of roles) {
        const agent = config.agent?.[role]
        if (agent && model.value) agent.model = model.value
        if (agent && effort.value) agent.variant = effort.value
      }
    },
    async "chat.message"(input, output) {
      // Nobody hears a toast while OpenCode starts.
      if (fault) context.host.tell(`Parallax leaves every role's model to OpenCode: ${fault}`, "warning")
      fault = null
      // OpenCode applies an agent's variant only together with a model of that agent's own.
      const { agent, model: used } = output.message
      const { model, effort } = roles.find(({ role }) => role === agent) ?? {}
      const isOpen =
        used && (used.variant ?? "default") === "default" && (model?.value ?? modelId(used)) === modelId(used)
      if (isOpen && effort?.value) used.variant = effort.value
      await hooks["chat.message"]?.(input, output)
    },
  }
}
