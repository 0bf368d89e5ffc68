/** Gives an expression another value. */
import { childrenOf, fieldOf, lineOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak } from "../../grading"
import { spanOf } from "../../shared/sites"

import { ancestorsOf, argumentsOf, callAround, calleeOf, isA, isField, isLiteral, methodOf } from "./nodes"
import { leaves } from "./removals"
import type { Switches } from "./switches"
import { guessesFor, otherVariant, standInsFor, VARIANT } from "./stand-ins"
import { expectedType, isBoolean, mayTellAType, UNIT, zeroOfVariable } from "./types"

const FORMATS = /(^|::)(format|write|writeln|print|println)!$/
const HOLDS_ITS_OWN = ["block", "unsafe_block", "async_block", "closure_expression", "if_expression", "loop_expression"]

function otherLiteral(node: SyntaxNode, text: string) {
  if (isA(node, "boolean_literal")) return text === "true" ? "false" : "true"
  if (isA(node, "char_literal")) return text.replace(/'.*'/su, text.endsWith("'x'") ? "'y'" : "'x'")
  if (isA(node, "string_literal", "raw_string_literal")) {
    if (/^[bc]/.test(text)) return /^b"[^\\"]/.test(text) ? `b"${text[2] === "x" ? "y" : "x"}${text.slice(3)}` : null
    return /^r?#*""#*$/.test(text) ? '"x"' : '""'
  }
  const [, digits = "", suffix = ""] =
    /^(.*?)([iu](?:\d+|size)|(?<!^0x.*)f(?:32|64))?$/.exec(text.replaceAll("_", "")) ?? []
  if (isA(node, "float_literal")) return `${Number(digits) === 0 ? "1.0" : "0.0"}${suffix}`
  const value = BigInt(digits)
  const isDivisor = isField(node, "right") && /^[/%]/.test(fieldOf(node.parent, "operator")?.text ?? "")
  return `${value === 0n || (value === 1n && isDivisor) ? value + 1n : value - 1n}${suffix}`
}

function literalBreaks(node: SyntaxNode, switches: Switches): PossibleBreak[] {
  const other =
    isA(node.parent, "field_expression") && isField(node, "field") ? null : otherLiteral(node, switches.textOf(node))
  if (other === null) return []
  // A borrowed constant lives for ever, and a switch in it does not.
  const holder = ancestorsOf(node).find((one) => !isA(one, "array_expression", "tuple_expression", "unary_expression"))
  const borrow =
    isA(holder, "reference_expression") && holder?.text.startsWith("&[") && !/[a-z]\w*[(.]/.test(holder.text)
  if (borrow && holder && holder.text.length < 400) return [switches.edit(holder, spanOf(node), "literal", other)]
  return [switches.swap(node, "literal", other, isA(holder, "reference_expression"))]
}

function isSlice(node: SyntaxNode) {
  const borrowed = isA(node, "reference_expression") ? fieldOf(node, "value") : null
  return isA(borrowed, "index_expression") && isA(childrenOf(borrowed)[1], "range_expression")
}

function beginsLine(node: SyntaxNode) {
  const before = node.previousSibling
  return before !== null && before.endPosition.row < node.startPosition.row
}

/** Whether the expression is used whole and by value, so that another can take its place. */
function isHandedOn(node: SyntaxNode) {
  const { parent } = node
  if (isA(parent, "let_declaration")) {
    const borrowsParts = /\bref\b|^_$/.test(fieldOf(parent, "pattern")?.text ?? "")
    return isField(node, "value") && !fieldOf(parent, "alternative") && !borrowsParts
  }
  if (isA(parent, "expression_statement")) return !parent?.text.endsWith(";")
  if (isA(parent, "match_arm", "field_initializer")) return isField(node, "value")
  if (isA(parent, "assignment_expression")) return isField(node, "right")
  if (isA(parent, "closure_expression")) return isField(node, "body")
  if (isA(parent, "arguments") && /^(Ok|Some)$/.test(calleeOf(callAround(node)))) return true
  if (isA(parent, "arguments", "array_expression", "tuple_expression"))
    return beginsLine(node) && !FORMATS.test(calleeOf(callAround(node)))
  return isA(parent, "block", "return_expression", "break_expression")
}

function wholeValueBreaks(node: SyntaxNode, switches: Switches): PossibleBreak[] {
  const type = expectedType(node)
  const isAssignment = isA(node, "assignment_expression", "compound_assignment_expr")
  if (type === UNIT || isAssignment || leaves(node) || isA(node, ...HOLDS_ITS_OWN)) return []
  if (isA(node, "for_expression", "while_expression", "expression_statement", "let_declaration")) return []
  if (isA(node, "match_expression") && isA(fieldOf(node, "value"), "identifier", "self", "unary_expression")) return []
  if (type === "bool" || isBoolean(node)) return isA(node, "match_expression") ? [] : [switches.negate(node)]
  const tellsType = (type !== null && !/\b(impl|_)\b/.test(type)) || isA(node.parent, "field_initializer")
  const isPlain = tellsType && !switches.isStrict && !isA(node, "match_expression") && !mayTellAType(node)
  return standInsFor(node, type, switches).map(({ text, isGuess }) =>
    isPlain ? switches.swap(node, "value", text, isGuess) : switches.swapKeeping(node, text, isGuess),
  )
}

/** A format string must stay a literal, and its arguments are borrowed, so the switch goes around the whole macro. */
function formatBreaks(node: SyntaxNode, call: SyntaxNode, switches: Switches): PossibleBreak[] | null {
  const all = argumentsOf(call)
  const [format, last] = [all[/write(ln)?!$/.test(calleeOf(call)) ? 1 : 0], all.at(-1)]
  if (!format || !last || node.startIndex < format.startIndex) return []
  if (lineOf(node) === lineOf(call)) return node.id === format.id ? [] : null
  if (node.id === format.id) {
    const text = switches.textOf(node)
    const holes = text.replace(/\{\{|\}\}/g, "").match(/(?<!\\u)\{[^}]*\}/g) ?? []
    return isLiteral(node) ? [switches.edit(call, spanOf(node), "literal", `"${holes.join("")}"`)] : []
  }
  const takesText = !/\{[^}]*:[^}]*[^?}]\}/.test(format.text) && !isA(node, "assignment_expression")
  const nothing = switches.isStrict ? `{ let _ = &(${switches.textOf(node)}); "" }` : '""'
  return takesText && node.text !== '""' ? [switches.edit(call, spanOf(node), "value", nothing)] : null
}

