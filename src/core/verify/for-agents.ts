import type { Params, Result } from "../../protocol/requests"
import type { WorkspaceState } from "../../protocol/workspace"
import { look } from "../change/look"
import { presentOf } from "../change/present"
import { parseConfig, settingsOf } from "../config/parse"
import { LEAST_LIMITS } from "../evidence/pace"
import { isMinor } from "../gate/patterns"
import { openChangeOf } from "../journal/changes"
import type { Workspace } from "../journal/workspace"
import { describeReceipt, describeVerification } from "../trace/receipt-words"
import { traceOf } from "../trace/trace"
import { type Verification, verify, type VerifyRequest } from "./verify"

/** The limit that the last check ran into, while it and the checks are as they were. */
export function timeoutInForce({ timedOut, config: texts }: WorkspaceState): number | null {
  const { config } = parseConfig(texts.trusted)
  if (!timedOut || !config) return null
  const isRaised = (config.timeoutMs ?? LEAST_LIMITS.quietMs) > timedOut.timeoutMs
  return !isRaised && settingsOf(config) === timedOut.settings ? timedOut.timeoutMs : null
}

/** A check is the agent's code at work, so `parallax accept` must refuse it as it does the agent's shell. */
const asAgent = (params: Params<"verify">, source: "agent" | "auto"): VerifyRequest => ({
  ...params,
  source,
  env: { ...params.env, PARALLAX_SESSION_ID: params.session },
})

async function report(workspace: Workspace, { receipt, justSeen }: Extract<Verification, { receipt: unknown }>) {
  const draft = await workspace.journal.preview()
  const { seen } = draft.state
  // Evidence runs take time, and the answer must be about the disk as it is now.
  const present =
    (receipt.verdict === "pass" && !justSeen) || !seen
      ? (await look(workspace, draft)).present
      : await presentOf(workspace, draft.state, seen)
  const change = draft.state.changes.find(({ id }) => id === receipt.change)
  const trace = change && traceOf(draft.state, change, present)
  return { trace, text: trace ? describeVerification(receipt, trace) : describeReceipt(receipt) }
}

export async function verifyForAgent(workspace: Workspace, params: Params<"verify">, signal?: AbortSignal) {
  const result = await verify(workspace, asAgent(params, "agent"), signal)
  return "receipt" in result ? { text: (await report(workspace, result)).text } : result
}

/** Checks edits that the agent left unchecked. At the end of a turn, a bad result goes back to it once. */
export async function autoVerify(
  workspace: Workspace,
  params: Params<"autoVerify">,
  signal?: AbortSignal,
): Promise<Result<"autoVerify">> {
  const { session, moment } = params
  const { checks, changes } = await workspace.journal.read()
  const isRepeat = [...checks, ...changes.flatMap(({ receipts }) => receipts)].some(
    ({ request }) => request === params.request,
  )
  if (!isRepeat && !(await isDue(workspace, params))) return null
  let result = await verify(workspace, asAgent(params, "auto"), signal)
  // The editor that began it went away, and no agent is there to be told to run it again.
  if (isRepeat && "receipt" in result && result.receipt.verdict === "unknown" && !result.receipt.timedOut)
    result = await verify(workspace, asAgent({ ...params, request: `${params.request}-again` }, "auto"), signal)
  if (!("receipt" in result)) return null
  const { trace, text } = await report(workspace, result)
  // Sent back over a question, an agent would look for a way to hide the change.
  const isBad = trace?.state === "failed" || (trace?.state === "flagged" && trace.caveat !== "questions")
  const needsAgent =
    moment === "turn" &&
    isBad &&
    (await workspace.journal.transact((draft) => {
      if (draft.state.turns.some((turn) => turn.session === session && turn.nudged)) return false
      draft.append({ type: "nudged", session })
      return true
    }))
  return { text: `Parallax checked your edits.\n${text}`, needsAgent }
}

async function isDue(workspace: Workspace, { session, moment }: Params<"autoVerify">) {
  const draft = await workspace.journal.preview()
  const { config } = parseConfig(draft.state.config.trusted)
  if (!config || config.autoVerify === "off" || (moment === "write" && config.autoVerify !== "write")) return false
  const hasClaims = draft.state.claims.some(({ agent }) => agent?.session === session)
  const open = openChangeOf(draft.state, session)
  if (timeoutInForce(draft.state) !== null || !(hasClaims || (moment === "turn" ? open : open?.editedSinceCheck)))
    return false

  const { seen, judge } = await look(workspace, draft)
  const change = openChangeOf(draft.state, session)
  if (!change?.editedSinceCheck || judge(change).state !== "unverified") return false
  const last = change.receipts.at(-1)
  // With no check in the project, saying so once is enough.
  if (last?.verdict === "skipped" && moment === "write") return false
  const unchecked = await workspace.store.diff(last?.tree ?? change.start, seen.tree)
  return unchecked.some(({ path }) => !isMinor(path, config) && !draft.state.outputs.includes(path))
}
