import type * as z from "zod"
import { messageOf } from "../../base/errors"
import { parseJson } from "../../base/files/files"
import { readJsonc } from "../../base/jsonc/read"
import { inBytes, LIMITS } from "../../base/limits"
import { repeatedKey } from "../../core/config/parse"

const PROBLEMS_TOLD = 6
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"?/gs
const PROSE = /"(?:turn|summary|claim|remedy|reason|argument|self_critique)"\s*:\s*"([^"\\]*(?:\\.[^"\\]*)*)/gs

const escapeControls = (text: string) =>
  text.replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`)

/** Takes prose or fences around the object, and raw line breaks inside its strings. Nothing is ever defaulted. */
export function parseReply(text: string, schema: z.ZodType): { reply: unknown } | { problem: string } {
  if (text.length > LIMITS.reply) return { problem: `it is larger than ${inBytes(LIMITS.reply)}.` }
  const [start, end] = [text.indexOf("{"), text.lastIndexOf("}")]
  if (start < 0 || end < start) return { problem: "it holds no JSON object." }
  const json = text.slice(start, end + 1).replace(STRING, escapeControls)
  let value: unknown
  try {
    value = JSON.parse(json)
  } catch (error) {
    return { problem: `it is not valid JSON (${messageOf(error)}).` }
  }
  const parsed = schema.safeParse(value, { error: ({ input }) => (input === undefined ? "is missing" : undefined) })
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) => `${path.join(".") || "the object"}: ${message}`)
    return { problem: `${problems.slice(0, PROBLEMS_TOLD).join("; ")}.` }
  }
  const { tree, fault } = readJsonc(json)
  if (fault) return { problem: `it is not valid JSON (${fault.why}).` }
  const repeated = tree && repeatedKey(tree)
  return repeated ? { problem: `the key "${repeated.value}" appears twice.` } : { reply: parsed.data }
}

/** The prose of a JSON reply that is still arriving. */
export function readable(partial: string): string {
  if (!/^\s*(```|\{)|\{\s*"/.test(partial)) return partial
  const decode = (raw: string) =>
    parseJson(`"${escapeControls(raw.replace(/\\u[0-9a-f]{0,3}$/i, ""))}"`) as string | undefined
  return [...partial.matchAll(PROSE)].map(([, raw = ""]) => decode(raw) ?? raw).join("\n\n")
}

export const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : value && typeof value === "object" ? Object.values(value).flatMap(textsIn) : []
