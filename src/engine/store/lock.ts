import { lock } from "proper-lockfile"
import { hasCode, ParallaxError } from "../errors"

/** A holder refreshes its lock while it lives, so this is how long a killed one delays the others. */
const STALE_MS = 5000
const WAIT_MS = 60_000

const queues = new Map<string, Promise<unknown>>()

/** Runs `work` while no other caller, in any process, holds the lock named by `file`. Its folder must exist. */
export function withLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  const run = () => holding(file, work)
  const result = (queues.get(file) ?? Promise.resolve()).then(run, run)
  queues.set(file, result)
  return result
}

async function holding<T>(file: string, work: () => Promise<T>) {
  const release = await lock(file, {
    realpath: false,
    stale: STALE_MS,
    retries: { retries: WAIT_MS / 50, minTimeout: 5, maxTimeout: 50, factor: 1.5 },
    // The default throws from a timer, which would end the host. Appends stay whole without the lock.
    onCompromised: () => {},
  }).catch((error: unknown) => {
    if (!hasCode(error, "ELOCKED")) throw error
    throw new ParallaxError(
      `Another Parallax process has held ${file} for a minute. Try again, or end that process.`,
      "TIMEOUT",
    )
  })
  try {
    return await work()
  } finally {
    await release().catch(() => {})
  }
}
