/** Tells a line of which only a message changed. A break of its old logic would say nothing about that. Pure. */
import type { Span } from "../../toolchains/grading"

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`\n]*`/g

/** `start` is the index of `text` in its file, in which `messages` lie. */
export function isOnlyReworded({ start, text }: { start: number; text: string }, before: string, messages: Span[]) {
  const codeOf = (line: string) => line.replace(STRING, '""').trimEnd()
  if (codeOf(text) !== codeOf(before)) return false
  const oldStrings = before.match(STRING) ?? []
  const changed = [...text.matchAll(STRING)].filter(([string], at) => string !== oldStrings[at])
  const isMessage = ({ 0: { length }, index }: RegExpExecArray) =>
    messages.some((message) => message.start <= start + index && start + index + length <= message.end)
  return changed.length > 0 && changed.every(isMessage)
}
