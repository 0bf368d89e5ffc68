import { setTimeout as sleep } from "node:timers/promises"
import { hasCode } from "../errors"

const DELAY_MS = { first: 5, most: 200 }

/** Elsewhere only a Windows drive or share holds files, and these codes nearly always mean a real refusal. */
const patienceMs = () => (process.platform === "win32" ? 10_000 : 500)

/**
 * Windows refuses to rename over or remove a file that a reader or a virus scanner has open, with the codes of a real
 * refusal. This tries again for a while, and then throws the last error.
 */
export async function whenReleased<T>(work: () => Promise<T>): Promise<T> {
  let waited = 0
  for (let delay = DELAY_MS.first; ; delay = Math.min(delay * 2, DELAY_MS.most)) {
    try {
      return await work()
    } catch (error) {
      if (!hasCode(error, "EPERM", "EBUSY", "EACCES") || waited >= patienceMs()) throw error
    }
    await sleep(delay)
    waited += delay
  }
}
