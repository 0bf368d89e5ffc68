import {
  childrenOf,
  descendantsOf,
  endLineOf,
  fieldOf,
  lineOf,
  type MaybeNode,
  type SyntaxNode,
} from "../../../../base/syntax/tree"
import type { CodeType } from "../../../../protocol/codemap"
import { type Definition, type Import, importOf, type Renamed, WHOLE } from "../outline"
import { excerpt, firstLine, firstParagraph } from "./excerpts"

/** What these hold belongs to the scope around them. */
const SAME_SCOPE = /^(block|decorated_definition|(if|try|with|expression)_statement|(elif|else|except|finally)_clause)$/
const IMPORTS = ["import_statement", "import_from_statement", "future_import_statement"]

export function outlinePython(root: SyntaxNode, source: string) {
  const definitions: Definition[] = []

  function define(node: SyntaxNode, name: string, type: CodeType) {
    const body = fieldOf(node, "body")
    const colon = body && node.children.find((child) => child?.type === ":")
    definitions.push({
      name,
      type,
      line: lineOf(node),
      endLine: endLineOf(node),
      signature: colon ? excerpt(source.slice(node.startIndex, colon.startIndex)) : firstLine(node.text),
      doc: firstParagraph(docstringOf(body)),
      bases: childrenOf(fieldOf(node, "superclasses")).flatMap((base) => leadingName(base) ?? []),
    })
  }

  function visit(scope: MaybeNode, prefix: string) {
    for (const node of childrenOf(scope)) {
      const name = prefix + (leadingName(fieldOf(node, "name") ?? fieldOf(node, "left")) ?? "")
      if (SAME_SCOPE.test(node.type)) visit(node, prefix)
      else if (node.type === "assignment" && !prefix) for (const one of targetsOf(node)) define(node, one, "const")
      else if (name === prefix) continue
      else if (node.type === "function_definition") define(node, name, prefix ? "method" : "function")
      else if (node.type === "type_alias_statement") define(node, name, "type")
      else if (node.type === "class_definition") {
        define(node, name, "class")
        visit(fieldOf(node, "body"), `${name}.`)
      }
    }
  }

  visit(root, "")
  return { definitions, imports: descendantsOf(root, IMPORTS).flatMap(importsOf), exports: [] }
}

/** `a.b` for both `a.b` and `a.b[int]`. */
const leadingName = (node: MaybeNode) => /^[\p{ID_Continue}.]+(?=\[|$)/u.exec(node?.text ?? "")?.[0]

function docstringOf(body: MaybeNode) {
  const [first] = childrenOf(body)
  const string = first?.type === "expression_statement" ? first.firstNamedChild : null
  return string?.type === "string" ? string.text.replace(/^\w*("""|'''|"|')([^]*)\1$/, "$2") : ""
}

/** The names in `a = b, c = value`. */
function targetsOf(assignment: MaybeNode): string[] {
  if (assignment?.type !== "assignment") return []
  const left = fieldOf(assignment, "left")
  const targets = left?.type === "pattern_list" ? childrenOf(left) : [left]
  const names = targets.flatMap((target) => (target?.type === "identifier" ? target.text : []))
  return [...names, ...targetsOf(fieldOf(assignment, "right"))]
}

function importsOf(statement: SyntaxNode): Import[] {
  const binds = statement.childrenForFieldName("name").map((one): Renamed => {
    const there = (fieldOf(one, "name") ?? one)?.text ?? ""
    return [fieldOf(one, "alias")?.text ?? there, there]
  })
  if (statement.type === "import_statement")
    return binds.map(([here, module]) => importOf(module, { binds: [[here, WHOLE]] }))
  const from = fieldOf(statement, "module_name")?.text.replace(/\s/g, "") ?? "__future__"
  const passesOnAll = childrenOf(statement).some(({ type }) => type === "wildcard_import")
  return [importOf(from, { binds, passesOnAll })]
}
