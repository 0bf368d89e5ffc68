/** Leaves out statements. A removal that the compiler would blame on another line is not offered. */
import { childrenOf, descendantsOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak } from "../../grading"
import { isEmptyValue, onlyLogs } from "./left-out"
import { calleeOf, expressionOf, isA, isField, isLiteral, statementsOf } from "./nodes"
import type { Switches } from "./switches"
import { bindingsOf, expectedType, functionAround, mayTellAType, UNIT, zeroOf } from "./types"

const LEAVES = /^(\w+::)*((panic|todo|unimplemented|unreachable|bail)!|exit|abort)$/

const DECLARES_NOTHING = /^(\w+::)*(print(ln)?|write(ln)?|assert\w*|ensure|try)!$/

export const leaves = (node: SyntaxNode) =>
  isA(node, "return_expression", "break_expression", "continue_expression") || LEAVES.test(calleeOf(node))

/** Whether the variable is handed on whole here, which may move it. */
const mayMove = (name: SyntaxNode) =>
  isA(
    name.parent,
    "arguments",
    "tuple_expression",
    "array_expression",
    "shorthand_field_initializer",
    "token_tree",
    "block",
  ) ||
  isField(name, "right") ||
  (isField(name, "value") && !isA(name.parent, "field_expression", "reference_expression")) ||
  /^\w+\.(into\w*|unwrap\w*)$/.test(name.parent?.text ?? "")

/** A variable may have had no value yet, or have given it away. */
function needsAssignment(assignment: SyntaxNode) {
  const [left, right] = [fieldOf(assignment, "left"), fieldOf(assignment, "right")?.text ?? ""]
  if (!left || !isA(left, "identifier")) return isA(left, "tuple_expression", "array_expression")
  const bindings = bindingsOf(left)
  if (bindings.some((one) => isA(one, "let_declaration") && !fieldOf(one, "value"))) return true
  const isCopied = bindings.some(
    (one) => isLiteral(fieldOf(one, "value")) || /^(0|false|"")/.test(zeroOf(fieldOf(one, "type")?.text ?? null) ?? ""),
  )
  if (isCopied) return false
  const isWithin = ({ startIndex }: SyntaxNode) =>
    startIndex >= assignment.startIndex && startIndex < assignment.endIndex
  const uses = descendantsOf(functionAround(left) ?? left, ["identifier"]).filter((one) => one.text === left.text)
  return /&mut|_mut\(/.test(right) || uses.some((one) => !isWithin(one) && mayMove(one))
}

/** Whether it is an `if`, or a chain of them, with no last `else`. */
function canBePassedBy(node: MaybeNode): boolean {
  const otherwise = fieldOf(node, "alternative")
  return isA(node, "if_expression") && (!otherwise || canBePassedBy(childrenOf(otherwise)[0]))
}

/**
 * Only the way out of an `if` without `else` can go: any other block has to leave, or has a value.
 * What the block has moved before would be missed by the code after it.
 */
function removeExit(node: SyntaxNode, switches: Switches) {
  const block = node.parent
  const isGuard = isA(block, "block") && canBePassedBy(block?.parent)
  const earlier = statementsOf(block).filter((one) => one.id !== node.id && !onlyLogs(expressionOf(one)))
  const moves = earlier.some((one) => descendantsOf(one, ["identifier", "self"]).some(mayMove))
  return isGuard && !moves ? [switches.remove(node)] : []
}

/** A macro can declare only a name that it is given. */
function mayDeclare(statement: SyntaxNode, macro: SyntaxNode) {
  const rest = statement.parent?.text.slice(statement.endIndex - statement.parent.startIndex) ?? ""
  const names = descendantsOf(macro, ["identifier"]).filter((one) => isA(one.parent, "token_tree"))
  return !DECLARES_NOTHING.test(calleeOf(macro)) && names.some(({ text }) => new RegExp(`\\b${text}\\b`).test(rest))
}

/** `node` is a statement of a block, or the body of an arm or a closure. */
export function removalsOf(node: SyntaxNode, switches: Switches): PossibleBreak[] {
  const code = expressionOf(node)

  if (isA(node, "let_declaration"))
    return fieldOf(node, "pattern")?.text === "_" && /\w\(/.test(node.text) ? [switches.remove(node)] : []
  if (leaves(code)) {
    return removeExit(node, switches)
  }
  const isAssignment = isA(code, "assignment_expression", "compound_assignment_expr")
  const isLoop = isA(code, "for_expression", "while_expression")
  const hasNoValue = isAssignment || isLoop || (code !== node && node.text.endsWith(";")) || expectedType(code) === UNIT
  if (!hasNoValue || isEmptyValue(code) || isA(code, "block", "unsafe_block", "loop_expression")) return []
  if (isA(code, "if_expression") && !isA(fieldOf(code, "condition"), "let_condition")) return []
  if (isA(code, "macro_invocation") && mayDeclare(node, code)) return []
  const assignments = isLoop ? [] : descendantsOf(code, ["assignment_expression"])
  if (assignments.some(needsAssignment)) return []
  return [switches.remove(node, { keepsCode: mayTellAType(node) })]
}
