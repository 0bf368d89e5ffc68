/** The ways to break an expression. */
import { compact, uniqBy } from "es-toolkit"
import { childrenOf, descendantsOf, fieldOf, lineOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak } from "../../grading"
import { binaryChanges, replacing } from "../../shared/sites"
import { looksConstant } from "./constants"
import { mayBeCaught, type Switches } from "./switches"
import { assignsFirst, bindingsIn, canStandAlone, choiceServedBy, expectedOf, isAt } from "./types"
import { NARROW, NUMBER, resultOfLambda, textAt, typeOf } from "./types"

const ZEROS = new Map(
  Object.entries({
    ...{ int: "0", long: "0L", float: "0f", double: "0.0", char: "'\\0'", byte: "(byte) 0", short: "(short) 0" },
    String: '""',
  }),
)
/** A null would mostly crash, which any test that comes by notices. */
const EMPTIES = new Map(
  Object.entries({
    Optional: "java.util.Optional.empty()",
    List: "new java.util.ArrayList<>()",
    Collection: "new java.util.ArrayList<>()",
    Set: "new java.util.HashSet<>()",
    Map: "new java.util.HashMap<>()",
  }),
)
const IS_EMPTY = /\b(empty\w*|of)\(\)$|^new [\w.]+(<.*>)?\((\d*|.*\.(size\(\)|length).*)\)$|\bEMPTY\w*$/
/** Links of a chain that only turn one type into another. */
const CONVERTS = /^(stream|build|(new)?[bB]uilder|to[A-Z]\w*|collect|boxed|get|iterator|entrySet|keySet|values)$/
const KEEPS_TYPE = /^(filter|sorted|distinct|limit|skip|peek|trim|strip|append|replace\w*|(with|set)[A-Z]\w*)$/
const LOOP = /^(while|do|for)_statement$/

const isLogical = (node: SyntaxNode | null) => /^(&&|\|\|)$/.test(textAt(node, "operator"))
const isLiteral = (node: SyntaxNode | null) => /^(\w+_(integer|point)|character|string)_literal$/.test(node?.type ?? "")
const isSigned = (node: SyntaxNode | null) => node?.type === "unary_expression" && isLiteral(fieldOf(node, "operand"))

/** The place that `node` has in the code, were there no parentheses around it. */
function outermost(node: SyntaxNode): SyntaxNode {
  return node.parent?.type === "parenthesized_expression" ? outermost(node.parent) : node
}

/** Whether the condition declares or assigns its variables when true, or when false. */
function holdsWhen(node: SyntaxNode): boolean {
  const [inner] = childrenOf(node)
  if (inner && node.type === "parenthesized_expression") return holdsWhen(inner)
  return inner && textAt(node, "operator") === "!" ? !holdsWhen(inner) : textAt(node, "operator") !== "||"
}

/** The compiler follows such a condition to learn which variables have a value. */
export const steersFlow = (node: SyntaxNode) =>
  bindingsIn(node).length > 0 ||
  (/&&|\|\|/.test(node.text) && descendantsOf(node, ["assignment_expression"]).length > 0)

const asOperand = ({ type, text }: SyntaxNode) =>
  /^(identifier|method_invocation|field_access|array_access)$/.test(type) ? text : `(${text})`

function negated(node: SyntaxNode) {
  const operator = fieldOf(node, "operator")
  if (node.type === "true" || node.type === "false") return String(node.type === "false")
  if (operator?.text === "!") return textAt(node, "operand")
  if (operator?.text === "==" || operator?.text === "!=")
    return replacing(node, operator, operator.text === "==" ? "!=" : "==")
  return `!${asOperand(node)}`
}

function conditionBreak(node: SyntaxNode, to: Switches) {
  if (!steersFlow(node)) return to.joined(node, negated(node), "^")
  const operator = holdsWhen(node) ? "&&" : "||"
  const forced = `${operator === "||"} ${operator} ${node.text}`
  return to.joined(node, node.parent?.type === "binary_expression" ? `(${forced})` : forced, operator)
}

function formulaAround(node: SyntaxNode): SyntaxNode {
  const { parent } = node
  return parent && /^(parenthesized|binary|unary)_expression$/.test(parent.type) ? formulaAround(parent) : node
}

