// A file that a process touches while it runs. One look at it spares asking the system about that process.
import { futimesSync, lstatSync, openSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { digest } from "../hash"
import type { ProcessId } from "./process-id"

const BEAT_MS = 1000
const FRESH_MS = 3000

const fileOf = ({ pid, started }: ProcessId) => join(tmpdir(), `parallax-alive-${digest([pid, started])}`)

export function startHeartbeat(owner: ProcessId) {
  const file = fileOf(owner)
  quietly(() => {
    const descriptor = openSync(file, "wx", 0o600)
    setInterval(() => quietly(() => futimesSync(descriptor, new Date(), new Date())), BEAT_MS).unref()
    process.once("exit", () => quietly(() => rmSync(file)))
  })
}

/** False proves nothing: the process may be stalled, or have another temporary folder. */
export function hasHeartbeat(owner: ProcessId) {
  try {
    return Math.abs(Date.now() - lstatSync(fileOf(owner)).mtimeMs) < FRESH_MS
  } catch {
    return false
  }
}

function quietly(work: () => void) {
  try {
    work()
  } catch {
    // Without a heartbeat, others ask the system.
  }
}
