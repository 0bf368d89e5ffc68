import { Argument, Command } from "commander"
import { AFTER_A_CHANGE, renderRoles, resetRole, setRole, showRoles } from "../engine/packs"
import type { Workspace } from "../engine/project"
import { AgentRole, type ModelScope } from "../protocol/roles"
import { type JsonOption, report, requirePerson, YES } from "./output"
import { openEngine } from "./root"

type Options = JsonOption & { global?: boolean; effort?: string }

const GLOBAL_OPTION = ["--global", "for all your projects, and not this one alone"] as const
const roleArgument = (name: string) => new Argument(name).choices(AgentRole.options)

async function showAfter(options: Options, change?: (workspace: Workspace, scope: ModelScope) => Promise<void>) {
  if (options.global) requirePerson("change a model for all projects")
  const { workspace } = await openEngine()
  await change?.(workspace, options.global ? "global" : "project")
  const roles = await showRoles(workspace)
  report(options, YES, { json: { roles }, text: renderRoles(roles) + (change ? `\n\nSaved. ${AFTER_A_CHANGE}` : "") })
}

export const models = new Command("models").description("show, set or reset the model and effort of each role")

models
  .command("show", { isDefault: true })
  .description("show each value and where it comes from")
  .action((options: Options) => showAfter(options))

models
  .command("set")
  .description("set a role's model, effort or both")
  .addArgument(roleArgument("<role>"))
  .argument("[provider/model]", "as `opencode models` lists them")
  .option("--effort <variant>", "such as low, medium or high")
  .option(...GLOBAL_OPTION)
  .action((role: AgentRole, model: string | undefined, options: Options) =>
    showAfter(options, (workspace, scope) => setRole(workspace, scope, role, { model, effort: options.effort })),
  )

models
  .command("reset")
  .description("remove what was set for a role, or for all of them")
  .addArgument(roleArgument("[role]"))
  .option(...GLOBAL_OPTION)
  .action((role: AgentRole | undefined, options: Options) =>
    showAfter(options, (workspace, scope) => resetRole(workspace, scope, role)),
  )
