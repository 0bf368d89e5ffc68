import { resolve } from "node:path"
import { type Check, type Environment, nameOf } from "../../protocol/checks"
import type { ConfiguredCheck } from "../../protocol/config"
import { toolchainOf } from "../../toolchains"
import type { ProjectFiles } from "../../toolchains/toolchain"
import { type CheckPlan, discoverChecks } from "./discover"
import { findProgram } from "./program"
import { withOwnTools } from "./shell"

interface Machine {
  root: string
  env: Environment
}

async function missingFor(check: Check, { root, env }: Machine) {
  const place = { cwd: resolve(root, check.dir), dependenciesRoot: root, env }
  const own = { ...place, env: await withOwnTools(check, place) }
  const findsOwn = await toolchainOf(check)?.ci?.findsOwnTools?.(root)
  for (const command of findsOwn ? [check.command] : (check.needs ?? [])) {
    if (!(await findProgram({ command, dir: check.dir }, own).catch(() => null))) return command
  }
  return null
}

/** Lists some checks as not checked. `reasons` has the reason for each by its id. */
export function withoutChecks(plan: CheckPlan, reasons: Map<string, string>): CheckPlan {
  if (reasons.size === 0) return plan
  const checks = plan.checks.filter(({ id }) => !reasons.has(id))
  const lacking = plan.checks.flatMap((check) => {
    const why = reasons.get(check.id)
    return why ? [{ what: nameOf(check), why }] : []
  })
  return {
    ...plan,
    checks,
    notChecked: [...lacking, ...(plan.notChecked ?? [])],
    uncovered: [...plan.uncovered, ...[...reasons.keys()].flatMap((id) => plan.coveredByCi?.[id] ?? [])],
    advice: checks.length > 0 ? null : `No check can run: ${lacking[0]?.why}. Install the project's dependencies.`,
  }
}

/** A lockfile may name a package manager that this machine lacks, while CI runs the script with one that it has. */
async function withInstalledLauncher(check: Check, plan: CheckPlan, machine: Machine): Promise<Check> {
  const command = plan.calledInCiWith?.[check.id]
  const has = async (program: string) => !(await missingFor({ ...check, command: program, needs: [program] }, machine))
  if (!command || (await has(check.command)) || !(await has(command))) return check
  const needs = check.needs?.map((program) => (program === check.command ? command : program))
  return { ...check, command, ...(needs && { needs }) }
}

/** A step of CI whose tool this machine lacks is not run, and the receipt says so. */
async function withInstalledTools(plan: CheckPlan, machine: Machine): Promise<CheckPlan> {
  const checks = await Promise.all(plan.checks.map((check) => withInstalledLauncher(check, plan, machine)))
  const reasons = new Map<string, string>()
  for (const check of checks) {
    const missing = check.needs && (await missingFor(check, machine))
    if (missing) reasons.set(check.id, `${missing} is not installed`)
  }
  return withoutChecks({ ...plan, checks }, reasons)
}

/** The checks for a change that this machine can run. */
export async function checksOn(
  machine: Machine,
  files: ProjectFiles,
  changed: string[],
  configured?: ConfiguredCheck[],
) {
  return withInstalledTools(await discoverChecks(files, changed, configured), machine)
}
