/** Go refuses a variable, an import or a label that is not used, so a break may not drop the last use of one. */
import { compact } from "es-toolkit"
import { groupBy } from "../../../base/lists"
import { childrenOf, descendantsOf, fieldOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { Span } from "../../grading"
import { CASES, FUNCTIONS, isA, SWITCHES } from "./syntax"

const SCOPES = ["block", "if_statement", "for_statement", ...SWITCHES, ...CASES, ...FUNCTIONS]

/** `at` is where it is declared. */
interface Name {
  at: number
  needsUse: boolean
}

interface Use {
  at: number
  name: Name
  /** False where the compiler may not count it, as in `x = 1`, or a key that may name a field. */
  counts: boolean
}

function namesDeclaredBy(node: SyntaxNode) {
  if (/^(var_spec|const_spec|(variadic_)?parameter_declaration)$/.test(node.type))
    return compact(node.childrenForFieldName("name"))
  if (isA(node, "type_switch_statement")) return childrenOf(fieldOf(node, "alias"))
  const mayDeclare = isA(node, "short_var_declaration", "range_clause", "receive_statement")
  return mayDeclare && node.children.some((child) => child?.type === ":=") ? childrenOf(fieldOf(node, "left")) : []
}

function onlyNamedBy(node: SyntaxNode) {
  if (isA(node, "keyed_element")) return childrenOf(fieldOf(node, "key"))
  if (isA(node, "inc_statement", "dec_statement")) return childrenOf(node)
  const assigns = isA(node, "assignment_statement", "range_clause", "receive_statement")
  return assigns ? childrenOf(fieldOf(node, "left")) : []
}

function usesIn(root: SyntaxNode) {
  const imports = descendantsOf(root, ["import_spec"]).map(({ text }) => text.toLowerCase())
  const hasDotImport = imports.some((text) => text.startsWith("."))
  const uses: Use[] = []
  const [declaring, notCounted] = [new Set<number>(), new Set<number>()]
  const outside = new Map<string, Name>()

  function resolve(text: string, scopes: Map<string, Name>[]) {
    const known = scopes.findLast((scope) => scope.has(text))?.get(text) ?? outside.get(text)
    if (known) return known
    const isImported = /^\p{Lu}/u.test(text) ? hasDotImport : imports.some((spec) => spec.includes(text.toLowerCase()))
    const name = { at: -1, needsUse: isImported }
    outside.set(text, name)
    return name
  }

  function visit(node: SyntaxNode, around: Map<string, Name>[]) {
    const { type, startIndex: at } = node
    if (type === "import_declaration" || type === "package_clause" || declaring.has(node.id)) return
    if (type === "label_name") uses.push({ at, name: { at: -1, needsUse: true }, counts: false })
    if (type === "identifier" || type === "package_identifier" || type === "type_identifier")
      uses.push({ at, name: resolve(node.text, around), counts: !notCounted.has(node.id) })
    const scopes = SCOPES.includes(type) ? [...around, new Map<string, Name>()] : around
    const declared = namesDeclaredBy(node)
    for (const { id } of declared) declaring.add(id)
    for (const { id } of onlyNamedBy(node)) notCounted.add(id)
    const declare = () => {
      const [scope, needsUse] = [scopes.at(-1), !/parameter|const/.test(type)]
      for (const { text } of declared) if (text !== "_" && !scope?.has(text)) scope?.set(text, { at, needsUse })
    }
    for (const child of childrenOf(node)) {
      if (type === "type_switch_statement" && isA(child, ...CASES)) declare()
      visit(child, scopes)
    }
    declare()
  }

  visit(root, [])
  return uses.filter(({ name }) => name.needsUse)
}

export type CanDrop = (span: Span) => boolean

/** Tells whether the file still compiles without the names in a span. In doubt it says no. */
export function droppableIn(root: SyntaxNode): CanDrop {
  const uses = usesIn(root)
  const usesOf = groupBy(uses, ({ name }) => name)
  return ({ start, end }) => {
    const isInside = ({ at }: { at: number }) => at >= start && at < end
    const staysInUse = (name: Name) => usesOf.get(name)?.some((use) => use.counts && !isInside(use))
    return uses.filter(isInside).every(({ name }) => isInside(name) || staysInUse(name))
  }
}