/** The copy spells such a field out, so its switches go around the variable. */
function shorthandBreaks(field: SyntaxNode, switches: Switches): PossibleBreak[] {
  const zero = zeroOfVariable(field)
  const keepsVariable = switches.isStrict || mayTellAType(field)
  return (zero ? [{ text: zero, isGuess: false }] : guessesFor(field)).map(({ text, isGuess }) => {
    const keeping = switches.swapKeeping(field, text, isGuess)
    return { ...keeping, replacement: `${field.text}: ${keepsVariable ? keeping.replacement : text}` }
  })
}

function variableBreaks(node: SyntaxNode, switches: Switches) {
  const call = isA(node.parent, "field_expression") ? node.parent?.parent : null
  const isRead = isA(node.parent, "arguments", "binary_expression") || methodOf(call)?.receiver.id === node.id
  const zero = isRead && !switches.isStrict && !/^[/%]$/.test(node.previousSibling?.text ?? "") && zeroOfVariable(node)
  return zero ? [switches.swap(node, "literal", zero)] : []
}

export function valueBreaks(node: SyntaxNode, switches: Switches): PossibleBreak[] {
  const call = callAround(node)
  const ofFormat = call && FORMATS.test(calleeOf(call)) ? formatBreaks(node, call, switches) : null
  if (ofFormat) return ofFormat
  if (isLiteral(node)) return literalBreaks(node, switches)
  if (isA(node.parent, "shorthand_field_initializer")) return shorthandBreaks(node, switches)
  if (isSlice(node)) return [switches.swap(node, "value", `${switches.textOf(node)}[..0]`, true)]
  const isValue = isHandedOn(node)
  if (
    isA(node, "scoped_identifier") &&
    VARIANT.test(node.text) &&
    (isValue || call !== null || isA(node.parent, "tuple_expression"))
  ) {
    const other = otherVariant(node.text, switches)
    return other ? [switches.swap(node, "value", other, true)] : []
  }
  const ofVariable = isA(node, "identifier") ? variableBreaks(node, switches) : []
  return ofVariable.length === 0 && isValue ? wholeValueBreaks(node, switches) : ofVariable
}
