import { ParallaxError } from "../../base/errors"
import type { Answer, Debate, DebateEvent, DebateState, Member, Seat } from "../../protocol/debate"
import { type Spend, SYNTHESISER } from "../../protocol/debate-view"

export function applyDebateEvent(state: DebateState, event: DebateEvent): DebateState {
  switch (event.type) {
    case "set-up":
      return {
        ...state,
        setup: event.setup,
        seats: [...event.setup.members, event.setup.synthesiser].map(emptySeat),
        answers: [],
      }
    case "starting":
      return { ...state, starter: event.starter }
    case "run-started":
      return { ...state, starter: null, run: event.run, backups: event.backups }
    case "run-ended":
      return { ...state, starter: null, run: null }
    case "seated":
      return withSeat({ ...state, sessions: [...state.sessions, event.session] }, event.member, () => ({
        session: event.session,
      }))
    case "spent":
      return { ...state, costs: [...state.costs.filter(({ call }) => call !== event.cost.call), event.cost] }
    case "spoke":
      return withSeat({ ...state, turns: [...state.turns, event.turn] }, event.turn.member, () => ({ remembers: true }))
    case "set-back":
      return { ...state, setbacks: [...state.setbacks, event.setback] }
    case "checked":
      return { ...state, check: { afterTurns: state.turns.length, text: event.text } }
    case "answered":
      return applyAnswer(state, event.answer)
    case "ruled":
      return { ...state, rulings: [...state.rulings, event.ruling] }
    case "frozen":
      return { ...state, frozen: event.plan }
    case "ended":
      return { ...state, end: event.end }
    case "transcribed":
      return { ...state, transcript: event.transcript }
    case "implementing":
      return { ...state, implementer: event.implementer }
  }
}

const emptySeat = (member: Member): Seat => ({
  ...member,
  session: null,
  remembers: false,
  before: [],
  droppedIn: null,
  forgiven: 0,
})

const withSeat = (state: DebateState, id: string | undefined, change: (seat: Seat) => Partial<Seat>) => ({
  ...state,
  seats: state.seats.map((seat) => (seat.id === id ? { ...seat, ...change(seat) } : seat)),
})

function applyAnswer(state: DebateState, answer: Answer): DebateState {
  const { member, occupant, drop } = answer.effect
  return withSeat({ ...state, answers: [...state.answers, answer] }, member, (seat) => ({
    forgiven: state.setbacks.length,
    ...(drop && { droppedIn: answer.round }),
    ...(occupant && { ...occupant, session: null, remembers: false }),
    ...(occupant && occupant.model !== seat.model && { before: [...seat.before, seat.model] }),
  }))
}

export const membersOf = ({ seats }: Debate) => seats.filter(({ id }) => id !== SYNTHESISER)

export const activeIn = (debate: Debate, round: number) =>
  membersOf(debate).filter(({ droppedIn }) => droppedIn === null || droppedIn > round)

export const setbacksOf = (debate: Debate, round: number, seat: Seat) =>
  debate.setbacks.slice(seat.forgiven).filter((setback) => setback.round === round && setback.member === seat.id)

/** Its calls in this round came to nothing, and no person has said how it goes on. */
export const hasFailed = (debate: Debate, round: number, seat: Seat) =>
  seat.droppedIn === null && !turnOf(debate, round, seat.id) && setbacksOf(debate, round, seat).length > 0

/** Who would go on without this member, and which of those have not failed too. */
export function othersOf(debate: Debate, round: number, seat: Seat) {
  const left = activeIn(debate, round).filter(({ id }) => id !== seat.id)
  return { left, working: left.filter((other) => !hasFailed(debate, round, other)) }
}

export function seatOf({ seats, setup }: Debate, id: string): Seat {
  const seat = seats.find((one) => one.id === id)
  if (!seat)
    throw new ParallaxError(
      `The log of debate ${setup.id} names no seat "${id}". Delete it from .parallax/debates/.`,
      "CORRUPT_DATA",
    )
  return seat
}

export const turnOf = ({ turns }: Debate, round: number, member: string) =>
  turns.find((turn) => turn.round === round && turn.member === member)

export const turnsIn = ({ turns }: Debate, round: number) =>
  turns.filter((turn) => turn.round === round && turn.member !== SYNTHESISER)

export const answerTo = ({ answers }: Debate, question: string) => answers.find((one) => one.question === question)

export const degradationOf = ({ answers }: Debate) =>
  answers.flatMap(({ effect }) => effect.degraded ?? []).join(" ") || null

export const isWrappingUp = ({ answers }: Debate) => answers.some(({ effect }) => effect.wrapUp)

export function spendOf({ costs }: Debate, member?: string): Spend {
  const spends = costs.filter((cost) => member === undefined || cost.member === member).map(({ spend }) => spend)
  const sum = (field: keyof Spend) => spends.reduce((total, spend) => total + spend[field], 0)
  return { tokens: sum("tokens"), cost: sum("cost"), unpricedTokens: sum("unpricedTokens") }
}

export function capOf({ setup: { limits }, answers }: Debate) {
  const times = 1 + answers.filter(({ effect }) => effect.raiseCap).length
  return { cost: limits.cost * times, unpricedTokens: limits.unpricedTokens * times }
}

export function isOverCap(debate: Debate) {
  const [spend, cap] = [spendOf(debate), capOf(debate)]
  return spend.cost >= cap.cost || spend.unpricedTokens >= cap.unpricedTokens
}
