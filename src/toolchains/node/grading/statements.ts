/** What counts as a statement, and where its probe goes. */
import { childrenOf, fieldOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { Statement, Wrap } from "../../grading"
import { FUNCTION, is, isDefinition, isField, isLongBranch, wrapping } from "./nodes"
import type { Dialect } from "./switches"

export const BLOCKS = ["program", "statement_block", "class_body", "switch_body"]

const STATEMENT =
  /^((expression|return|throw|break|continue|if|switch|for|for_in|while|do|with|labeled|export)_statement|(lexical|variable)_declaration)$/

export const isInList = ({ parent }: SyntaxNode) => is(parent, /^(program|statement_block|switch_(case|default))$/)

/** Such as `const add = (a, b) => {`, which is a function's heading. */
function onlyDefines(node: SyntaxNode): boolean {
  if (is(node, /^(expression_statement|export_statement|(lexical|variable)_declaration)$/))
    return childrenOf(node).every(onlyDefines)
  const value =
    is(node, /^(variable_declarator|assignment_expression)$/) && (fieldOf(node, "value") ?? fieldOf(node, "right"))
  if (value) return onlyDefines(value)
  return isDefinition(node) || is(node, /^((abstract_)?class_declaration|(internal_)?module|decorator)$/)
}

function isStatement(node: SyntaxNode) {
  if (!is(node, STATEMENT) || onlyDefines(node)) return false
  // Nothing may come between a label and its loop, or between `export` and what it declares.
  if (is(node.parent, /^(labeled|export)_statement$/)) return false
  return node.parent?.type !== "for_statement" || isField(node, "body")
}

/** An expression that may not run though the code around it does. */
function runsApart(node: SyntaxNode) {
  const { parent } = node
  if (isDefinition(node)) return false
  if (parent?.type === "arrow_function") return isField(node, "body") && node.type !== "statement_block"
  if (is(parent, /field_definition$/)) return isField(node, "value")
  return isLongBranch(node)
}

function isStub(node: SyntaxNode) {
  const name = is(node.parent, FUNCTION) && node.parent?.type !== "function_expression" && fieldOf(node.parent, "name")
  return node.type === "statement_block" && childrenOf(node).length === 0 && !!name && name.text !== "constructor"
}

export function statementAt(node: SyntaxNode, { on }: Dialect): Pick<Statement, "probe"> | null {
  const at = (index: number): Wrap => ({ start: index, end: index, around: (id) => [`${on(id)};`, ""] })
  if (isStatement(node)) {
    const [open, close] = isInList(node) ? ["", ""] : ["{", "}"]
    return { probe: wrapping(node, (id) => [`${open}${on(id)};`, close]) }
  }
  if (runsApart(node)) return { probe: wrapping(node, (id) => [`(${on(id)}, `, ")"]) }
  if (isStub(node)) return { probe: at(node.startIndex + 1) }
  const colon = node.type === "switch_case" && node.children.find((child) => child?.type === ":")
  return colon ? { probe: at(colon.endIndex) } : null
}
