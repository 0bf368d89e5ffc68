/** The ways to break a number, a constant or a string. */
import { childrenOf, endLineOf, lineOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak } from "../../grading"
import { spanOf } from "../../shared/sites"
import { shapesScope, STRINGS } from "./nodes"
import { changing } from "./switches"

export const LITERALS = ["true", "false", "none", "integer", "float", ...STRINGS]
/** Each line of a string takes a level of brackets around all of it, and Python 3.8 allows about 90. */
const MOST_LINES = 40

const linesIn = (node: SyntaxNode) => endLineOf(node) - lineOf(node) + 1

function otherLiteral({ type, text, parent }: SyntaxNode) {
  if (STRINGS.includes(type)) return (/^r?b/i.test(text) ? "b" : "") + (/^\w*("+|'+)$/.test(text) ? '"x"' : '""')
  if (type === "float") return Number(text) === 0 ? "1.0" : "0.0"
  if (type !== "integer") return type === "true" ? "False" : "True"
  const value = Number(text.replaceAll("_", ""))
  const other = Number.isSafeInteger(value) ? String(value + 1) : "0"
  return parent?.type === "attribute" ? `(${other})` : other
}

/** Empties each later line of a string in triple quotes. */
function innerLineBreaks(string: SyntaxNode, text: string) {
  const parts = childrenOf(string)
  const end = parts.at(-1)?.startIndex
  if (linesIn(string) > MOST_LINES || parts.some((part) => part.type === "interpolation" && linesIn(part) > 1))
    return []
  const lines = text.slice(string.startIndex, end).matchAll(/(?<=[^\\\r]\r?\n)[^\r\n]*[^\s\\](?=[ \t]*(\r?\n|$))/g)
  return [...lines].map(({ 0: line, index }) => {
    const start = string.startIndex + index
    return changing(string, "literal", "", text, { start, end: start + line.length })
  })
}

export function literalBreaks(node: SyntaxNode, text: string): PossibleBreak[] {
  if (node.parent?.type === "concatenated_string") {
    const whole = node.parent
    const canSwitch = !shapesScope(whole) && lineOf(node) - lineOf(whole) < MOST_LINES
    return canSwitch ? [changing(whole, "literal", otherLiteral(node), text, spanOf(node))] : []
  }
  if (node.type === "concatenated_string") return []
  const inner = node.type === "string" && linesIn(node) > 1 ? innerLineBreaks(node, text) : []
  return [changing(node, "literal", otherLiteral(node), text), ...inner]
}
