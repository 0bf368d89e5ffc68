/** Breaks of whole statements, and of what decides whether they run. */
import { childrenOf, endLineOf, fieldOf, lineOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak } from "../../grading"
import { replacing } from "../../shared/sites"
import { calleeOf, codeOf, endedBy, endOf, FUNCTION, is, isNothing, LOOP, operatorOf, unwrapped } from "./nodes"
import { isInList } from "./statements"
import { type Dialect, guarded, swap, unmatchedCase } from "./switches"

const OPPOSITE: Record<string, string> = { "===": "!==", "!==": "===", "==": "!=", "!=": "==" }
const TIGHT = /^(identifier|this|(member|call|subscript|parenthesized)_expression)$/

export function negated(node: SyntaxNode) {
  const [operator, argument] = [fieldOf(node, "operator"), fieldOf(node, "argument")]
  if (operator?.text === "!" && argument) return argument.text
  const opposite = OPPOSITE[operator?.text ?? ""]
  if (operator && opposite) return replacing(node, operator, opposite)
  return is(node, TIGHT) ? `!${codeOf(node)}` : `!(${codeOf(node)})`
}

function removal(dialect: Dialect, node: SyntaxNode): PossibleBreak {
  // A semicolon that opens the next line keeps that line apart from the one before this.
  const last = node.lastChild
  const code = node.children.findLast((child) => child?.type !== ";" && !child?.isExtra)
  const keptFrom = code && last?.type === ";" && lineOf(last) > endLineOf(code) ? endOf(code) : undefined
  let next = node.nextNamedSibling
  while (next?.isExtra) next = next.nextNamedSibling
  const isBeforeBracket = /^[([`+\-/]/.test(next?.text ?? "")
  const change =
    isInList(node) && (keptFrom || !isBeforeBracket)
      ? { replacement: "", end: keptFrom ?? endOf(node) }
      : { replacement: "{}" }
  return guarded(dialect, node, { kind: "removal", ...change }, (isOn) => [`if (!${isOn}) {`, "}"])
}

/** Whether the code would go on in the same place without it. */
function isIdleJump(node: SyntaxNode) {
  const ended = fieldOf(node, "label") ? null : endedBy(node)
  if (node.type === "continue_statement") return is(ended, LOOP)
  if (node.type === "break_statement") return ended?.type === "switch_statement"
  return is(ended, FUNCTION)
}

function ofExpression(dialect: Dialect, node: SyntaxNode, expression: SyntaxNode): PossibleBreak[] {
  if (calleeOf(expression) === "super" || is(expression, /^(identifier|number)$/)) return []
  // Without its step a loop may never end.
  const stepped = expression.type === "update_expression" && fieldOf(expression, "argument")
  const stride = stepped && `${stepped.text} ${operatorOf(expression).slice(1)}= 2`
  return [removal(dialect, node), ...(stride ? [swap(dialect, expression, "value", stride)] : [])]
}

function ofCondition(dialect: Dialect, node: SyntaxNode): PossibleBreak[] {
  const written = fieldOf(node, "condition")
  const isBracketed = node.type !== "for_statement" && node.type !== "ternary_expression"
  const condition = isBracketed || written?.type === "expression_statement" ? childrenOf(written)[0] : written
  if (!condition || condition.type === "empty_statement") return []
  // A loop with its condition negated may never end.
  if (is(node, LOOP)) return [swap(dialect, condition, "condition", "false")]
  return [swap(dialect, condition, "condition", negated(condition))]
}

export function statementBreaks(node: SyntaxNode, dialect: Dialect): PossibleBreak[] {
  const [first] = childrenOf(node)
  switch (node.type) {
    case "expression_statement":
      return first && (node.parent?.type !== "for_statement" || fieldOf(node.parent, "body")?.id === node.id)
        ? ofExpression(dialect, node, first)
        : []
    case "throw_statement":
      return [removal(dialect, node)]
    case "return_statement":
      if (first && !isNothing(first)) return []
      if (first && unwrapped(first).type === "null" && isIdleJump(node))
        return [swap(dialect, first, "value", dialect.untyped("{}"))]
      return isIdleJump(node) ? [] : [removal(dialect, node)]
    case "break_statement":
    case "continue_statement":
      return isIdleJump(node) ? [] : [removal(dialect, node)]
    case "if_statement":
    case "ternary_expression":
    case "while_statement":
    case "do_statement":
      return ofCondition(dialect, node)
    case "for_statement": {
      const breaks = ofCondition(dialect, node)
      return breaks.length > 0 || node.parent?.type === "labeled_statement" ? breaks : [removal(dialect, node)]
    }
    case "for_in_statement": {
      const items = fieldOf(node, "right")
      return items ? [swap(dialect, items, "condition", "[]")] : []
    }
    case "switch_case":
      if (!first) return []
      // The label is read twice, so it must do nothing.
      return is(first, /^(string|number|identifier|true|false|null|undefined)$/) || /^-?[\w$.]+$/.test(first.text)
        ? unmatchedCase(dialect, first)
        : [swap(dialect, first, "value", dialect.untyped("NaN"))]
    default:
      return []
  }
}
