import type * as z from "zod"
import { digest } from "../../../base/hash"
import type { Debate, Effect, Seat, Turn } from "../../../protocol/debate"
import type { Choice, DebateView, FindingView, QuestionView, TurnView } from "../../../protocol/debate-view"

export interface Question extends QuestionView {
  round: number
  choices: (Choice & { effect: Effect })[]
}

/** What follows once every earlier round is complete. */
export type Stage =
  | { type: "round"; title: string; speakers: Seat[]; oneByOne?: boolean }
  | { type: "ask"; question: Question }
  | { type: "stop"; reason: string }

export interface Conclusion {
  result: NonNullable<DebateView["result"]>
  markdown: string
}

/** A kind of debate, as pure functions of its state. The engine owns calls, retries, consent, cost and citations. */
export interface Format {
  stage(debate: Debate, round: number): Stage
  /** Only what the member has not been sent before. */
  prompt(debate: Debate, round: number, seat: Seat): string
  schema(debate: Debate, round: number, seat: Seat): z.ZodType
  show(turn: Turn): Pick<TurnView, "text"> & Partial<TurnView>
  findings?(debate: Debate): FindingView[]
  /** With this, the session's model writes the result. */
  synthesisPrompt?(debate: Debate): string
  conclude(debate: Debate): Conclusion
  /** What running degraded means once this member has failed. Null when nothing would be left. */
  degrade(debate: Debate, round: number, seat: Seat): { effect: Effect; keeps: string; loses: string } | null
}

/** An order that differs by debate and by reader, and is the same after a restart. */
export const shuffled = <T>(items: T[], ...seed: unknown[]) =>
  items
    .map((item, index) => ({ item, key: digest([seed, index]) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ item }) => item)

export const numbered = (text: string) =>
  text
    .split(/\r?\n/)
    .map((line, index) => `${index + 1}: ${line}`)
    .join("\n")

export const replyAs = (shape: string) =>
  `Reply with one JSON object and nothing else, with exactly these keys:\n${shape}`
