// Between an order and the moment that an OpenCode takes the run on, it is starting, and not interrupted.
import { isAlive, thisProcess } from "../base/process/owner"
import type { Starter } from "../protocol/starter"

/** A first start of OpenCode on a busy machine takes most of a minute. */
export const START_WITHIN_MS = 90_000

export const startingNow = (owner = thisProcess()): Starter => ({ owner, at: Date.now() })

export const isStarting = (starter: Starter | null | undefined) =>
  Boolean(starter && Date.now() - starter.at < START_WITHIN_MS && isAlive(starter.owner))
