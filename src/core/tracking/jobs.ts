import { keyBy, uniq } from "es-toolkit"
import { environmentsOfProcesses } from "../../base/process/environments"
import { isInsideCheck } from "../../base/process/watchdog"
import type { WorkspaceState } from "../../protocol/workspace"
import { commandsIn } from "./steps/step"

/** Whether a process that an agent's command left behind may have written since the last look. */
export const mayHaveJobs = ({ seen }: WorkspaceState) => Boolean(seen?.jobs)

/** The sessions whose commands may still have a process. Ask before the snapshot, which then holds all that the others wrote. */
export async function sessionsWithJobs(state: WorkspaceState): Promise<string[] | undefined> {
  const commands = commandsIn(state).filter(({ gated }) => gated)
  const sessions = uniq([...(state.seen?.jobs ?? []), ...commands.map(({ session }) => session)])
  const left = commands.length > 0 || sessions.length === 0 ? sessions : await stillRunning(state, sessions)
  return left.length > 0 ? left : undefined
}

async function stillRunning({ turns }: WorkspaceState, sessions: string[]) {
  const environments = await environmentsOfProcesses()
  // Where nobody can tell, the doubt lasts until the first look between turns.
  if (!environments) return turns.length > 0 ? sessions : []
  const hasJob = (session: string) =>
    environments.some(
      (env) => env.includes(`PARALLAX_SESSION_ID=${session}`) && !isInsideCheck(keyBy(env, (entry) => entry)),
    )
  return sessions.filter(hasJob)
}
