/** Calls, functions and operators, in the syntax tree of any language. */
import { childrenOf, fieldOf, type SyntaxNode } from "../../../base/syntax/tree"

export const BINARY = ["binary_expression", "binary", "boolean_operator", "comparison_operator"]
export const CALLS = ["call", "call_expression", "method_invocation", "invocation_expression", "macro_invocation"]
export const CALL = /^(call|(\w+_)?call_expression|(method|macro)_invocation|invocation_expression)$/
export const MEMBER =
  /^(attribute|subscript|element_reference|(array|field)_access|(member|selector|field|index|subscript|member_access|element_access)_expression)$/
export const FUNCTIONS = [
  ...["function_declaration", "function_definition", "function_expression", "function_item", "func_literal"],
  ...["method", "method_declaration", "method_definition", "constructor_declaration"],
  ...["arrow_function", "lambda", "lambda_expression", "closure_expression"],
]

export const operatorOf = (node: SyntaxNode) =>
  BINARY.includes(node.type) ? (firstField(node, "operator", "operators")?.text ?? "") : ""

export const contains = (outer: SyntaxNode, inner: SyntaxNode) =>
  outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex

export const ancestorsOf = (node: SyntaxNode): SyntaxNode[] => {
  const ancestors: SyntaxNode[] = []
  for (let parent = node.parent; parent; parent = parent.parent) ancestors.push(parent)
  return ancestors
}

export const functionsAround = (node: SyntaxNode) => ancestorsOf(node).filter(({ type }) => FUNCTIONS.includes(type))

export const namesIn = (text: string): string[] => text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? []

export function firstField(node: SyntaxNode, ...fields: string[]) {
  return fields.map((field) => fieldOf(node, field)).find(Boolean) ?? null
}

export const nameOfFunction = (node: SyntaxNode | undefined) =>
  (node && (fieldOf(node, "name") ?? (node.parent && firstField(node.parent, "name", "left", "key"))))?.text
    .split(".")
    .at(-1) ?? ""

export const parametersAround = (node: SyntaxNode) =>
  functionsAround(node).flatMap((one) => namesIn(firstField(one, "parameters", "parameter", "declarator")?.text ?? ""))

export function partsOfCall(call: SyntaxNode) {
  const callee = firstField(call, "function", "name", "method", "macro")
  const member = callee && MEMBER.test(callee.type) ? childrenOf(callee)[0] : null
  return {
    name: namesIn(callee?.text.slice(-80) ?? "").at(-1) ?? "",
    receiver: firstField(call, "object", "receiver") ?? member ?? null,
    args: childrenOf(fieldOf(call, "arguments") ?? childrenOf(call).find(({ type }) => type === "token_tree")),
  }
}
