/** Two checks in one tree would share its ports, caches and outputs, so each waits for the one before. */
import { writeFile } from "node:fs/promises"
import { setTimeout as sleep } from "node:timers/promises"
import { ParallaxError } from "../../base/errors"
import { readText } from "../../base/files/files"
import type { StartedCheck } from "../../protocol/workspace"
import { isRunning } from "../journal/running"
import type { Workspace } from "../journal/workspace"
import { record } from "./record"

const WAIT_STEP_MS = 200
const PULSE_MS = 1000
/** The program that runs a check may show no sign of life for this long, before one that waits gives that check up. */
const LONGEST_STALL_MS = 15_000

/** Shows that this process attends to its check, until the returned function is called. */
export function keepPulse({ paths }: Workspace) {
  const timer = setInterval(() => void writeFile(paths.pulse, String(performance.now())).catch(() => {}), PULSE_MS)
  return () => clearInterval(timer)
}

/** A check has limits of its own, which hold for as long as its program responds. */
export async function waitForOtherChecks(workspace: Workspace, signal?: AbortSignal) {
  let lastSign = ""
  // Counted in steps and not by the clock, which also runs while the machine sleeps.
  let stalledMs = 0
  for (;;) {
    if (signal?.aborted) throw new ParallaxError("The check was cancelled before it began.")
    const other = (await workspace.journal.read()).checks.find(isRunning)
    if (!other) return
    const sign = `${other.id} ${await readText(workspace.paths.pulse)}`
    stalledMs = sign === lastSign ? stalledMs + WAIT_STEP_MS : 0
    lastSign = sign
    if (stalledMs >= LONGEST_STALL_MS) await endStalled(workspace, other)
    else await sleep(WAIT_STEP_MS)
  }
}

function endStalled(workspace: Workspace, stalled: StartedCheck) {
  const reason = `The check was given up: the program that ran it (process ${stalled.owner.pid}) stopped responding. Run it again.`
  return workspace.journal.transact(async (draft) => {
    if (draft.state.checks.some(({ id }) => id === stalled.id))
      // Under another request's name, so that a repeat of its own runs the check and does not get this receipt.
      await record(workspace, draft, { ...stalled, request: stalled.id }, { verdict: "unknown", reason })
  })
}
