import { bullets, paragraphs, quoted } from "../../base/words"
import type { Debate, Seat, Setback } from "../../protocol/debate"
import type { DebateCall } from "../../protocol/debate-requests"
import { SYNTHESISER } from "../../protocol/debate-view"
import { answerTo, isOverCap, isWrappingUp, seatOf, setbacksOf, turnOf } from "./fold"
import { formatOf } from "./formats"
import type { Question, Stage } from "./formats/format"
import { capQuestion, failureQuestion, providersQuestion, vendorQuestion } from "./questions"

const CORRECTIONS = 2
const NOT_WORTH_A_RETRY = ["auth", "quota", "model", "wrong-model", "session-lost"]

export type Next =
  | { type: "calls"; round: number; seats: Seat[] }
  | { type: "check" }
  | { type: "ask"; question: Question }
  | { type: "end" }

export type Round = Extract<Stage, { type: "round" }> & { number: number; pending: Seat[] }

/** The rounds so far, of which only the last can be unfinished, and what follows when it is not. */
export function courseOf(debate: Debate): { rounds: Round[]; after: Exclude<Stage, { type: "round" }> | null } {
  const rounds: Round[] = []
  for (let number = 1; ; number++) {
    const stage = formatOf(debate).stage(debate, number)
    if (stage.type !== "round") return { rounds, after: stage }
    const pending = stage.speakers.filter(({ id }) => !turnOf(debate, number, id))
    const isCut = pending.length > 0 && isWrappingUp(debate)
    if (!isCut || pending.length < stage.speakers.length) rounds.push({ ...stage, number, pending })
    // A turn that a damaged log has lost must not hide the later rounds.
    const wentOn = debate.end !== null && debate.turns.some(({ round }) => round > number)
    if (pending.length > 0 && !wentOn) return { rounds, after: isCut ? { type: "stop", reason: "Spending cap" } : null }
  }
}

/** What has to happen now. */
export function nextOf(debate: Debate): Next {
  if (debate.end) return { type: "end" }
  const ask = (question: Question): Next => ({ type: "ask", question })
  if (debate.setup.needsConsent && !answerTo(debate, "providers")) return ask(providersQuestion(debate))
  const oneVendor = vendorQuestion(debate)
  if (oneVendor) return ask(oneVendor)

  const { rounds, after } = courseOf(debate)
  if (after?.type === "ask") return after
  const last = rounds.at(-1)
  const round = last?.number ?? 0
  const due = after ? synthesiserIfDue(debate) : (last?.pending.slice(0, last.oneByOne ? 1 : undefined) ?? [])
  if (due.length === 0) return { type: "end" }
  if (isOverCap(debate) && !isWrappingUp(debate)) return ask(capQuestion(debate, round))

  const areRoundsOver = after !== null
  const hasNobodySpoken = last?.pending.length === last?.speakers.length
  const isBetweenCalls = areRoundsOver || (last?.oneByOne ?? hasNobodySpoken)
  if (isBetweenCalls && !debate.check && debate.turns.some(({ wantsCheck }) => wantsCheck)) return { type: "check" }

  // The others finish their turns first, so that their work is kept whatever the answer is. One whose question has just
  // been answered waits, so that a person answers a round's questions in one go.
  const seats = due.filter((seat) => !setbackForPerson(setbacksOf(debate, round, seat)))
  for (const seat of due) {
    const setback = setbackForPerson(setbacksOf(debate, round, seat))
    if (setback && seats.every(({ forgiven }) => forgiven > debate.setbacks.indexOf(setback)))
      return ask(failureQuestion(debate, seat, setback))
  }
  return { type: "calls", round, seats }
}

function synthesiserIfDue(debate: Debate) {
  const seat = seatOf(debate, SYNTHESISER)
  const isDone = seat.droppedIn !== null || debate.turns.some(({ member }) => member === SYNTHESISER)
  return formatOf(debate).synthesisPrompt && !isDone ? [seat] : []
}

/** The failure or bad reply after which only a person can say how to go on. */
function setbackForPerson(setbacks: Setback[]) {
  const last = setbacks.at(-1)
  const failures = setbacks.filter(({ failure }) => failure).length
  if (!last?.failure) return setbacks.length - failures > CORRECTIONS ? last : undefined
  return failures > 1 || last.failure.retried || NOT_WORTH_A_RETRY.includes(last.failure.kind) ? last : undefined
}

export const keyOf = (debate: Debate, round: number, { id }: Seat) =>
  `${round}:${id}:${debate.setbacks.filter(({ member }) => member === id).length}`

export function callOf(debate: Debate, round: number, seat: Seat): DebateCall {
  const { limits } = debate.setup
  const setbacks = setbacksOf(debate, round, seat)
  const diagnostic = setbacks.findLast(({ failure }) => !failure)?.text
  return {
    key: keyOf(debate, round, seat),
    round,
    member: seat.id,
    title: `${seat.label}: ${seat.name}`,
    session: seat.session,
    model: seat.model,
    variant: seat.variant,
    prompt: diagnostic
      ? `Your reply was not accepted: ${diagnostic}\nSend it again, as one JSON object with the keys that were asked for.`
      : promptOf(debate, round, seat),
    deadlineMs: limits.deadlineMs,
    maxSteps: limits.steps,
    mayRetry: setbacks.every(({ failure }) => !failure),
  }
}

function promptOf(debate: Debate, round: number, seat: Seat) {
  const format = formatOf(debate)
  const own = debate.turns.filter(({ member }) => member === seat.id)
  const last = own.at(-1)
  const { check } = debate
  const hasSeenCheck = seat.remembers && last && check && debate.turns.indexOf(last) >= check.afterTurns
  const struck = last?.marks.flatMap((marks) => marks.struck.map(({ reason }) => reason)) ?? []
  const history = (seat.remembers ? [] : own).map((turn) =>
    quoted("earlier", `${format.prompt(debate, turn.round, seat)}\n\nYou replied:\n${JSON.stringify(turn.reply)}`),
  )
  return paragraphs(
    ...history,
    struck.length > 0 && `Claims of yours were struck, and nobody saw them:\n${bullets(struck)}`,
    check && !hasSeenCheck && `The project's check was asked for:\n${quoted("check", check.text)}`,
    seat.id === SYNTHESISER ? format.synthesisPrompt?.(debate) : format.prompt(debate, round, seat),
  )
}
