import { unbroken } from "../base/words"
import { describeProgress } from "../protocol/status"
import type { CheckProgress } from "../protocol/workspace"

/** A wait that is shorter than this needs no word. */
const WORTH_TELLING_MS = process.stderr.isTTY ? 1000 : 10_000

/** Names each run as it begins. A terminal also hears of one whose length is not known. */
export function showProgress(progress: CheckProgress) {
  const leftMs = progress.endsAt ? progress.endsAt - Date.now() : process.stderr.isTTY ? Infinity : 0
  if (performance.now() + leftMs >= WORTH_TELLING_MS) console.error(`${unbroken(describeProgress(progress))}…`)
}
