/** Breaks of expressions, and of the rows, fields and calls of which a long one is made. */
import { childrenOf, fieldOf, lineOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak } from "../../grading"
import { binaryChanges } from "../../shared/sites"
import {
  beginsLine,
  calleeOf,
  endOf,
  is,
  isConstant,
  isDefinition,
  isField,
  isLongBranch,
  isNothing,
  operatorOf,
  TEXT,
  TRANSPARENT,
  unwrapped,
} from "./nodes"
import { isOverwritten } from "./overwritten"
import { negated } from "./statement-breaks"
import { type Dialect, guarded, swap } from "./switches"

const CHAIN = /^(member|call|subscript|non_null)_expression$/
const HOLDS_VALUES =
  /^(arguments|array|return_statement|template_substitution|jsx_expression|(yield|await)_expression|spread_element)$/
const HAS_VALUE_FIELD =
  /^(variable_declarator|pair|(public_)?field_definition|export_statement|arrow_function|(augmented_)?assignment_expression|(object_)?assignment_pattern|ternary_expression|subscript_expression)$/
/** What leaves the other side of the operator to decide alone. */
const NEUTRAL: Record<string, string> = { "&&": "true", "||": "false" }

/** Whether only its value counts, and not that it names a variable or a method. */
function isValue(node: SyntaxNode): boolean {
  const { parent } = node
  if (!parent || is(node, /^(spread_element|statement_block)$/) || node.isExtra) return false
  if (is(parent, HOLDS_VALUES)) return true
  if (is(parent, HAS_VALUE_FIELD)) return isField(node, "value", "body", "right", "consequence", "alternative", "index")
  if (parent.type === "binary_expression") return isLongBranch(node) || (isField(node, "right") && beginsLine(node))
  if (parent.type === "sequence_expression") return beginsLine(node)
  if (parent.type !== "parenthesized_expression") return false
  return parent.parent?.type === "switch_statement" || (beginsLine(node) && isValue(parent))
}

function otherLiteral(node: SyntaxNode) {
  const { type, text } = node
  if (type === "true" || type === "false") return String(type === "false")
  if (type === "regex") return "/(?!)/"
  if (is(node, TEXT)) return text.length > 2 ? '""' : '"?"'
  if (type !== "number") return null
  const suffix = text.endsWith("n") ? "n" : ""
  return (Number(text.replace(/_|n$/g, "")) === 0 ? "1" : "0") + suffix
}

function ofValue(dialect: Dialect, node: SyntaxNode): PossibleBreak[] {
  const { parent } = node
  const inner = unwrapped(node)
  // A compiler takes Svelte's runes, such as `$state()`, only where they stand alone.
  if (isDefinition(node) || /^\$[a-z]/.test(calleeOf(inner))) return []
  if (is(node, /^(array|object)$/) && isConstant(node)) return []
  const literal = otherLiteral(inner)
  if (literal) return isOverwritten(node) ? [] : [swap(dialect, node, "literal", literal)]
  const neutral = parent?.type === "binary_expression" && NEUTRAL[operatorOf(parent)]
  if (neutral) return [swap(dialect, node, "operand", neutral)]
  if (isNothing(node)) {
    const isStart = is(parent, /^(variable_declarator|(public_)?field_definition|return_statement|arrow_function)$/)
    return isStart || !beginsLine(parent?.type === "pair" ? parent : node)
      ? []
      : [swap(dialect, node, "literal", dialect.untyped("{}"))]
  }
  const noItems = parent?.parent?.type === "object" ? "{}" : "[]"
  return [swap(dialect, node, "value", parent?.type === "spread_element" ? noItems : dialect.nothing)]
}

function ofBinary(dialect: Dialect, node: SyntaxNode): PossibleBreak[] {
  const operator = operatorOf(node)
  if (/^(in|instanceof)$/.test(operator)) return [swap(dialect, node, "operator", negated(node))]
  if ((operator === "+" && joinsText(node)) || endOf(node) < node.endIndex) return []
  return binaryChanges(node).map(({ kind, replacement }) => swap(dialect, node, kind, replacement))
}

