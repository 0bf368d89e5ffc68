import { position } from "../../shared/text"

/** Reads a JavaScript stack frame without its leading `at`. */
export function jsFrame(frame: string) {
  const text = frame.trim().replace(/ \{$/, "")
  if (text.endsWith(")")) return position(text.slice(text.indexOf(" (") + 2, -1))
  return position(text.replace(/^async /, ""))
}

export const JS_FRAME = /^\s+at /
export const jsFrames = (lines: string[]) =>
  lines.flatMap((line) => (JS_FRAME.test(line) ? jsFrame(line.replace(JS_FRAME, "")) : []))
