/** The ways to break an expression. */
import { childrenOf, fieldOf, lineOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { BreakKind, PossibleBreak } from "../../grading"
import { binaryChanges, spanOf, wrapping } from "../../shared/sites"
import { on } from "./runtime"
import { canBeEnclosed, type Change, negating, type Source, withSwitches, writtenTypeOf } from "./switches"
import { calleeOf, closest, isA, isComparison, isField, isLogical, isPure, isZero } from "./syntax"
import { operatorOf, STRINGS, typeOfLiteral } from "./syntax"

const VALUES = /^(identifier|(call|selector|index|slice|unary|type_assertion|type_conversion)_expression|func_literal)$/
const CHANGED_TEXT = "parallax"

export const changing = (node: SyntaxNode, kind: BreakKind, replacement: string, guessedType?: string): Change => ({
  ...spanOf(node),
  kind,
  replacement,
  ...(guessedType && { guessedType }),
})

const operand = (node: SyntaxNode) =>
  isA(node, "binary_expression", "unary_expression") ? `(${node.text})` : node.text

export function negation(node: SyntaxNode): PossibleBreak {
  const [opposite] = isComparison(node) ? binaryChanges(node) : isA(node, "true", "false") ? literalChanges(node) : []
  const replacement = operatorOf(node) === "!" ? node.text.slice(1) : (opposite?.replacement ?? `!${operand(node)}`)
  return { ...spanOf(node), kind: "condition", replacement, switch: negating(node) }
}

export const isLoopCondition = (node: SyntaxNode) =>
  (isA(node.parent, "for_clause") && isField(node, "condition")) ||
  (isA(node.parent, "for_statement") && !isA(node, "block", "for_clause", "range_clause"))

function isCondition(node: SyntaxNode) {
  const { parent } = node
  if (isLogical(parent) || (isA(parent, "if_statement") && isField(node, "condition"))) return true
  const clause = parent?.parent
  return isA(parent, "expression_list") && isA(clause, "expression_case") && !fieldOf(clause?.parent, "value")
}

function literalChanges(node: SyntaxNode): Change[] {
  const { type, text, parent } = node
  // Beside another operand, a constant takes that one's type.
  const guess = (name: string) => (isA(parent, "binary_expression") && name !== "string" ? undefined : name)
  const to = (replacement: string, name: string) => [changing(node, "literal", replacement, guess(name))]
  if (type === "true" || type === "false") return to(String(type !== "true"), "bool")
  if (STRINGS.includes(type)) return to(text.length > 2 ? '""' : `"${CHANGED_TEXT}"`, "string")
  if (type === "rune_literal") return to(text === "'~'" ? "'^'" : "'~'", "rune")
  if (type === "float_literal") return to(`(${text} + 1)`, "float64")
  if (type !== "int_literal") return []
  return to(/^(0|[1-9]\d{0,8})$/.test(text) ? String(Number(text) + 1) : `(${text} ^ 1)`, "int")
}

function operatorChanges(node: SyntaxNode, { canDrop }: Source): Change[] {
  const [left, right] = [fieldOf(node, "left"), fieldOf(node, "right")]
  if (!left || !right) return []
  const keeping = (kept: SyntaxNode, dropped: SyntaxNode, type?: string) =>
    canDrop(spanOf(dropped)) ? [{ ...changing(node, "operand", kept.text, type), isGuess: !isLogical(node) }] : []
  if (isLogical(node)) return [...keeping(left, right), ...keeping(right, left)]
  const others = binaryChanges(node)
  if (isComparison(node)) return others.slice(1).map(({ kind, replacement }) => changing(node, kind, replacement))
  const isText = operatorOf(node) === "+" && /["`]/.test(node.text)
  return [
    ...(isText ? [] : others).map(({ kind, replacement }) => changing(node, kind, replacement, "int")),
    ...keeping(left, right, isText ? "string" : "int"),
  ]
}

/** Another value for each kind of type that the expression may have. */
function valueGuesses(node: SyntaxNode, { canDrop }: Source): Change[] {
  const canBeNil = canDrop(spanOf(node)) ? [{ ...changing(node, "value", "nil"), isGuess: true }] : []
  if (isA(node, "func_literal") || operatorOf(node) === "&") return canBeNil
  return [
    changing(node, "value", `${operand(node)}[:0]`, "string"),
    changing(node, "value", `(${node.text} + 1)`, "int"),
    changing(node, "value", `!${operand(node)}`, "bool"),
    ...canBeNil,
  ]
}

/** An argument, a result or an operand that is the first on a further line of its statement. */
function opensLine(node: SyntaxNode, { text }: Source) {
  const isPart = isA(node.parent, "argument_list", "expression_list", "literal_element", "variadic_argument")
  if (!(isPart || isField(node, "right")) || isLogical(node.parent) || isComparison(node.parent)) return false
  const call = isA(node.parent, "argument_list") && node.parent?.parent
  if (call)
    return lineOf(node) > lineOf(childrenOf(node.parent).findLast((one) => one.endIndex <= node.startIndex) ?? call)
  const before = text.slice(text.lastIndexOf("\n", node.startIndex) + 1, node.startIndex)
  return before.trim() === "" && !(node.parent && isField(node.parent, "left"))
}

/** In a literal too long to copy, the element is taken out once the literal is made. */
function takingOut(element: SyntaxNode, body: SyntaxNode, type: SyntaxNode) {
  const literal = body.parent
  const whole = operatorOf(literal?.parent) === "&" ? literal?.parent : literal
  const written = whole && writtenTypeOf(whole)
  if (!whole || !written || !canBeEnclosed(whole)) return null
  const [key, index] = [fieldOf(element, "key")?.text, childrenOf(body).findIndex(({ id }) => id === element.id)]
  const value = "parallaxValue"
  let removal = `${value} = append(${value}[:${index}], ${value}[${index + 1}:]...)`
  if (key) removal = isA(type, "map_type") ? `delete(${value}, ${key})` : `${value}.${key} = (${type.text}{}).${key}`
  return wrapping(whole, (id) => [
    `func(${value} ${written}) ${written} { if ${on(id)} {\n${removal}\n}; return ${value} }(`,
    ")",
  ])
}

function elementChanges(element: SyntaxNode, body: SyntaxNode, { text, canDrop }: Source): Change[] {
  const [key, value] = [fieldOf(element, "key"), fieldOf(element, "value") ?? element]
  const type = typeOfLiteral(body)
  const isCollection = isA(type, "slice_type", "map_type")
  if (key && !isCollection && isZero(value.text)) return []
  const otherwise = type && isPure(element) ? takingOut(element, body, type) : null
  if (canDrop(spanOf(element))) {
    const comma = /^\s*,/.exec(text.slice(element.endIndex, body.endIndex))?.[0] ?? ""
    const end = element.endIndex + comma.length
    return [{ ...changing(element, "removal", ""), end, isGuess: !isCollection && !key, otherwise }]
  }
  if (!key || !type || isCollection) return []
  // The field's zero, which keeps its old value in use.
  const zero = `[]${type.text}{{${element.text}}, {}}[1].${key.text}`
  return [{ ...changing(value, "value", zero), isGuess: true, otherwise }]
}

/** Leaves out one call of a chain, as long as another follows it. */
function linkChanges(call: SyntaxNode, { canDrop }: Source): Change[] {
  const method = fieldOf(fieldOf(call, "function"), "field")
  const next = isField(call, "operand") ? fieldOf(call.parent, "field") : null
  if (!method || !next || lineOf(method) === lineOf(call)) return []
  const span = { start: method.startIndex, end: next.startIndex }
  return canDrop(span) ? [{ ...span, kind: "removal", replacement: "", isGuess: true }] : []
}

function changesAt(node: SyntaxNode, source: Source): Change[] {
  const { parent } = node
  if (parent && isA(parent, "literal_value")) return elementChanges(node, parent, source)
  if (isA(node, "binary_expression")) return operatorChanges(node, source)
  if (!VALUES.test(node.type)) return literalChanges(node)
  const links = calleeOf(node) ? linkChanges(node, source) : []
  return opensLine(node, source) ? [...links, ...valueGuesses(node, source)] : links
}

export function expressionBreaks(node: SyntaxNode, source: Source): PossibleBreak[] {
  const breaks = withSwitches(node, changesAt(node, source), source)
  if (isLoopCondition(node)) {
    // Negated, it could hold for ever.
    const skipping = wrapping(node, (id) => [`!${on(id)} && (`, ")"])
    return [{ ...changing(node, "condition", `false && ${operand(node)}`), switch: skipping }, ...breaks]
  }
  const isCaseOfValue = isA(closest(node, ["expression_case", "statement_list"]), "expression_case")
  return isCondition(node) || (isComparison(node) && !isCaseOfValue) ? [negation(node), ...breaks] : breaks
}
