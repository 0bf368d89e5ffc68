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

/** A step of CI whose tool this machine lacks is not run, and the receipt says so. */
async function withInstalledTools(plan: CheckPlan, machine: Machine): Promise<CheckPlan> {
  const checks: Check[] = []
  const lacking = []
  for (const check of plan.checks) {
    const missing = check.needs && (await missingFor(check, machine))
    if (missing) lacking.push({ what: nameOf(check), why: `${missing} is not installed` })
    else checks.push(check)
  }
  if (lacking.length === 0) return plan
  const { coveredByCi = {} } = plan
  const uncovered = plan.checks.flatMap((check) => (checks.includes(check) ? [] : (coveredByCi[check.id] ?? [])))
  return {
    ...plan,
    checks,
    notChecked: [...lacking, ...(plan.notChecked ?? [])],
    uncovered: [...plan.uncovered, ...uncovered],
    advice: checks.length > 0 ? null : `No check can run: ${lacking[0]?.why}. Install the project's dependencies.`,
  }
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
