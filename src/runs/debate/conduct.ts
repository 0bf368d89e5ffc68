// The plugin's side of debates: it asks for the next step, makes the calls, and hands back what came of them.
import { dirname, join } from "node:path"
import { uniq } from "es-toolkit"
import { messageOf, ParallaxError } from "../../base/errors"
import { exists } from "../../base/files/files"
import { describeReceipt } from "../../core/trace/receipt-words"
import { verify } from "../../core/verify/verify"
import type { Debate, DebateEvent } from "../../protocol/debate"
import type { DebateStep } from "../../protocol/debate-requests"
import { KIND_WORDS, SYNTHESISER } from "../../protocol/debate-view"
import type { Params } from "../../protocol/requests"
import { answerEvents, endedEvent } from "./answers"
import { markCitations } from "./citations"
import { isOverCap, isWrappingUp, seatOf } from "./fold"
import { formatOf } from "./formats"
import { freezePlan } from "./frozen-plans"
import { callOf, keyOf, nextOf } from "./next"
import { parseReply, textsIn } from "./reply-text"
import { backupsOf } from "./seats"
import { readSets } from "./sets"
import { pathInRoot, sourcesOf } from "./sources"
import { type DebateDraft, type DebateStore, isRunning } from "./store"
import { describeBlocked, describeQuestion, describeResult } from "./wording"

const ASKS_FOR_CHECK = /\[run check\]/i

export async function claim(debates: DebateStore, { id, run, owner, models }: Params<"claimDebate">) {
  const file = await readSets(debates.workspace.paths)
  await debates.transact(id, (draft) => {
    const { state } = draft
    if (state.end || state.run?.id === run) return
    if (isRunning(state))
      throw new ParallaxError(`Debate ${id} is running already, in process ${state.run?.owner.pid}.`, "CONFLICT")
    draft.append({
      type: "run-started",
      run: { id: run, owner },
      backups: backupsOf(file, models, state.setup.synthesiser),
    })
  })
}

export const release = (debates: DebateStore, { id, run }: Params<"releaseDebate">) =>
  debates.transact(id, (draft) => draft.state.run?.id === run && draft.append({ type: "run-ended" }))

export async function nextStep(debates: DebateStore, params: Params<"nextDebateStep">): Promise<DebateStep> {
  const { id, run, attended } = params
  const debate = await debates.read(id)
  const next = nextOf(debate)
  if (next.type === "end") return finish(debates, id, run)
  if (next.type === "check") return next
  if (next.type === "calls") {
    const stage = next.seats[0]?.id === SYNTHESISER ? "writing the synthesis" : `round ${next.round}`
    const calls = next.seats.map((seat) => callOf(debate, next.round, seat))
    return { type: "calls", calls, progress: `${KIND_WORDS[debate.setup.kind]} ${id}: ${stage}` }
  }
  const { question } = next
  if (question.kind !== "continuation" || attended) {
    const [text, blocked] = [describeQuestion(question), describeBlocked(id, question)]
    return { type: "ask", question: question.id, title: question.title, text, blocked }
  }
  await debates.transact(id, (draft) => {
    if (nextOf(draft.state).type === "ask") draft.append(...answerEvents(draft.state, question, "stop", null))
  })
  return nextStep(debates, params)
}

function chargeTo(draft: DebateDraft, { call, member, usage }: Params<"chargeDebate">) {
  const known = draft.state.costs.find((cost) => cost.call === call)?.spend ?? { tokens: 0, cost: 0 }
  if (usage.tokens <= known.tokens && usage.cost <= known.cost) return
  const isPriced = usage.cost > 0 || seatOf(draft.state, member).priced
  draft.append({
    type: "spent",
    cost: { call, member, spend: { ...usage, unpricedTokens: isPriced ? 0 : usage.tokens } },
  })
}

/** Says whether calls must stop. */
export const charge = (debates: DebateStore, params: Params<"chargeDebate">) =>
  debates.transact(params.id, (draft) => {
    chargeTo(draft, params)
    return isOverCap(draft.state) && !isWrappingUp(draft.state)
  })

