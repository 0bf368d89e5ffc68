import { readFileSync } from "node:fs"
import type { Owner } from "../../protocol/owner"
import { hasCode } from "../errors"

/** Linux says when a process began and whether it is a zombie. Elsewhere the id is all there is. */
function linuxStat(pid: number) {
  if (process.platform !== "linux") return null
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8")
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ")
    return { zombie: fields[0] === "Z", started: fields[19] ?? null }
  } catch {
    return null
  }
}

export const thisProcess = (): Owner => ({ pid: process.pid, started: linuxStat(process.pid)?.started ?? null })

export function isAlive(owner: Owner): boolean {
  try {
    process.kill(owner.pid, 0)
  } catch (error) {
    if (!hasCode(error, "EPERM")) return false
  }
  const stat = linuxStat(owner.pid)
  return !stat || (!stat.zombie && (owner.started === null || stat.started === owner.started))
}
