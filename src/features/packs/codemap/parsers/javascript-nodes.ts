import { childrenOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../../base/syntax/tree"

/** `a.b.c` for a chain of names, and null for anything else. */
export function dottedName(node: MaybeNode): string | null {
  switch (node?.type) {
    case "identifier":
    case "type_identifier":
    case "shorthand_property_identifier":
      return node.text
    case "member_expression":
    case "subscript_expression":
    case "nested_identifier":
    case "nested_type_identifier": {
      const parts = childrenOf(node)
      const key = node.type === "subscript_expression" ? stringIn(parts.at(-1)) : keyName(parts.at(-1))
      const owner = key && dottedName(parts[0])
      return owner && `${owner}.${key}`
    }
    case "generic_type":
    case "instantiation_expression":
      return dottedName(childrenOf(node)[0])
    default:
      return null
  }
}

/** The content of a string that is written out. */
export function stringIn(node: MaybeNode) {
  const isLiteral = node?.type === "string" || (node?.type === "template_string" && !node.text.includes("${"))
  return isLiteral ? node.text.slice(1, -1) : null
}

export const keyName = (key: MaybeNode) => (key && /identifier|^default$/.test(key.type) ? key.text : stringIn(key))

/** The name that a function, class or type gives itself. */
export const ownName = (node: MaybeNode) => keyName(fieldOf(node, "name"))

/** The value itself, without brackets, casts, `await`, or the other targets of a chain of assignments. */
export function bare(node: MaybeNode): MaybeNode {
  switch (node?.type) {
    case "parenthesized_expression":
    case "as_expression":
    case "satisfies_expression":
    case "non_null_expression":
    case "await_expression":
      return bare(childrenOf(node)[0])
    case "type_assertion":
    case "assignment_expression":
      return bare(childrenOf(node).at(-1))
    default:
      return node
  }
}

/** The module that `require(…)` or `import(…)` names, if it is written out. */
export function requiredBy(node: MaybeNode): string | null {
  if (node?.type !== "call_expression" || !["require", "import"].includes(fieldOf(node, "function")?.text ?? ""))
    return null
  return stringIn(childrenOf(fieldOf(node, "arguments"))[0])
}

/** The target and value of a statement such as `a.b = c`. */
export function assignmentIn(statement: SyntaxNode) {
  const expression = statement.type === "expression_statement" ? statement.firstNamedChild : null
  if (expression?.type !== "assignment_expression") return null
  const target = dottedName(fieldOf(expression, "left"))
  const value = bare(expression)
  return target && value ? { target, value } : null
}

/** What a CommonJS statement exports, and under which name. `module.exports` itself, or `export =`, is `default`. */
export function commonExport(statement: SyntaxNode): { name: string; value: MaybeNode } | null {
  if (statement.type === "export_statement" && hasToken(statement, "="))
    return { name: "default", value: bare(childrenOf(statement)[0]) }
  const assignment = assignmentIn(statement)
  const match = /^(?:module\.)?exports(?:\.([^.]+))?$/.exec(assignment?.target ?? "")
  // Compiled modules begin with `exports.a = exports.b = void 0`.
  if (!match || fieldOf(assignment?.value, "operator")?.type === "void") return null
  return { name: match[1] ?? "default", value: assignment?.value }
}

/** What follows `export default`. */
export function defaultExport(statement: SyntaxNode) {
  if (statement.type !== "export_statement" || !hasToken(statement, "default")) return null
  return bare(fieldOf(statement, "declaration") ?? fieldOf(statement, "value"))
}

export const hasToken = (node: SyntaxNode, token: string) => node.children.some((child) => child?.type === token)
