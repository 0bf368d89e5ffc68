/** Counts the runs of one verification, and says which is under way. */
import { type Check, nameOf } from "../../protocol/checks"
import type { CheckProgress } from "../../protocol/workspace"
import { isTestFile } from "../../toolchains/file-kinds"
import type { EvidenceContext } from "../evidence"
import { Pace } from "../evidence/pace"

/** The original tests, the new ones on the old code, and those again as a control. */
const RUNS_FOR_TESTS = 3

/** `context`, with each of its runs announced. */
export function withProgress(
  context: EvidenceContext,
  { checks, changed }: { checks: Check[]; changed: string[] },
  announce: (progress: CheckProgress, isInCopy: boolean) => Promise<void> | void,
): EvidenceContext {
  const coming = { checks: checks.length, extra: changed.some(isTestFile) ? RUNS_FOR_TESTS : 0 }
  let number = 0
  return {
    ...context,
    async onRun({ what, check, isInCopy = false }) {
      if (check && what === nameOf(check)) coming.checks = Math.max(0, coming.checks - 1)
      else if (isInCopy && coming.checks === 0) coming.extra = Math.max(0, coming.extra - 1)
      const usualMs = check && (await new Pace(context).usualMs(check))
      const endsAt = usualMs ? Date.now() + usualMs : undefined
      number++
      await announce({ what, number, of: number + coming.checks + coming.extra, endsAt }, isInCopy)
    },
  }
}
