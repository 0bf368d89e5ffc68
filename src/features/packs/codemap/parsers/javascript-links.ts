import { childrenOf, descendantsOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../../base/syntax/tree"
import { type Import, importOf, type Outline, type Renamed, WHOLE } from "../outline"
import {
  bare,
  commonExport,
  defaultExport,
  dottedName,
  hasToken,
  keyName,
  ownName,
  requiredBy,
  stringIn,
} from "./javascript-nodes"

type Links = Pick<Outline, "imports" | "exports">

const pair = (here: string | null, there: string | null): Renamed[] => (here && there ? [[here, there]] : [])

/** What a file imports, and which of its exports have another name inside it. */
export function linksIn(program: SyntaxNode, source: string): Links {
  const links: Links = { imports: [], exports: [] }
  for (const statement of childrenOf(program)) {
    if (statement.type === "import_statement") addImport(statement, links)
    if (statement.type === "export_statement") addExport(statement, links)
    addCommonExports(statement, links)
  }
  // `require` and `import()` may stand anywhere.
  if (/\b(require|import)\s*\(/.test(source))
    for (const node of descendantsOf(program, ["call_expression", "variable_declarator"])) {
      const from = requiredBy(node)
      if (from) links.imports.push(importOf(from))
      if (node.type === "variable_declarator") links.imports.push(...boundBy(node))
    }
  return links
}

/** The names that a part of an import or export statement lists. */
function namesIn(node: SyntaxNode): Renamed[] {
  switch (node.type) {
    case "import_clause":
    case "named_imports":
    case "export_clause":
      return childrenOf(node).flatMap(namesIn)
    case "identifier":
      return pair(node.text, "default")
    case "namespace_import":
    case "namespace_export":
    case "import_require_clause":
      return pair(keyName(childrenOf(node)[0]) ?? "default", WHOLE)
    case "import_specifier":
    case "export_specifier":
      return pair(keyName(fieldOf(node, "alias")) ?? ownName(node), ownName(node))
    default:
      return []
  }
}

function addImport(statement: SyntaxNode, { imports }: Links) {
  const parts = childrenOf(statement)
  const from = stringIn(fieldOf(statement, "source") ?? fieldOf(parts[0], "source"))
  if (from) imports.push(importOf(from, { binds: parts.flatMap(namesIn) }))
}

function addExport(statement: SyntaxNode, { imports, exports }: Links) {
  const from = stringIn(fieldOf(statement, "source"))
  const value = defaultExport(statement)
  const names = childrenOf(statement).flatMap((part) => (part.type === "identifier" ? [] : namesIn(part)))
  if (from) imports.push(importOf(from, { passesOn: names, passesOnAll: hasToken(statement, "*") }))
  else if (value) exports.push(...pair("default", dottedName(value) ?? ownName(value)))
  else exports.push(...names)
}

function addCommonExports(statement: SyntaxNode, { imports, exports }: Links) {
  function add(name: string | null, value: MaybeNode) {
    const from = requiredBy(value)
    if (from) imports.push(importOf(from, { passesOn: pair(name, WHOLE), passesOnAll: name === "default" }))
    else exports.push(...pair(name, dottedName(value) ?? (name === "default" ? ownName(value) : null)))
  }
  const exported = commonExport(statement)
  if (!exported) return
  add(exported.name, exported.value)
  if (exported.name !== "default" || exported.value?.type !== "object") return
  for (const one of childrenOf(exported.value)) {
    if (one.type === "shorthand_property_identifier") add(one.text, one)
    if (one.type === "pair") add(keyName(fieldOf(one, "key")), bare(fieldOf(one, "value")))
    const spread = one.type === "spread_element" && requiredBy(childrenOf(one)[0])
    if (spread) imports.push(importOf(spread, { passesOnAll: true }))
  }
}

function boundBy(declarator: SyntaxNode): Import[] {
  const value = bare(fieldOf(declarator, "value"))
  const member = fieldOf(value, "property")
  const from = requiredBy(member ? bare(fieldOf(value, "object")) : value)
  if (!from) return []
  const target = fieldOf(declarator, "name")
  const binds =
    target?.type === "object_pattern" && !member
      ? childrenOf(target).flatMap((one) =>
          pair(keyName(fieldOf(one, "value") ?? one), keyName(fieldOf(one, "key") ?? one)),
        )
      : pair(keyName(target), member ? keyName(member) : WHOLE)
  return [importOf(from, { binds })]
}
