import * as z from "zod"
import { ParallaxError } from "../../../base/errors"
import { AgentRole, ModelScope } from "../../../protocol/roles"
import { optional } from "../../../protocol/tools"
import { type Pack, packTool } from "../pack"
import { AFTER_A_CHANGE, renderRoles, resetRole, setRole, showRoles } from "./roles"

const model = packTool({
  description: "Show, set or reset the model and effort of Parallax's roles. Change one only if the user asks.",
  args: z.object({
    action: optional(z.enum(["show", "set", "reset"])),
    role: optional(AgentRole),
    model: optional(z.string()).describe("provider/model"),
    effort: optional(z.string()),
    scope: optional(ModelScope),
  }),
  async run({ action = "show", role, model, effort, scope = "project" }, { workspace, models }) {
    if (action === "show") return renderRoles(await showRoles(workspace))
    if (scope === "global")
      throw new ParallaxError(
        `Only a person can change this for all projects. Ask the user to run \`parallax models ${action} --global\`.`,
        "ESCALATE",
      )
    if (!role) throw new ParallaxError(`Name the role to ${action}.`, "INVALID_INPUT")
    if (action === "set") await setRole(workspace, scope, role, { model, effort }, await models())
    else await resetRole(workspace, scope, role)
    return `Saved. ${AFTER_A_CHANGE}\n${renderRoles(await showRoles(workspace))}`
  },
})

export default { tools: { parallax_model: model } } satisfies Pack
