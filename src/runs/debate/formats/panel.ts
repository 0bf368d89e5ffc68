import { upperFirst } from "es-toolkit"
import * as z from "zod"
import { paragraphs, quoted } from "../../../base/words"
import type { Debate, Turn } from "../../../protocol/debate"
import { type DebateView, SYNTHESISER } from "../../../protocol/debate-view"
import { activeIn, answerTo, degradationOf, membersOf, othersOf, seatOf, turnsIn } from "../fold"
import { type Format, type Question, replyAs, shuffled, type Stage } from "./format"
import { prose, unstruck } from "./replies"

const Opening = z.strictObject({ turn: prose })
const Later = Opening.extend({ consensus_reached: z.boolean(), recommend_stopping: z.boolean() })
const AnyTurn = Later.partial().required({ turn: true })

const replyOf = (turn: Turn) => AnyTurn.parse(turn.reply)

export function tallyOf(debate: Debate, round: number) {
  const replies = turnsIn(debate, round).map(replyOf)
  return {
    reached: replies.filter((reply) => reply.consensus_reached).length,
    stopping: replies.filter((reply) => reply.recommend_stopping).length,
    of: activeIn(debate, round).length,
  }
}

/** A member that dropped out never agreed. */
export function consensusOf(debate: Debate, round: number) {
  if (round < 2) return null
  const [{ reached }, all] = [tallyOf(debate, round), membersOf(debate).length]
  return reached === all ? "Yes" : reached === 0 ? "No" : `${reached} of ${all}`
}

/** Under `discretion`, a majority that wants to go on gets one round without asking, but never two in a row. */
function limitAfter(debate: Debate, rounds: number) {
  const extended: DebateView["decisions"] = []
  let limit = debate.setup.maxRounds
  while (limit <= rounds && limit > 1) {
    const { stopping, of } = tallyOf(debate, limit)
    const isOwnCall = debate.setup.continuation === "discretion" && extended.at(-1)?.round !== limit - 1
    const granted = answerTo(debate, `continue-${limit}`)?.effect.rounds
    if (granted) limit += granted
    else if (isOwnCall && stopping * 2 < of) {
      const text = `1 more round, since ${of - stopping} of ${of} wanted to go on`
      extended.push({ round: limit++, kind: "continuation", text, by: null })
    } else break
  }
  return { limit, extended }
}

export const ownExtensions = (debate: Debate, rounds: number) => limitAfter(debate, rounds).extended

function continuation(debate: Debate, round: number): Question {
  const { reached, stopping, of } = tallyOf(debate, round)
  const advised = stopping * 2 > of ? "stop" : reached === 0 && stopping === 0 ? "3" : "1"
  const choice = (id: string, label: string, detail: string) => ({
    id,
    label,
    detail,
    recommended: id === advised,
    effect: { rounds: Number(id) || 0 },
  })
  return {
    id: `continue-${round}`,
    kind: "continuation",
    round,
    title: `Go on after round ${round}?`,
    details: [`${reached} of ${of} report consensus, and ${of - stopping} of ${of} would go on.`],
    choices: [
      choice("1", "1 more round", "Each member replies once more."),
      choice("3", "3 more rounds", "It stops sooner if all agree."),
      choice("stop", "Stop and synthesise now", "The synthesis keeps the dissent."),
    ],
  }
}

function stage(debate: Debate, round: number): Stage {
  const speakers = activeIn(debate, round)
  const next: Stage = { type: "round", title: round === 1 ? "Opening positions" : "Replies", speakers }
  if (round === 1) return next
  const last = round - 1
  const { reached, stopping, of } = tallyOf(debate, last)
  const stop = (reason: string): Stage => ({ type: "stop", reason })
  if (of < 2) return stop("Only one member is left")
  const all = of === membersOf(debate).length ? "all" : `the ${of} members left`
  if (reached === of && stopping === of) return stop(`${upperFirst(all)} agree and recommend stopping`)
  if (round <= limitAfter(debate, last).limit) return next
  if (last === 1) return stop("Round limit")
  if (stopping === of) return stop(`Round limit; ${all} recommend stopping`)
  const answer = answerTo(debate, `continue-${last}`)
  if (answer) return stop(answer.by ? "Stopped by you" : "Round limit")
  return { type: "ask", question: continuation(debate, last) }
}

function passedOn(debate: Debate, turn: Turn) {
  const reply = replyOf(turn)
  const participant_number = membersOf(debate).indexOf(seatOf(debate, turn.member)) + 1
  return { participant_number, turn_response: { ...reply, turn: unstruck(turn, reply.turn) } }
}

export const panel: Format = {
  stage,
  schema: (_debate, round) => (round === 1 ? Opening : Later),

  prompt(debate, round, seat) {
    if (round === 1)
      return paragraphs(
        `You are ${seat.label} of ${membersOf(debate).length} in a debate. Round 1: give your own position on the topic, with your reasons. You have no assigned side.`,
        quoted("topic", debate.setup.topic),
        replyAs('{"turn": "<your position, in Markdown>"}'),
      )
    const others = turnsIn(debate, round - 1).filter(({ member }) => member !== seat.id)
    const inOrder = others
      .map((turn) => passedOn(debate, turn))
      .sort((a, b) => a.participant_number - b.participant_number)
    return paragraphs(
      `Round ${round}. The others said:`,
      JSON.stringify({ other_participants: shuffled(inOrder, debate.setup.id, round, seat.id) }),
      "Answer their strongest points, and say what you now hold. Report consensus only if you agree on the substance, and recommend stopping only if another round would add nothing.",
      replyAs('{"turn": "<Markdown>", "consensus_reached": <true or false>, "recommend_stopping": <true or false>}'),
    )
  },

  show(turn) {
    const { turn: text, consensus_reached = null, recommend_stopping = null } = replyOf(turn)
    return { text, consensusReached: consensus_reached, recommendStopping: recommend_stopping }
  },

  synthesisPrompt(debate) {
    const last = Math.max(...debate.turns.map(({ round }) => round))
    const rounds = Array.from({ length: last }, (_, index) => {
      const turns = shuffled(turnsIn(debate, index + 1), debate.setup.id, index).map((turn) => passedOn(debate, turn))
      return `Round ${index + 1}: ${JSON.stringify(turns)}`
    })
    return paragraphs(
      "Write the final synthesis of this debate, in Markdown, for the person who asked.",
      quoted("topic", debate.setup.topic),
      ...rounds,
      degradationOf(debate) && "A participant dropped out. Silence is not agreement.",
      "Cover the agreements, the disagreements, the strongest arguments, the weakest assumptions, and a conclusion. Keep every dissent, with who holds it and why. Add no claims of your own, and rely on nothing that was struck.",
    )
  },

  conclude(debate) {
    const turn = debate.turns.find(({ member }) => member === SYNTHESISER)
    const markdown = turn
      ? unstruck(turn, String(turn.reply))
      : "No synthesis was written. The transcript has every turn."
    return { result: { type: "synthesis" }, markdown }
  },

  degrade(debate, round, seat) {
    const { left, working } = othersOf(debate, round, seat)
    if (left.length === 0) return null
    const [first] = working
    return {
      effect: { drop: true, degraded: `${seat.name} (${seat.model}) dropped out in round ${round}.` },
      keeps: !first
        ? "nobody is left unless another member recovers"
        : working.length > 1
          ? `the other ${working.length} members still test each other's claims`
          : `only the view of ${first.name} is synthesised${left.length > 1 ? ", unless another member recovers" : ""}`,
      loses: `nothing is tested against ${seat.name} from here on, and there can be no full consensus`,
    }
  },
}
