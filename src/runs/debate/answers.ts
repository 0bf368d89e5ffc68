import { ParallaxError } from "../../base/errors"
import { count } from "../../base/words"
import type { Debate, DebateEvent } from "../../protocol/debate"
import type { Question } from "./formats/format"

export const endedEvent = (cancelled: boolean, run: string | null): DebateEvent => ({
  type: "ended",
  end: { at: new Date().toISOString(), cancelled, run },
})

export const idOf = (word: string) => word.trim().toLowerCase()

function choiceOf({ kind, choices }: Question, word: string) {
  const choice = choices.find(({ id }) => id === idOf(word))
  if (choice) return choice
  const rounds = kind === "continuation" && /^\d{1,6}$/.test(word.trim()) ? Number(word) : 0
  if (rounds > 0) return { label: count(rounds, "more round"), effect: { rounds } }
  const others = kind === "continuation" ? ", or a number of rounds" : ""
  throw new ParallaxError(
    `"${word}" is not a choice. The choices are ${choices.map(({ id }) => id).join(", ")}${others}.`,
    "INVALID_INPUT",
  )
}

export function answerEvents(debate: Debate, question: Question, word: string, by: "user" | null): DebateEvent[] {
  const { id, kind, round, title } = question
  const { label, effect }: Pick<Question["choices"][number], "label" | "effect"> = choiceOf(question, word)
  const why = by || (kind === "failure" && debate.setup.oneVendor) ? "" : ", since nobody could be asked"
  const outcome = `${label}${effect.occupant ? ` (${effect.occupant.model})` : ""}${why}`
  const text = kind === "continuation" ? outcome : `${title.replace(/[^?]$/, "$&:")} ${outcome}`
  return [
    { type: "answered", answer: { question: id, choice: idOf(word), kind, round, text, by, effect } },
    ...(effect.abort ? [endedEvent(true, debate.run?.id ?? null)] : []),
  ]
}

/** For an answer to a question that is not open. */
export function requireRepeat({ answers, setup }: Debate, question: string | null, word: string) {
  const given = answers.findLast((one) => one.by && one.question === (question ?? one.question))
  if (given?.choice === idOf(word)) return
  if (question === null) throw new ParallaxError(`Debate ${setup.id} is not waiting for an answer.`)
  const why = given ? `You answered it already: ${given.text}.` : "Look at the debate again."
  throw new ParallaxError(`That question is no longer open. ${why}`, "CONFLICT")
}
