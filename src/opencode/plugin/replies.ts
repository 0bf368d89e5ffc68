// Both OpenCodes pass on the model library's own account of a call.
import type { Failure, ModelStep } from "../../engine/agent-host"
import { modelId } from "./models"
import type { ModelRef } from "./opencode"

export interface Spent {
  cost?: number
  tokens?: { input: number; output: number; reasoning: number; cache: { read: number; write: number } }
}

export const usageOf = ({ cost = 0, tokens: used }: Spent) => ({
  cost,
  tokens: used ? used.input + used.output + used.reasoning + used.cache.read + used.cache.write : 0,
})

export function endOf(finish: string | undefined): ModelStep["end"] {
  if (finish === undefined) return null
  if (finish === "stop") return "answer"
  return finish === "tool-calls" ? finish : "cut-off"
}

/** The text of a child's last step, or what is wrong with it. OpenCode reports no error for any of these. */
export function replyOf(
  step: { finish?: string; model?: string; texts: string[] },
  asked?: ModelRef,
): string | Failure {
  const { finish, model, texts } = step
  if (asked && model && model !== modelId(asked))
    return { kind: "wrong-model", message: `${model} answered in its place.` }
  if (finish === "tool-calls") return { kind: "permission", message: "A permission that it asked for was refused." }
  if (finish !== "stop") return { kind: "cut-off", message: `The reply was cut off (${finish ?? "no reason given"}).` }
  return texts.join("\n").trim() || { kind: "empty", message: "The reply had no text." }
}