/** `'a' + 1` fits into a char only while it is a constant. */
function isNarrowed(node: SyntaxNode) {
  const whole = formulaAround(node)
  const holder = whole.parent?.type === "ternary_expression" && !isAt(whole, "condition") ? whole.parent : whole
  return /^(byte|short|char|Byte|Short|Character)$/.test(expectedOf(holder) ?? "") && looksConstant(whole)
}

/** `flag ? 'a' : 0` is a char only while its 0 is a constant. */
function setsTypeOfChoice(node: SyntaxNode) {
  const whole = formulaAround(node)
  const choice = whole.parent?.type === "ternary_expression" && !isAt(whole, "condition") ? whole.parent : null
  if (!choice || !/^(int)?$/.test(typeOf(whole) ?? "") || !looksConstant(whole)) return false
  const other = fieldOf(choice, isAt(whole, "consequence") ? "alternative" : "consequence")
  return !/^(int|long|float|double)$/.test(typeOf(other) ?? "")
}

function otherLiteral(node: SyntaxNode, type: string) {
  const { text } = node
  if (type === "String") return text === '""' ? '"?"' : '""'
  if (type === "char") return text === "'?'" ? "'!'" : "'?'"
  const suffix = { long: "L", float: "f", double: ".0" }[type] ?? ""
  const value = Number(text.replace(/_|l$|(?<=^[\d.]+)[fd]$/gi, ""))
  const isSmall = /^(0|[1-9]\d?)[lfd]?$/i.test(text)
  return `${isSmall || value === 0 ? value + 1 : Number(value !== 1)}${suffix}`
}

function literalBreak(node: SyntaxNode, to: Switches) {
  const replacement = otherLiteral(node, typeOf(node) ?? "")
  if (setsTypeOfChoice(node)) return to.inCopy(node, "literal", replacement, { keepsType: true })
  const expected = (expectedOf(outermost(node)) ?? "").toLowerCase().replace("character", "char")
  const needsCast = NARROW.test(expected) && typeOf(node) === "int"
  return to.inPlace(node, "literal", replacement, { typed: needsCast ? `(${expected}) ${replacement}` : replacement })
}

function operatorBreaks(node: SyntaxNode, to: Switches) {
  const type = typeOf(node)
  if (type === "String" || steersFlow(node) || isNarrowed(node) || setsTypeOfChoice(node)) return []
  const operator = fieldOf(node, "operator")
  const changes = binaryChanges(node).filter(({ kind }) => kind !== "operand" || !mayBeCaught(node))
  // These differ in precedence, but the switch and the replacement both have parentheses.
  const other = { "&": "|", "|": "&", "^": "&", ">>>": "<<" }[operator?.text ?? ""]
  if (operator && other) {
    const replacement = `((${textAt(node, "left")}) ${other} (${textAt(node, "right")}))`
    changes.push({ kind: "operator", replacement })
  }
  const isGuess = operator?.text === "+" && type === null
  return changes.map(({ kind, replacement }) => to.inPlace(node, kind, replacement, { isGuess }))
}

/** Leaves out a call that begins a line of a chain. */
function linkBreak(call: SyntaxNode, to: Switches) {
  const dot = call.children.find((child) => child?.type === ".")
  const receiver = fieldOf(call, "object")
  if (!dot || !receiver || dot.startPosition.row === receiver.endPosition.row) return null
  if (CONVERTS.test(textAt(call, "name")) || lineOf(dot) === lineOf(call)) return null
  const change = { start: dot.startIndex, end: call.endIndex }
  const keepsType = KEEPS_TYPE.test(textAt(call, "name")) || textAt(call.parent, "name") === "build"
  return to.inCopy(call, "removal", "", { change, keepsType })
}

/** For a value that is assigned or returned as `expected`. */
function assignedBreak(node: SyntaxNode, expected: string, to: Switches) {
  const empty = IS_EMPTY.test(node.text) ? undefined : EMPTIES.get(expected)
  const isWide = /^(int|long|float|double)$/.test(expected)
  const zero = isWide ? "0" : (ZEROS.get(expected) ?? empty ?? "null")
  const replacement = mayBeCaught(node) ? `true ? ${zero} : ${node.text}` : zero
  return [to.inPlace(node, "value", replacement, { typed: zero })]
}

