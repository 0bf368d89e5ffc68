import { isAlive } from "../../base/process/owner"
import type { StartedCheck } from "../../protocol/workspace"

/** Checks of this process whose end could not be written. Without this they would run for as long as it lives. */
const givenUp = new Set<string>()

export const giveUp = ({ id }: StartedCheck) => givenUp.add(id)

export const isRunning = ({ id, owner }: StartedCheck) => !givenUp.has(id) && isAlive(owner)
