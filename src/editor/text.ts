import { count, oneLine } from "../base/words"

export { clip, count, duration, oneLine } from "../base/words"

const ZERO_WIDTH_SPACE = "\u200b"

/**
 * Text for the places where VS Code acts on what it is given: the status bar and quick picks draw `$(name)` as an
 * icon, and notifications, prompts and view messages turn `[label](command:…)` into a link.
 */
export const inert = (text: string, max = 600) => oneLine(text, max).replace(/([$\]])\(/g, `$1${ZERO_WIDTH_SPACE}(`)

type Part = string | null | undefined | false
export const dotted = (...parts: Part[]) => parts.filter(Boolean).join(" · ")
export const lines = (...parts: Part[]) => parts.filter(Boolean).join("\n")

/** A block of Markdown that its text cannot close. */
export function fenced(text: string, language: string) {
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1)
  return `${fence}${language}\n${text}\n${fence}`
}

export function age(at: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(at)) / 60_000)
  if (Number.isNaN(minutes)) return "time unknown"
  if (minutes < 1) return "just now"
  if (minutes < 60) return `${minutes} min ago`
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`
  return `${count(Math.floor(minutes / (24 * 60)), "day")} ago`
}