function unknownBreaks(node: SyntaxNode, to: Switches) {
  const type = typeOf(node)
  const zero = ZEROS.get(type ?? "")
  if (type === "boolean") return [{ ...conditionBreak(node, to), kind: "value" as const }]
  const isCaught = mayBeCaught(node)
  if (zero) return [to.inPlace(node, "value", isCaught ? `(true ? ${zero} : ${node.text})` : zero, { typed: zero })]
  const isOperand = node.parent?.type === "binary_expression"
  const isObject = type !== null && !isOperand
  const zeros = isObject ? ["null"] : isOperand ? ["0"] : ["null", "0", negated(node)]
  const plain = compact(zeros.map((one) => (isCaught ? null : to.inCopy(node, "value", one))))
  // A plain null can fit several methods of one name.
  const typedNull = to.typedNull(node, isObject)
  if (isObject || plain.length > 0) return [...plain, typedNull]
  return [
    to.primitive(node, "isNumber", `${asOperand(node)} + 1`),
    to.primitive(node, "isFlag", negated(node)),
    typedNull,
  ]
}

/** Whether the code uses the value of `node`, other than to reach a member or to assign to it. */
function isValue(node: SyntaxNode) {
  const { parent } = node
  if (!parent || node.type === "array_initializer") return false
  if (parent.type === "expression_statement") return choiceServedBy(parent) !== null
  if (parent.type === "lambda_expression") {
    const result = resultOfLambda(parent)
    return isAt(node, "body") && (result === null ? !canStandAlone(node) : result !== "void")
  }
  // Any other subject could only be made null, and the crash would say nothing about the tests.
  if (parent.type === "switch_expression") return isAt(node, "condition") && ZEROS.has(typeOf(node) ?? "")
  if (/^(variable_declarator|resource)$/.test(parent.type)) return isAt(node, "value")
  if (parent.type === "assignment_expression") return isAt(node, "right")
  return /^(argument_list|array_initializer|(return|yield)_statement|(binary|ternary)_expression)$/.test(parent.type)
}

function valueBreaks(node: SyntaxNode, to: Switches): (PossibleBreak | null)[] {
  const place = outermost(node)
  const expected = expectedOf(place)
  if (expected === null && isNarrowed(node)) return []
  const isCondition = isAt(place, "condition") && place.parent?.type !== "switch_expression"
  if (isCondition && LOOP.test(place.parent?.type ?? "") && node.type === "true") return []
  if (isCondition || isLogical(place.parent) || expected === "boolean") return [conditionBreak(node, to)]
  if (isLiteral(node) || isSigned(node)) return isSigned(node.parent) ? [] : [literalBreak(node, to)]
  if (!isValue(place) || assignsFirst(node) || setsTypeOfChoice(node)) return []
  if (node.type === "null_literal") return expected === "String" ? [to.inPlace(node, "value", '""')] : []
  if (expected && !(expected === "Boolean" && typeOf(node) === "boolean")) return assignedBreak(node, expected, to)
  const sibling = fieldOf(place.parent, isAt(place, "left") ? "right" : "left")
  const isJoined = textAt(place.parent, "operator") === "+" && typeOf(sibling) === "String"
  if (isJoined && !mayBeCaught(node)) return [to.inPlace(node, "value", '""')]
  // A zero to divide by or to compare with says less than the operator's own break.
  const isSide = place.parent?.type === "binary_expression" && lineOf(place) === lineOf(place.parent)
  return isSide && !NUMBER.test(typeOf(node) ?? "") ? [] : unknownBreaks(node, to)
}

export function expressionBreaks(node: SyntaxNode, to: Switches): PossibleBreak[] {
  if (node.type === "parenthesized_expression" || node.parent?.type === "string_literal") return []
  const breaks = compact([
    ...valueBreaks(node, to),
    ...(node.type === "binary_expression" ? operatorBreaks(node, to) : []),
    node.type === "method_invocation" ? linkBreak(node, to) : null,
  ])
  return uniqBy(breaks, ({ replacement }) => replacement)
}
