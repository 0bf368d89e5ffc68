/** Runs a program so that it cannot write outside given folders, or reach the network or a service of the machine. */
import which from "which"
import { bubblewrap } from "./bubblewrap"
import type { Bounds, Command, Confinement, Environment, Launcher } from "./confinement"
import { faultOf } from "./probe"
import { seatbelt } from "./seatbelt"

export type { Bounds, Command, Confinement, Launcher }
export { noConnectionFailed } from "./connections"

/** Why this machine cannot confine a program, and what would mend that, if anything. */
export interface Obstacle {
  cause: string
  remedy: string | null
}

export type Means = { confinement: Confinement; obstacle: null } | { confinement: null; obstacle: Obstacle }

const lacking = (cause: string, remedy: string | null): Means => ({ confinement: null, obstacle: { cause, remedy } })

async function tried(confinement: Confinement, remedy: string | null): Promise<Means> {
  const fault = await faultOf(confinement).catch(String)
  return fault ? lacking(`${confinement.name} does not work here (${fault})`, remedy) : { confinement, obstacle: null }
}

/** This machine's confinement, once it has been seen to refuse a write. */
export async function findConfinement(env: Environment): Promise<Means> {
  if (process.platform === "darwin") return tried(seatbelt("/usr/bin/sandbox-exec"), null)
  if (process.platform !== "linux") return lacking("this system has no way to confine a program", null)
  const bwrap = await which("bwrap", { nothrow: true, path: env.PATH })
  if (!bwrap) return lacking("bubblewrap is not installed", "Install the bubblewrap package.")
  return tried(bubblewrap(bwrap), "Let bubblewrap create user namespaces.")
}
