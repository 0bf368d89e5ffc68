import type { Node } from "@babel/types"
import type { CodeType } from "../../../../protocol/codemap"
import type { Definition } from "../outline"
import { excerpt, firstParagraph } from "./excerpts"
import { bare, commonExport, dottedName, keyName, ownName, requiredBy } from "./javascript-nodes"

const TYPES: Partial<Record<Node["type"], CodeType>> = {
  ClassDeclaration: "class",
  ClassExpression: "class",
  FunctionDeclaration: "function",
  FunctionExpression: "function",
  ArrowFunctionExpression: "function",
  TSDeclareFunction: "function",
  ObjectMethod: "function",
  ClassMethod: "function",
  ClassPrivateMethod: "function",
  TSDeclareMethod: "function",
  TSMethodSignature: "function",
  TSInterfaceDeclaration: "interface",
  TSTypeAliasDeclaration: "type",
  TSEnumDeclaration: "enum",
  TSModuleDeclaration: "namespace",
}

/** What a file defines at its top, with the methods of those. What is local to a function is left out. */
export function definitionsIn(statements: Node[], source: string): Definition[] {
  const found: Definition[] = []

  /** `whole` is the statement or member that holds `value`, and has its comment. */
  function define(name: string, value: Node | null | undefined, whole: Node, isMember = false) {
    const type = (value && TYPES[value.type]) ?? "const"
    const body = value && "body" in value && !Array.isArray(value.body) ? value.body : null
    const decorators =
      ("decorators" in whole && whole.decorators) || (value && "decorators" in value && value.decorators)
    const start = Math.max(whole.start ?? 0, (decorators || []).at(-1)?.end ?? 0)
    const head = source.slice(start, body?.start ?? whole.end ?? start)
    const comment = whole.leadingComments?.at(-1)
    const line = whole.loc?.start.line ?? 1
    const isAbove = comment?.loc && comment.loc.end.line >= line - 1
    found.push({
      name,
      type: isMember && type === "function" ? "method" : type,
      line,
      endLine: whole.loc?.end.line ?? line,
      signature: excerpt(body ? head : (head.split("\n", 1)[0] ?? "")),
      doc: isAbove ? firstParagraph(comment.value.replace(/^[ \t]*\*+/gm, "")) : "",
      bases: basesOf(value).flatMap((base) => dottedName(bare(base)) ?? []),
    })
    if (body?.type === "TSModuleBlock") for (const inner of body.body) visit(inner, inner, `${name}.`)
    else if (body?.type === "TSModuleDeclaration") visit(body, body, `${name}.`)
    else if (body?.type === "ClassBody" || body?.type === "TSInterfaceBody") defineFunctions(body.body, `${name}.`)
    else if (value?.type === "ObjectExpression" && !isMember) defineFunctions(value.properties, `${name}.`)
  }

  function defineFunctions(members: Node[], prefix: string) {
    for (const member of members) {
      const name = "key" in member && !("computed" in member && member.computed) && keyName(member.key)
      const value = "value" in member && typeof member.value === "object" ? bare(member.value as Node | null) : member
      const type = value && TYPES[value.type]
      if (name && (type === "function" || type === "class")) define(prefix + name, value, member, prefix !== "")
    }
  }

  function visit(node: Node | null | undefined, whole: Node, prefix: string): void {
    if (!node) return
    if (node.type === "ExportNamedDeclaration") return visit(node.declaration, whole, prefix)
    if (node.type === "ExportDefaultDeclaration") return defineExport("default", bare(node.declaration), whole)
    if (node.type === "VariableDeclaration") {
      for (const one of node.declarations) {
        const value = bare(one.init)
        if (one.id.type === "Identifier" && !isImported(value))
          define(prefix + one.id.name, value, node.declarations.length > 1 ? one : whole)
      }
      return
    }
    const name = TYPES[node.type] && ownName(node)
    if (name) return define(prefix + name, node, whole)
    const exported = commonExport(node)
    if (exported?.name === "default" && exported.value.type === "ObjectExpression")
      return defineFunctions(exported.value.properties, "")
    if (exported) return defineExport(exported.name, exported.value, whole)
    if (node.type !== "ExpressionStatement" || node.expression.type !== "AssignmentExpression") return
    const [target, value] = [dottedName(node.expression.left), bare(node.expression.right)]
    if (target?.includes(".prototype.") && value && TYPES[value.type] === "function")
      define(target.replace(".prototype.", "."), value, whole, true)
  }

  function defineExport(name: string, value: Node | null | undefined, whole: Node) {
    if (dottedName(value) || isImported(value)) return
    define(name === "default" ? (ownName(value) ?? name) : name, value, whole)
  }

  for (const statement of statements) visit(statement, statement, "")
  return found
}

const isImported = (value: Node | null | undefined) =>
  requiredBy(value?.type === "MemberExpression" ? bare(value.object) : value) !== null

function basesOf(node: Node | null | undefined): Node[] {
  if (node?.type === "TSInterfaceDeclaration") return node.extends ?? []
  if (node?.type !== "ClassDeclaration" && node?.type !== "ClassExpression") return []
  // `extends Mixin(Base)` inherits from Base.
  const unmixed = (base: Node): Node[] => (base.type === "CallExpression" ? base.arguments.flatMap(unmixed) : [base])
  return [...(node.superClass ? unmixed(node.superClass) : []), ...(node.implements ?? [])]
}
