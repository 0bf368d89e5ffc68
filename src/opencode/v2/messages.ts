import type { Hooks, Message, Part } from "../plugin/opencode"
import type { ModelRequest, RequestMessage, ResultContent } from "./api"
import { isRecord } from "./names"

/** OpenCode keeps the originals, so a change goes into a copy. */
const copyOf = <T extends object>(original: T, changes: Partial<T>) =>
  Object.assign(Object.create(Object.getPrototypeOf(original) as object) as T, original, changes)

function outputOf({ result }: ResultContent): string | undefined {
  const value = result?.value
  if (result?.type === "text") return String(value)
  if (result?.type !== "content" || !Array.isArray(value)) return undefined
  return value.flatMap((one) => (isRecord(one) && typeof one.text === "string" ? one.text : [])).join("\n")
}

function withOutput(content: ResultContent, text: string) {
  const value = content.result?.value
  const files = Array.isArray(value) ? (value as unknown[]).filter((one) => isRecord(one) && one.type !== "text") : []
  const result = files.length
    ? { type: "content", value: [{ type: "text", text }, ...files] }
    : { type: "text", value: text }
  return copyOf(content, { result })
}

function partOf(content: ResultContent): Part {
  if (content.type !== "tool-result") return { type: content.type, text: content.text }
  const output = outputOf(content)
  return { type: "tool", callID: content.id, state: { status: output === undefined ? "error" : "completed", output } }
}

function withPart(content: ResultContent, { text, state }: Part) {
  if (state?.output !== undefined && state.output !== outputOf(content)) return withOutput(content, state.output)
  return text === content.text ? content : copyOf(content, { text })
}

/** Lets the hook change texts and tool results, and add text, in what the model is about to be shown. */
export async function transformMessages(hooks: Hooks, request: ModelRequest) {
  const { sessionID, agent } = request
  const messages: Message[] = []
  const rebuilders = request.messages.map((message, index): (() => RequestMessage) => {
    const parts = message.content.map(partOf)
    const last = messages.at(-1)
    const role = message.role === "user" ? "user" : "assistant"
    // In OpenCode 1, results are parts of the step that made the calls.
    if (message.role === "tool" && last) last.parts.push(...parts)
    else if (message.role !== "system")
      messages.push({ info: { id: message.id ?? `#${index}`, sessionID, role, agent }, parts })
    return () => {
      const kept = message.content.map((content, at) => withPart(content, parts[at] ?? partOf(content)))
      const added = role === "user" ? parts.slice(kept.length).map(({ text }) => ({ type: "text", text })) : []
      const isSame = added.length === 0 && kept.every((content, at) => content === message.content[at])
      return isSame ? message : copyOf(message, { content: [...kept, ...added] })
    }
  })
  await hooks["experimental.chat.messages.transform"]?.({}, { messages })
  request.messages.splice(0, Infinity, ...rebuilders.map((rebuild) => rebuild()))
}
