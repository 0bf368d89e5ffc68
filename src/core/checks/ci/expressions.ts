/** The conditions of GitHub's and GitLab's workflows, as far as they can be decided without running them. */
import { textOf } from "../../../toolchains/shared/yaml"

/** Undefined stands for a value that only CI knows. */
export type Lookup = (name: string) => unknown

const TOKEN = /'(?:''|[^'])*'|"[^"]*"|(?<=~\s*)\/(?:\\.|[^/])*\/\w*|[=!][=~]|&&|\|\||[<>]=?|[$\w.*{}-]+|\S/g
const CONSTANTS = new Map<string, unknown>(Object.entries({ true: true, false: false, null: null }))

const lower = (value: unknown) => textOf(value).toLowerCase()

const FUNCTIONS = new Map<string, (...values: unknown[]) => unknown>([
  ["always", () => true],
  ["success", () => true],
  ["failure", () => false],
  ["cancelled", () => false],
  ["startswith", (text, start) => lower(text).startsWith(lower(start))],
  ["endswith", (text, end) => lower(text).endsWith(lower(end))],
  ["contains", (all, one) => (Array.isArray(all) ? all.map(lower) : lower(all)).includes(lower(one))],
  ["format", (text, ...values) => String(text).replace(/\{(\d+)\}/g, (_, at: string) => String(values[Number(at)]))],
  ["fromjson", (text) => JSON.parse(String(text)) as unknown],
])

function compare(left: unknown, operator: string, right: unknown) {
  if (left === undefined || right === undefined || /^[<>]/.test(operator)) return undefined
  // A pattern from a file could take any time, so only a list of plain alternatives is tried.
  const [, pattern] = /^\/([\w|^$()/\\.-]*)\/\w*$/.exec(lower(right)) ?? []
  if (operator.endsWith("~") && pattern === undefined) return undefined
  const isMet = operator.endsWith("~") ? new RegExp(pattern ?? "").test(lower(left)) : lower(left) === lower(right)
  return operator.startsWith("!") ? !isMet : isMet
}

/** Undefined when the value depends on what only CI knows, or the text is not understood. */
export function evaluate(text: string, lookup: Lookup): unknown {
  const tokens: string[] = text.match(TOKEN) ?? []
  const take = (token: string) => tokens[0] === token && tokens.shift()

  function call(name: string) {
    const values: unknown[] = []
    while (tokens.length > 0 && !take(")")) {
      values.push(either())
      take(",")
    }
    return values.includes(undefined) ? undefined : FUNCTIONS.get(name.toLowerCase())?.(...values)
  }

  function operand(): unknown {
    const token = tokens.shift() ?? ""
    if (token === "!" || token === "(") {
      const value = token === "!" ? operand() : either()
      if (token === "!") return value === undefined ? undefined : !value
      take(")")
      return value
    }
    if (/^["']/.test(token)) return token.slice(1, -1).replaceAll("''", "'")
    if (/^[\d/]/.test(token)) return token
    if (take("(")) return call(token)
    return CONSTANTS.has(token) ? CONSTANTS.get(token) : lookup(token)
  }

  function comparison() {
    const left = operand()
    return /^([=!][=~]|[<>]=?)$/.test(tokens[0] ?? "") ? compare(left, tokens.shift() ?? "", operand()) : left
  }

  function both() {
    let value = comparison()
    while (take("&&")) {
      const right = comparison()
      if (value || (value === undefined && right !== undefined && !right)) value = right
    }
    return value
  }

  function either(): unknown {
    let value = both()
    while (take("||")) {
      const right = both()
      if (value === undefined ? right === true : !value) value = right
    }
    return value
  }

  try {
    const value = either()
    return tokens.length === 0 ? value : undefined
  } catch {
    return undefined
  }
}

/** A condition that cannot be decided may hold. */
export const mayHold = (value: unknown) => value === undefined || Boolean(value)
