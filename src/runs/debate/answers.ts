import { ParallaxError } from "../../base/errors"
import { count } from "../../base/words"
import type { Debate, DebateEvent } from "../../protocol/debate"
import type { Question } from "./formats/format"

export const endedEvent = (cancelled: boolean, run: string | null): DebateEvent => ({
  type: "ended",
  end: { at: new Date().toISOString(), cancelled, run },
})

function choiceOf({ kind, choices }: Question, word: string) {
  const choice = choices.find(({ id }) => id === word.trim().toLowerCase())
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
  const outcome = `${label}${effect.occupant ? ` (${effect.occupant.model})` : ""}${by ? "" : ", since nobody could be asked"}`
  const text = kind === "continuation" ? outcome : `${title.replace(/[^?]$/, "$&:")} ${outcome}`
  return [
    { type: "answered", answer: { question: id, kind, round, text, by, effect } },
    ...(effect.abort ? [endedEvent(true, debate.run?.id ?? null)] : []),
  ]
}
