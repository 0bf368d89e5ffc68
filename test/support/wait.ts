import { setTimeout as sleep } from "node:timers/promises"

/** Returns the first value of `read` that `accept` takes. The limit only turns a hang into a message. */
export async function poll(read, accept, { what = "a condition", timeoutMs = 60_000, everyMs = 50 } = {}) {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(everyMs)) {
    const value = await read()
    if (accept(value)) return value
    if (Date.now() > deadline)
      throw new Error(`Timed out waiting for ${what}. Last seen: ${JSON.stringify(value, null, 2)}`)
  }
}

/** Resolves to the first truthy value of `probe`. */
export const until = (probe, what = String(probe), timeoutMs = undefined) => poll(probe, Boolean, { what, timeoutMs })
