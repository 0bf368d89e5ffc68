import type { Node, Program, VariableDeclarator } from "@babel/types"
import { type Import, importOf, type Outline, WHOLE } from "../outline"
import { bare, commonExport, dottedName, keyName, ownName, requiredBy } from "./javascript-nodes"

type Links = Pick<Outline, "imports" | "exports">
type Pair = [string, string]

const pair = (here: string | null, there: string | null): Pair[] => (here && there ? [[here, there]] : [])

/** What a file imports, and which of its exports have another name inside it. */
export function linksIn(program: Program, source: string): Links {
  const links: Links = { imports: [], exports: [] }
  for (const statement of program.body) {
    addModuleLinks(statement, links)
    addCommonExports(statement, links)
  }
  if (/\b(require|import)\s*\(/.test(source)) links.imports.push(...importsWithin(program))
  return links
}

function addModuleLinks(node: Node, { imports, exports }: Links) {
  if (node.type === "ImportDeclaration") {
    const binds = node.specifiers.flatMap((one) =>
      one.type === "ImportSpecifier"
        ? pair(one.local.name, keyName(one.imported))
        : pair(one.local.name, one.type === "ImportDefaultSpecifier" ? "default" : WHOLE),
    )
    imports.push(importOf(node.source.value, { binds }))
  } else if (node.type === "ExportAllDeclaration") imports.push(importOf(node.source.value, { passesOnAll: true }))
  else if (node.type === "ExportNamedDeclaration") {
    const pairs = node.specifiers.flatMap((one) =>
      one.type === "ExportSpecifier"
        ? pair(keyName(one.exported), keyName(one.local))
        : pair(keyName(one.exported), one.type === "ExportDefaultSpecifier" ? "default" : WHOLE),
    )
    if (node.source) imports.push(importOf(node.source.value, { passesOn: pairs }))
    else exports.push(...pairs)
  } else if (node.type === "ExportDefaultDeclaration") {
    const value = bare(node.declaration)
    exports.push(...pair("default", dottedName(value) ?? ownName(value)))
  } else if (node.type === "TSImportEqualsDeclaration" && node.moduleReference.type === "TSExternalModuleReference")
    imports.push(importOf(node.moduleReference.expression.value, { binds: [[node.id.name, WHOLE]] }))
}

function addCommonExports(statement: Node, { imports, exports }: Links) {
  function add(name: string | null, value: Node | null | undefined) {
    const from = requiredBy(value)
    if (from) imports.push(importOf(from, { passesOn: pair(name, WHOLE), passesOnAll: name === "default" }))
    else exports.push(...pair(name, dottedName(value) ?? (name === "default" ? ownName(value) : null)))
  }
  const exported = commonExport(statement)
  if (!exported) return
  add(exported.name, exported.value)
  if (exported.name !== "default" || exported.value.type !== "ObjectExpression") return
  for (const one of exported.value.properties) {
    if (one.type === "ObjectProperty") add(keyName(one.key), bare(one.value))
    const spread = one.type === "SpreadElement" && requiredBy(one.argument)
    if (spread) imports.push(importOf(spread, { passesOnAll: true }))
  }
}

/** `require` and `import()` may stand anywhere. No recursion, since generated code can nest deeper than the stack. */
function* importsWithin(program: Program): Generator<Import> {
  const waiting: unknown[] = [program]
  while (waiting.length > 0) {
    const node = waiting.pop() as Node
    const from = node.type === "TSImportType" ? keyName(node.argument) : requiredBy(node)
    if (from) yield importOf(from)
    if (node.type === "VariableDeclarator") yield* boundBy(node)
    for (const child of Object.values(node) as unknown[])
      if (Array.isArray(child) || (typeof child === "object" && child !== null && "type" in child)) waiting.push(child)
  }
}

function boundBy({ id, init }: VariableDeclarator): Import[] {
  const value = bare(init)
  const member = value?.type === "MemberExpression" ? value : null
  const from = requiredBy(member ? bare(member.object) : value)
  if (!from) return []
  const binds =
    id.type === "ObjectPattern" && !member
      ? id.properties.flatMap((one) =>
          one.type === "ObjectProperty" ? pair(keyName(one.value), keyName(one.key)) : [],
        )
      : pair(keyName(id), member ? keyName(member.property) : WHOLE)
  return [importOf(from, { binds })]
}
