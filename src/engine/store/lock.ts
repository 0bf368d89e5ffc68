import { setTimeout as sleep } from "node:timers/promises"
import { lock } from "proper-lockfile"
import { hasCode, ParallaxError } from "../errors"
import { count } from "../words"

/** A holder refreshes its lock while it lives, so this is how long a killed one delays the others. */
const STALE_MS = 5000
const RETRY_MS = { first: 5, most: 50 }
/** Windows refuses a lock that is being removed as if it were not allowed. A real refusal lasts longer. */
const REMOVAL_MS = 2000

const queues = new Map<string, Promise<unknown>>()

/** Runs `work` while no other caller, in any process, holds the lock named by `file`. Its folder must exist. */
export function withLock<T>(file: string, work: () => Promise<T>, { waitMinutes = 1 } = {}): Promise<T> {
  async function run() {
    const release = await acquire(file, waitMinutes)
    try {
      return await work()
    } finally {
      await release().catch(() => {})
    }
  }
  const result = (queues.get(file) ?? Promise.resolve()).then(run, run)
  queues.set(file, result)
  return result
}

/** The library's own retries work out every delay ahead, which costs more than a free lock does. */
async function acquire(file: string, waitMinutes: number) {
  for (let waited = 0, heldAt = 0; waited < waitMinutes * 60_000;) {
    try {
      // The default throws from a timer, which would end the host. Every store's writes stay whole without the lock.
      return await lock(file, { realpath: false, stale: STALE_MS, update: 1000, onCompromised: () => {} })
    } catch (error) {
      if (hasCode(error, "ELOCKED")) heldAt = waited
      else if (!hasCode(error, "EPERM", "EBUSY") || waited - heldAt > REMOVAL_MS) throw error
    }
    const delay = Math.min(RETRY_MS.first + waited / 2, RETRY_MS.most) * (1 + Math.random() / 2)
    await sleep(delay)
    waited += delay
  }
  throw new ParallaxError(
    `Another Parallax process has held ${file} for over ${count(waitMinutes, "minute")}. Try again, or end that process.`,
    "TIMEOUT",
  )
}
