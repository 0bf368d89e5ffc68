/** Questions about a node's place in Python's syntax tree. */
import { childrenOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"

export const STRINGS = ["string", "concatenated_string"]
export const LOOPS = ["for_statement", "while_statement"]
const SCOPES = ["function_definition", "class_definition", "lambda"]

export const isField = (node: SyntaxNode, field: string) => fieldOf(node.parent, field)?.id === node.id

/** The nearest of these types around `node`, up to the function or class that it is in. */
export function enclosing(node: SyntaxNode, types: string[]) {
  for (let above = node.parent; above; above = above.parent) {
    if (types.includes(above.type)) return above
    if (SCOPES.includes(above.type)) break
  }
  return null
}

/** The expression or assignment that is all of a statement. */
export function expressionOf(statement: MaybeNode) {
  const [only, ...more] = statement?.type === "expression_statement" ? childrenOf(statement) : []
  return only && more.length === 0 ? only : null
}

/** What a call calls, awaited or not. Empty for any other node. */
export function calleeOf(node: MaybeNode): string {
  if (node?.type === "await") return calleeOf(childrenOf(node)[0])
  return node?.type === "call" ? (fieldOf(node, "function")?.text ?? "") : ""
}

export const decoratorsOf = ({ parent }: SyntaxNode) =>
  parent?.type === "decorated_definition"
    ? childrenOf(parent).flatMap((child) => (child.type === "decorator" ? child.text : []))
    : []

export const isDocstring = (statement: SyntaxNode) => STRINGS.includes(expressionOf(statement)?.type ?? "")

export const holds = (node: SyntaxNode, types: string[]) => node.descendantsOfType(types).length > 0

/** Without such a node, a function might be no generator, or a name might be another scope's. */
export const shapesScope = (node: SyntaxNode) => holds(node, ["yield", "named_expression"])

/** What comes before `node` on its line. */
export const lineBefore = (node: SyntaxNode, text: string) =>
  text.slice(text.lastIndexOf("\n", node.startIndex) + 1, node.startIndex).replace("\uFEFF", "")

/** Whether nothing more would run in `body` if `statement` were left out. */
export function endsBody(statement: SyntaxNode, body: MaybeNode): boolean {
  const block = statement.parent
  if (!block || childrenOf(block).at(-1)?.id !== statement.id) return false
  if (block.id === body?.id) return true
  const owner = block.parent?.type.endsWith("_clause") ? block.parent.parent : block.parent
  if (owner?.type === "block") return owner.parent !== null && endsBody(owner.parent, body)
  if (!owner || !["if_statement", "with_statement", "try_statement"].includes(owner.type)) return false
  const goesOnToElse = isField(block, "body") && childrenOf(owner).some(({ type }) => type === "else_clause")
  return !goesOnToElse && endsBody(owner, body)
}
