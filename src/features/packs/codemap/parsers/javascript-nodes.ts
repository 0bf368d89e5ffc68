import type { Node } from "@babel/types"

type MaybeNode = Node | null | undefined

/** `a.b.c` for a chain of names, and null for anything else. */
export function dottedName(node: MaybeNode): string | null {
  const joined = (left: Node, right: Node) => {
    const [first, last] = [dottedName(left), keyName(right)]
    return first && last && `${first}.${last}`
  }
  switch (node?.type) {
    case "Identifier":
      return node.name
    case "MemberExpression":
      return node.computed && node.property.type !== "StringLiteral" ? null : joined(node.object, node.property)
    case "TSQualifiedName":
      return joined(node.left, node.right)
    case "TSExpressionWithTypeArguments":
    case "TSInstantiationExpression":
      return dottedName(node.expression)
    default:
      return null
  }
}

export function keyName(key: MaybeNode): string | null {
  if (key?.type === "PrivateName") return `#${key.id.name}`
  return key?.type === "Identifier" ? key.name : key?.type === "StringLiteral" ? key.value : null
}

/** The value itself, without casts, `await`, or the other targets of a chain of assignments. */
export function bare(node: MaybeNode): MaybeNode {
  switch (node?.type) {
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
      return bare(node.expression)
    case "AwaitExpression":
      return bare(node.argument)
    case "AssignmentExpression":
      return bare(node.right)
    default:
      return node
  }
}

/** The module that `require(…)` or `import(…)` names, if it is written out. */
export function requiredBy(node: MaybeNode): string | null {
  const isRequire = node?.type === "CallExpression" && dottedName(node.callee) === "require"
  const named = isRequire ? node.arguments[0] : node?.type === "ImportExpression" ? node.source : null
  if (named?.type === "TemplateLiteral" && named.expressions.length === 0) return named.quasis[0]?.value.cooked ?? null
  return named?.type === "StringLiteral" ? named.value : null
}

/** What a CommonJS statement exports, and under which name. `module.exports` itself is `default`. */
export function commonExport(statement: Node): { name: string; value: Node } | null {
  if (statement.type === "TSExportAssignment") return { name: "default", value: statement.expression }
  if (statement.type !== "ExpressionStatement" || statement.expression.type !== "AssignmentExpression") return null
  const match = /^(?:module\.)?exports(?:\.([^.]+))?$/.exec(dottedName(statement.expression.left) ?? "")
  const value = bare(statement.expression.right)
  // Compiled modules begin with `exports.a = exports.b = void 0`.
  const isPlaceholder = value?.type === "UnaryExpression" && value.operator === "void"
  return match && value && !isPlaceholder ? { name: match[1] ?? "default", value } : null
}

/** The name that a function or class gives itself. */
export const ownName = (node: MaybeNode) => (node && "id" in node ? keyName(node.id) : null)
