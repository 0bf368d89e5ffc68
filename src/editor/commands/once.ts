import type { CommandId } from "../command-table"

export const DOUBLE_CLICK_MS = 500

/** An answer takes its row, lens or hunk away, so the second half of a double click would land on the next one. */
const ANSWERS: string[] = [
  ...(["acceptFinding", "rejectFinding", "approveQuestion", "rejectQuestion"] as const),
  ...(["acceptOverride", "rejectOverride", "acceptKnownFailures", "resumeEdits", "chooseUnconfined"] as const),
  ...(["keepHunk", "keepFile", "undoHunk", "undoFile", "approveEdit", "rejectEdit"] as const),
  ...(["horizon.approve", "horizon.accept", "horizon.unblock", "horizon.retry", "horizon.skip"] as const),
].map((name): CommandId => `parallax.${name}`)

let lastAnswer = -Infinity

/** Call it for each click on a command's button. */
export function isSecondClick(command: string) {
  if (!ANSWERS.includes(command)) return false
  if (performance.now() - lastAnswer < DOUBLE_CLICK_MS) return true
  lastAnswer = performance.now()
  return false
}
