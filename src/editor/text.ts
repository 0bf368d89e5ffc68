import { oneLine } from "../base/words"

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

/** A time of day, with its date unless that is today. Unlike an age, it stays true without a timer. */
export function when(at: string, now: number, { withSeconds = false } = {}): string {
  const date = new Date(at)
  if (Number.isNaN(date.getTime())) return "time unknown"
  const isToday = date.toDateString() === new Date(now).toDateString()
  const timeStyle = withSeconds ? "medium" : "short"
  return date.toLocaleString(undefined, { dateStyle: isToday ? undefined : "medium", timeStyle })
}

/** What looks like a relative path in a message, such as `web/package.json` or `.parallax/config.json:3`. */
export function placesIn(message: string): { file: string; line?: number }[] {
  const words = message.matchAll(/(?<![\w./@-])([\w.@-]+(?:\/[\w.@-]+)*(?:\.\w+|file))\b(?!\/)(?::(\d+))?/g)
  return [...words].map(([, file = "", line]) => ({ file, line: line ? Number(line) : undefined }))
}

/** A test's own title, without the suites before it, which would fill a row. */
export const titleOfTest = (name: string) => name.split(" > ").at(-1) ?? name