export async function recordCall(debates: DebateStore, params: Params<"recordDebateCall">) {
  const { id, key, member, failure } = params
  const round = Number(key.split(":", 1)[0])
  const isAwaited = (debate: Debate) =>
    !debate.end &&
    keyOf(debate, round, seatOf(debate, member)) === key &&
    !debate.turns.some((turn) => turn.round === round && turn.member === member)
  const debate = await debates.read(id)
  // The member did nothing wrong in these two cases, and is simply asked again if the debate goes on.
  const counts = isAwaited(debate) && failure?.kind !== "budget" && failure?.kind !== "cancelled"
  const event = counts ? await eventOf(debates, debate, round, params) : null
  await debates.transact(id, (draft) => {
    chargeTo(draft, params)
    if (event && isAwaited(draft.state)) draft.append(event)
  })
}

async function eventOf(
  { workspace }: DebateStore,
  debate: Debate,
  round: number,
  { member, text, failure }: Params<"recordDebateCall">,
): Promise<DebateEvent> {
  if (failure) return { type: "set-back", setback: { round, member, text: failure.message, failure } }
  const seat = seatOf(debate, member)
  const parsed =
    member === SYNTHESISER ? { reply: text } : parseReply(text, formatOf(debate).schema(debate, round, seat))
  if ("problem" in parsed) return { type: "set-back", setback: { round, member, text: parsed.problem, failure: null } }
  const texts = uniq(textsIn(parsed.reply))
  const findSource = sourcesOf(workspace, debate)
  const marks = []
  for (const one of texts) marks.push(await markCitations(one, findSource))
  const turn = {
    round,
    member,
    reply: parsed.reply,
    marks: marks.filter(({ citations }) => citations.length > 0),
    wantsCheck: texts.some((one) => ASKS_FOR_CHECK.test(one)),
  }
  return { type: "spoke", turn }
}

/** Members change nothing, so one run answers them all. Gives the commands that need the user's approval first. */
export async function runCheck(debates: DebateStore, params: Params<"checkForDebate">, signal: AbortSignal) {
  const { id, run, env, rules } = params
  const { session } = (await debates.read(id)).setup
  const asked = { session, request: `debate:${run}`, source: "agent", rules } as const
  let text: string
  try {
    const result = await verify(debates.workspace, { ...asked, env: { ...env, PARALLAX_SESSION_ID: session } }, signal)
    if ("needsApproval" in result) return result.needsApproval
    text = describeReceipt(result.receipt)
  } catch (error) {
    if (!(error instanceof ParallaxError)) throw error
    text = `It could not run: ${error.message}`
  }
  if (!signal.aborted)
    await debates.transact(id, (draft) => draft.state.check ?? draft.append({ type: "checked", text }))
  return []
}

async function finish(debates: DebateStore, id: string, run: string): Promise<DebateStep> {
  const { root } = debates.workspace
  const debate = await debates.transact(id, async (draft) => {
    if (!draft.state.end) {
      const { result } = formatOf(draft.state).conclude(draft.state)
      if (draft.state.setup.kind === "plan" && result.type === "verdict" && result.verdict === "PASS")
        draft.append({ type: "frozen", plan: await freezePlan(root, draft.state) })
      draft.append(endedEvent(false, run))
    }
    if (!draft.state.transcript?.files && !draft.state.end?.cancelled && draft.state.turns.length > 0)
      draft.append({ type: "transcribed", transcript: await transcribe(debates, draft.state) })
    return draft.state
  })
  const view = await debates.view(debate)
  const text = describeResult(view, root)
  const needsFix = view.result?.type === "verdict" && view.result.verdict === "FIX" && !view.reviewed?.stale
  const plan = needsFix && debate.end?.run === run && view.plan && (await debates.log(view.plan.debate).read())
  const session = plan ? plan.implementer?.session : undefined
  const fix = `The review of your diff says FIX. Make these changes and no others, then verify.\n\n${view.synthesis}`
  return { type: "end", text, fix: session ? { session, text: fix } : null }
}

/** The result stands even if its transcript cannot be written. */
async function transcribe(debates: DebateStore, debate: Debate) {
  const { root, journal } = debates.workspace
  try {
    const { writeTranscript } = await import("./transcript")
    const files = await writeTranscript(root, await debates.view(debate), debate.setup.folder)
    // In a folder of the user's own, which git does not ignore, a transcript must not make a receipt stale.
    if (!(await exists(join(dirname(files.markdown), ".gitignore")))) {
      const paths = Object.values(files).flatMap((file) => pathInRoot(root, file) ?? [])
      await journal.transact((draft) => draft.append({ type: "outputs-found", paths }))
    }
    return { files, error: null }
  } catch (error) {
    return { files: null, error: messageOf(error) }
  }
}