const joinsText = (node: SyntaxNode): boolean =>
  is(node, TEXT) || (operatorOf(node) === "+" && childrenOf(node).some(joinsText))

/** Leaves out a `.call()` on a later line of a chain. The switch takes the whole chain, since brackets would end a `?.`. */
function ofLink(dialect: Dialect, node: SyntaxNode): PossibleBreak[] {
  const object = fieldOf(node, "object")
  const dot = node.children.find((child) => child?.text === "." || child?.text === "?.")
  if (!object || !dot || lineOf(dot) === lineOf(node)) return []
  const link = isField(node, "function") ? (node.parent ?? node) : node
  let chain = link
  while (chain.parent && is(chain.parent, CHAIN) && chain.parent.startIndex === chain.startIndex) chain = chain.parent
  let whole = chain
  while (whole.parent && is(whole.parent, TRANSPARENT)) whole = whole.parent
  const isWritten = is(whole.parent, /assignment_expression$/) && isField(whole, "left")
  const isNamed = isField(whole, "constructor", "function") || /^(delete|\+\+|--)$/.test(operatorOf(whole.parent))
  if (isWritten || isNamed || object.type === "super") return []
  return [swap(dialect, chain, "removal", "", { start: dot.startIndex, end: link.endIndex })]
}

function ofRow(dialect: Dialect, node: SyntaxNode): PossibleBreak[] {
  if (!beginsLine(node) || (node.type === "spread_element" && !isConstant(node))) return []
  const comma = node.nextSibling?.type === "," ? node.nextSibling : node
  const [none, close] = [dialect.untyped("[]"), isConstant(node) ? "] as const)" : "])"]
  const change = { kind: "removal", replacement: "", end: endOf(comma) } as const
  return [guarded(dialect, node, change, (isOn) => [`...(${isOn} ? ${none} : [`, close])]
}

function ofMarkup(dialect: Dialect, node: SyntaxNode): PossibleBreak[] {
  const { nothing } = dialect
  if (node.type === "jsx_attribute") {
    const [name, value] = childrenOf(node).map(({ text }) => text)
    if (value?.startsWith("{")) return []
    const change = { kind: "value", replacement: `${name}={${nothing}}` } as const
    return [guarded(dialect, node, change, (isOn) => ["", ` {...(${isOn} ? { "${name}": ${nothing} } : {})}`])]
  }
  if (node.parent?.type !== "jsx_element" || lineOf(node) === lineOf(node.parent)) return []
  return [
    guarded(dialect, node, { kind: "removal", replacement: "{null}" }, (isOn) => [
      `{${isOn} ? ${dialect.untyped("null")} : `,
      "}",
    ]),
  ]
}

function byType(dialect: Dialect, node: SyntaxNode): PossibleBreak[] {
  switch (node.type) {
    case "binary_expression":
      return ofBinary(dialect, node)
    case "member_expression":
      return ofLink(dialect, node)
    case "shorthand_property_identifier": {
      const field = `${node.text}: `
      const { nothing } = dialect
      const change = { kind: "value", replacement: field + nothing } as const
      return [guarded(dialect, node, change, (isOn) => [`${field}${isOn} ? ${nothing} : `, ""])]
    }
    case "jsx_attribute":
    case "jsx_element":
    case "jsx_self_closing_element":
      return ofMarkup(dialect, node)
    default:
      return []
  }
}

export const expressionBreaks = (node: SyntaxNode, dialect: Dialect): PossibleBreak[] => [
  ...(node.parent?.type === "array" ? ofRow(dialect, node) : []),
  ...(isValue(node) ? ofValue(dialect, node) : []),
  ...byType(dialect, node),
]
