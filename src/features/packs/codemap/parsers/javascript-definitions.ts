import { childrenOf, endLineOf, fieldOf, lineOf, type MaybeNode, type SyntaxNode } from "../../../../base/syntax/tree"
import type { CodeType } from "../../../../protocol/codemap"
import type { Definition } from "../outline"
import { excerpt, firstLine, firstParagraph } from "./excerpts"
import {
  assignmentIn,
  bare,
  commonExport,
  defaultExport,
  dottedName,
  keyName,
  ownName,
  requiredBy,
} from "./javascript-nodes"

const TYPES: Partial<Record<string, CodeType>> = {
  class: "class",
  class_declaration: "class",
  abstract_class_declaration: "class",
  function_declaration: "function",
  function_expression: "function",
  function_signature: "function",
  generator_function: "function",
  generator_function_declaration: "function",
  arrow_function: "function",
  method_definition: "function",
  method_signature: "function",
  abstract_method_signature: "function",
  interface_declaration: "interface",
  type_alias_declaration: "type",
  enum_declaration: "enum",
  internal_module: "namespace",
  module: "namespace",
  statement_block: "namespace",
}

const typeOf = (node: MaybeNode) => TYPES[node?.type ?? ""] ?? "const"

/** An enum's members belong to its signature. `declare global` is nothing but a block. */
function bodyOf(value: MaybeNode) {
  if (value?.type === "statement_block") return value
  return value?.type === "enum_declaration" ? null : fieldOf(value, "body")
}

/** What a file defines at its top, with the methods of those. What is local to a function is left out. */
export function definitionsIn(program: SyntaxNode, source: string): Definition[] {
  const found: Definition[] = []

  /** `whole` is the statement or member that holds `value`, and has its comment. */
  function define(name: string, value: MaybeNode, whole: SyntaxNode, isMember = false) {
    const type = typeOf(value)
    const body = bodyOf(value)
    const decorators = [whole, value].flatMap((node) => node?.childrenForFieldName("decorator") ?? [])
    const head = source.slice(decorators.at(-1)?.endIndex ?? whole.startIndex, body?.startIndex ?? whole.endIndex)
    found.push({
      name,
      type: isMember && type === "function" ? "method" : type,
      ...placeAndDocOf(whole),
      signature: body ? excerpt(head) : firstLine(head),
      bases: type === "class" || type === "interface" ? basesOf(value) : [],
    })
    if (type === "namespace") for (const inner of childrenOf(body)) visit(inner, inner, `${name}.`)
    else if (type === "class" || type === "interface") defineFunctions(body, `${name}.`)
    else if (value?.type === "object" && !isMember) defineFunctions(value, `${name}.`)
  }

  function defineFunctions(holder: MaybeNode, prefix: string) {
    for (const member of childrenOf(holder)) {
      const name = ownName(member) ?? keyName(fieldOf(member, "key") ?? fieldOf(member, "property"))
      const value = bare(fieldOf(member, "value")) ?? member
      if (name && ["function", "class"].includes(typeOf(value))) define(prefix + name, value, member, prefix !== "")
    }
  }

  function defineVariables(declarators: SyntaxNode[], whole: SyntaxNode, prefix: string) {
    for (const one of declarators) {
      const name = ownName(one)
      const value = bare(fieldOf(one, "value"))
      if (name && !isImported(value)) define(prefix + name, value, declarators.length > 1 ? one : whole)
    }
  }

  function defineExport(name: string, value: MaybeNode, whole: SyntaxNode) {
    if (dottedName(value) || isImported(value)) return
    define(name === "default" ? (ownName(value) ?? name) : name, value, whole)
  }

  function visit(node: MaybeNode, whole: SyntaxNode, prefix: string): void {
    if (!node) return
    if (node.type === "lexical_declaration" || node.type === "variable_declaration")
      return defineVariables(childrenOf(node), whole, prefix)
    const name = TYPES[node.type] && ownName(node)
    if (name) return define(prefix + name, node, whole)

    const byDefault = defaultExport(node)
    if (byDefault) return defineExport("default", byDefault, whole)
    const exported = commonExport(node)
    if (exported?.name === "default" && exported.value?.type === "object") return defineFunctions(exported.value, "")
    if (exported) return defineExport(exported.name, exported.value, whole)
    const assigned = assignmentIn(node)
    if (assigned?.target.includes(".prototype.") && typeOf(assigned.value) === "function")
      return define(assigned.target.replace(".prototype.", "."), assigned.value, whole, true)

    const inner = node.type === "export_statement" ? fieldOf(node, "declaration") : node.firstNamedChild
    if (node.type === "ambient_declaration" && inner?.type === "statement_block")
      return define(`${prefix}global`, inner, whole)
    if (["export_statement", "ambient_declaration", "expression_statement"].includes(node.type))
      visit(inner, whole, prefix)
  }

  for (const statement of childrenOf(program)) visit(statement, statement, "")
  return found
}

/** A method's decorators stand beside it in the tree, and its comment is above them. */
function placeAndDocOf(node: SyntaxNode) {
  let first = node
  while (first.previousSibling?.type === "decorator") first = first.previousSibling
  const above = first.previousSibling
  const isDoc = above?.type === "comment" && endLineOf(above) >= lineOf(first) - 1
  const comment = isDoc ? above.text.replace(/^\/[/*]|\*\/$/g, "").replace(/^[ \t]*\*+/gm, "") : ""
  return { line: lineOf(first), endLine: endLineOf(node), doc: firstParagraph(comment) }
}

const isImported = (value: MaybeNode) => requiredBy(bare(fieldOf(value, "object") ?? value)) !== null

/** These lead from a class or interface to what it inherits. `extends Mixin(Base)` inherits from Base. */
const HERITAGE = new Set(["class_heritage", "extends_clause", "implements_clause", "extends_type_clause", "arguments"])

function basesOf(node: MaybeNode): string[] {
  function namesIn(part: MaybeNode): string[] {
    if (part?.type === "call_expression") return namesIn(fieldOf(part, "arguments"))
    if (part && HERITAGE.has(part.type)) return childrenOf(part).flatMap(namesIn)
    const name = dottedName(bare(part))
    return name ? [name] : []
  }
  return childrenOf(node)
    .filter(({ type }) => HERITAGE.has(type))
    .flatMap(namesIn)
}
