/** Finds first values that nothing reads, so that a break of them would change nothing. */
import { childrenOf, descendantsOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"
import { is } from "./nodes"

const EXIT = /^(return|throw)_statement$/

const mentions = (node: MaybeNode, name: string) =>
  !!node && descendantsOf(node, ["identifier", "shorthand_property_identifier"]).some(({ text }) => text === name)

const statementsOf = (branch: SyntaxNode): SyntaxNode[] =>
  is(branch, /^(statement_block|else_clause)$/) ? childrenOf(branch).flatMap(statementsOf) : [branch]

/** Whether every way through `statements` sets the variable, or leaves, before it reads it. */
function setsFirst(statements: SyntaxNode[], name: string): boolean {
  const first = statements.find((statement) => mentions(statement, name) || is(statement, EXIT))
  if (!first) return false
  const [part, ...rest] = childrenOf(first)
  if (is(first, EXIT)) return !mentions(first, name)
  if (first.type === "if_statement")
    return !mentions(part, name) && rest.length === 2 && rest.every((branch) => setsFirst(statementsOf(branch), name))
  const isAssignment = first.type === "expression_statement" && part?.type === "assignment_expression"
  return isAssignment && fieldOf(part, "left")?.text === name && !mentions(fieldOf(part, "right"), name)
}

/** Such as the `false` of `let found = false`, before an `if` that sets `found` in each branch. */
export function isOverwritten({ parent: declarator }: SyntaxNode) {
  const [name, declaration] = [fieldOf(declarator, "name"), declarator?.parent]
  if (declarator?.type !== "variable_declarator" || name?.type !== "identifier" || !declaration) return false
  if (!declaration.text.startsWith("let") || declaration.parent?.type !== "statement_block") return false
  const later = childrenOf(declaration.parent).filter(({ startIndex }) => startIndex >= declaration.endIndex)
  return childrenOf(declaration).length === 1 && setsFirst(later, name.text)
}
