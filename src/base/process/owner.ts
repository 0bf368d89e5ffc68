import { hasCode } from "../errors"
import { hasHeartbeat, startHeartbeat } from "./heartbeat"
import type { ProcessId } from "./process-id"
import { askStartTime, linuxStat } from "./process-start"

/** Off Linux, `started` is a moment at which the owner ran. Whatever has its id and began later is another process. */
const RAN_AT = /^by-(\d+)$/
/** `ps` gives whole seconds. */
const ROUNDING_MS = 1000
const ASK_AGAIN_MS = 5000

let self: ProcessId | undefined
const answers = new Map<string, { isReplaced: boolean; askedAt: number }>()

export function thisProcess(): ProcessId {
  self ??= identify()
  return { ...self }
}

function identify(): ProcessId {
  const { pid } = process
  if (process.platform === "linux") return { pid, started: linuxStat(pid)?.started ?? null }
  const owner = { pid, started: `by-${Date.now()}` }
  startHeartbeat(owner)
  return owner
}

/** A process that is stopped or stalled is alive. */
export function isAlive(owner: ProcessId): boolean {
  try {
    process.kill(owner.pid, 0)
  } catch (error) {
    if (!hasCode(error, "EPERM")) return false
  }
  if (process.platform !== "linux") return !isReplaced(owner)
  const stat = linuxStat(owner.pid)
  return !stat || (!stat.zombie && (owner.started === null || stat.started === owner.started))
}

/** Whether another process has the owner's id by now. The system is asked only once the owner has gone quiet. */
function isReplaced(owner: ProcessId) {
  const ranAt = RAN_AT.exec(owner.started ?? "")?.[1]
  const isSelf = owner.pid === self?.pid && owner.started === self.started
  if (!ranAt || isSelf) return false

  const key = `${owner.pid} ${ranAt}`
  const known = answers.get(key)
  if (known && (known.isReplaced || performance.now() - known.askedAt < ASK_AGAIN_MS)) return known.isReplaced
  if (hasHeartbeat(owner)) return false

  const began = askStartTime(owner.pid)
  const answer = { isReplaced: began !== null && began > Number(ranAt) + ROUNDING_MS, askedAt: performance.now() }
  answers.set(key, answer)
  return answer.isReplaced
}
