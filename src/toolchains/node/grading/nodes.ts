/** Questions about a node of JavaScript or TypeScript. */
import { childrenOf, endLineOf, fieldOf, lineOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"
import type { Span, Wrap } from "../../grading"

export const is = (node: MaybeNode, types: RegExp) => types.test(node?.type ?? "")

export const isField = (node: SyntaxNode, ...fields: string[]) =>
  fields.some((field) => fieldOf(node.parent, field)?.id === node.id)

/** Where a semicolon is left off, the grammar counts a comment that follows as part of the node. */
export function endOf(node: SyntaxNode): number {
  let last = node.lastChild
  while (last?.isExtra) last = last.previousSibling
  return last ? endOf(last) : node.endIndex
}

export const spanOf = (node: SyntaxNode): Span => ({ start: node.startIndex, end: endOf(node) })
export const codeOf = (node: SyntaxNode) => node.text.slice(0, endOf(node) - node.startIndex)
export const wrapping = (node: SyntaxNode, around: Wrap["around"]): Wrap => ({ ...spanOf(node), around })

export const FUNCTION = /^(arrow_function|(generator_)?function(_expression|_declaration)?|method_definition)$/
export const LOOP = /^(for|for_in|while|do)_statement$/
export const TEXT = /^(string|template_string)$/
/** They give the value of their first child. */
export const TRANSPARENT = /^(parenthesized|as|satisfies|non_null)_expression$/

export function unwrapped(node: SyntaxNode): SyntaxNode {
  const [inner] = is(node, TRANSPARENT) ? childrenOf(node) : []
  return inner ? unwrapped(inner) : node
}

/** A function or a class takes its name from where it stands, so nothing may be put around it. */
export const isDefinition = (node: MaybeNode) =>
  !!node && (is(unwrapped(node), FUNCTION) || unwrapped(node).type === "class")

export const isNothing = (node: SyntaxNode) => /^(null|undefined|void 0)$/.test(unwrapped(node).text)

export const operatorOf = (node: MaybeNode) => fieldOf(node, "operator")?.text ?? ""

export const calleeOf = (node: MaybeNode) =>
  (fieldOf(node, "function") ?? fieldOf(node, "constructor"))?.text.replace(/[\s?!]/g, "") ?? ""

/** Whether no other part of its parent ends on the line on which it begins. */
export function beginsLine(node: SyntaxNode) {
  let before = node.previousNamedSibling
  while (before?.isExtra) before = before.previousNamedSibling
  return lineOf(node) > (before ? endLineOf(before) : lineOf(node.parent ?? node))
}

/** A part that its parent may skip, and that has lines of its own. */
export function isLongBranch(node: SyntaxNode) {
  const { parent } = node
  if (!parent || endLineOf(node) === lineOf(parent)) return false
  if (parent.type === "ternary_expression") return !isField(node, "condition")
  return /^(&&|\|\||\?\?)$/.test(operatorOf(parent)) && isField(node, "right")
}

/** The function, loop or `switch` whose end comes straight after this statement, if any. */
export function endedBy(node: SyntaxNode): SyntaxNode | null {
  const { parent } = node
  if (!parent) return null
  if (is(parent, FUNCTION) || is(parent, LOOP) || parent.type === "switch_statement") return parent
  const isBranch = is(parent, /^(if_statement|else_clause|try_statement|catch_clause)$/)
  return isBranch || childrenOf(parent).at(-1)?.id === node.id ? endedBy(parent) : null
}

/** Whether `as const` reaches it. */
export function isConstant({ parent }: SyntaxNode): boolean {
  if (parent?.type === "as_expression") return parent.lastChild?.text === "const"
  return !!parent && is(parent, /^(array|object|pair|spread_element|parenthesized_expression)$/) && isConstant(parent)
}
