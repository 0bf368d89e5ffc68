import { ParallaxError } from "../../base/errors"
import { count } from "../../base/words"
import type { Decision } from "../../protocol/change"
import type { Params } from "../../protocol/requests"
import type { State, Trace } from "../../protocol/status"
import { linesToShow } from "../../protocol/grades"
import { look, noteLastWord } from "../change/look"
import { describeGrades, describeTestGaps } from "../grades/words"
import { lastChangeOf } from "../journal/changes"
import type { Workspace } from "../journal/workspace"
import { describeState } from "../trace/receipt-words"
import { traceOf } from "../trace/trace"
import { waitForGrades } from "../verify/grading/background"
import { auditAfterPass } from "../verify/stand-ins/packages"

const CHECKED: State[] = ["verified", "accepted", "failed", "inconclusive", "flagged"]

const LONGEST_WAIT_MS = 30_000
const ON_GAPS = "Add the tests that are worth having, with a new preflight, or tell the user what is not tested."

/** Why the change cannot close with this decision, with the way out; null when it can. */
function objectionTo(decision: Decision, { state, caveat, files }: Trace): string | null {
  if (decision === "hold") return null
  if (!CHECKED.includes(state) && (files.length > 0 || decision === "full")) {
    return "Refused: no check has run on the present files. Call parallax_verify, or close with hold."
  }
  if (decision !== "full" || state === "verified") return null
  if (caveat === "questions") return "Refused: full needs the user's OK first. Change nothing, and close with partial."
  return `Refused: full needs the state verified, and it is ${state}. Mend that and call parallax_verify, or close with partial or hold.`
}

/** The person has the verdict by now. Only the agent waits, and not where the tests are too slow to tell it anything. */
async function waitToHearGrades(workspace: Workspace, session: string, signal?: AbortSignal) {
  const last = lastChangeOf(await workspace.journal.read(), session)?.receipts.at(-1)
  if (last && last.durationMs < LONGEST_WAIT_MS / 2) await waitForGrades(workspace, LONGEST_WAIT_MS, signal)
}

function adviceOn({ grades }: Trace) {
  const hasGaps = grades && describeTestGaps(linesToShow(grades)).length > 0
  return [...describeGrades(grades), ...(hasGaps ? [ON_GAPS] : [])]
}

export async function close(workspace: Workspace, { session, request, args }: Params<"close">, signal?: AbortSignal) {
  if (args.decision !== "hold") await waitToHearGrades(workspace, session, signal)
  return workspace.journal.transact(async (draft) => {
    await auditAfterPass(workspace, draft)
    const { present } = await look(workspace, draft)
    const change = lastChangeOf(draft.state, session)
    if (!change || (change.closing && change.closing.request !== request)) {
      throw new ParallaxError("Refused: no change is open, so there is nothing to close. Just answer the user.")
    }
    const trace = traceOf(draft.state, change, present)
    const { state, files } = trace
    if (!change.closing) {
      const objection = objectionTo(args.decision, trace)
      if (objection) throw new ParallaxError(objection)
      const closing = { ...args, at: new Date().toISOString(), request, files, score: null }
      const score = traceOf(draft.state, { ...change, closing }, present).score?.value ?? null
      draft.append({ type: "closed", change: change.id, session, closing: { ...closing, score } })
      noteLastWord(draft, change, present)
    }
    const waits = args.decision === "override" && state !== "verified" && state !== "accepted"
    const closed = `Closed: ${args.decision}, ${count(files.length, "file")}. ${describeState(trace)}${waits ? " Only the user can accept an override: tell them why you ask." : ""}`
    return [closed, ...adviceOn(trace)].join("\n")
  })
}
