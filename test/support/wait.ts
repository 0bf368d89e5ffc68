import { setTimeout as sleep } from "node:timers/promises"

/** Resolves to the first truthy value of `probe`. The limit only turns a hang into a message. */
export async function until(probe, what = String(probe), limitMs = 60_000) {
  for (const end = Date.now() + limitMs; Date.now() < end; await sleep(50)) {
    const value = await probe()
    if (value) return value
  }
  throw new Error(`Gave up waiting for ${what}`)
}
