/** The compiler works out a constant and writes it wherever it is used. A switch in one makes it an ordinary variable. */
import { childrenOf, descendantsOf, fieldOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { ProjectFiles } from "../../toolchain"
import { hasModifier, isPrimitive, textAt } from "./types"

const NOT_CONSTANT = [
  ...["method_invocation", "object_creation_expression", "array_creation_expression", "array_access"],
  ...["null_literal", "this", "switch_expression", "assignment_expression", "update_expression"],
]
const TEXT = /"""[^]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\/.*|\/\*[^]*?\*\//g
/** Labels, annotations with their defaults, narrowing assignments, endless loops and the constants of other languages. */
const NEEDS_CONSTANT =
  /\bcase\s[^:;{]*?(?::|->)|@[\w.]+\s*\((?:[^()]|\([^()]*\))*\)|\)\s*default\s[^;]*|\b(?:byte|short|char)(?:\[\])*(?:\s+\w+\s*=|\s*\{)[^;]*|\bwhile\s*\([\w.]+\)|\bconst\s+val\s.*/g
const DEFINITION = /\b(?:int|long|float|double|boolean|char|byte|short|String)\s+(\w+)\s*=([^;]*)/g

const wordsOf = (code: string) => code.match(/[A-Za-z_]\w*/g) ?? []

export const looksConstant = (value: SyntaxNode) => descendantsOf(value, NOT_CONSTANT).length === 0

/** The names that have to stay constant, and those from which they are worked out. */
export function namesNeededIn(texts: string[]) {
  const codes = texts.map((text) => text.replace(TEXT, '""'))
  const needed = new Set(codes.flatMap((code) => (code.match(NEEDS_CONSTANT) ?? []).flatMap(wordsOf)))
  const sources = new Map<string, string[]>()
  for (const [, name = "", value = ""] of codes.flatMap((code) => [...code.matchAll(DEFINITION)]))
    sources.set(name, [...(sources.get(name) ?? []), ...wordsOf(value)])
  for (const name of needed) for (const source of sources.get(name) ?? []) needed.add(source)
  return needed
}

const ofProjects = new WeakMap<ProjectFiles, Promise<Set<string>>>()

export function namesNeededBy(project: ProjectFiles) {
  const readAll = async () => {
    const texts: string[] = []
    for (const path of project.paths) if (/\.(java|kt|groovy)$/.test(path)) texts.push((await project.read(path)) ?? "")
    return namesNeededIn(texts)
  }
  const names = ofProjects.get(project) ?? readAll()
  ofProjects.set(project, names)
  return names
}

/** Code of its own class that runs before a variable has its value would still see a constant's. */
function mayBeReadEarly(field: SyntaxNode) {
  const owner = field.parent?.parent
  if (owner?.type === "enum_body") return true
  const name = textAt(owner, "name")
  const earlier = childrenOf(field.parent).filter(
    (member) =>
      member.startIndex < field.startIndex && /^(static_initializer|(field|constant)_declaration)$/.test(member.type),
  )
  return earlier
    .filter((member) => member.type !== "field_declaration" || hasModifier(member, "static"))
    .flatMap((member) => descendantsOf(member, ["method_invocation", "object_creation_expression"]))
    .some((call) => (call.type === "method_invocation" ? !fieldOf(call, "object") : textAt(call, "type") === name))
}

export function constantsOf(declaration: SyntaxNode) {
  const type = textAt(declaration, "type")
  const isFinal = declaration.type === "constant_declaration" || hasModifier(declaration, "final")
  if (!isFinal || !(isPrimitive(type) || /^(String|var)$/.test(type))) return []
  return declaration.childrenForFieldName("declarator").filter((declarator) => {
    const value = fieldOf(declarator, "value")
    return value && looksConstant(value) && value.type !== "array_initializer"
  })
}

/** Whether `declaration` has a constant that must stay one. `needed` is of the file or, for a shared one, of the project. */
export function isPinned(declaration: SyntaxNode, needed: Set<string>) {
  const constants = constantsOf(declaration)
  if (constants.length === 0) return false
  if (constants.some((declarator) => needed.has(textAt(declarator, "name")))) return true
  if (declaration.type === "local_variable_declaration") return false
  const owner = declaration.parent?.parent
  // Before Java 16, an inner class can have no other static variables.
  const isInner =
    owner?.parent?.type !== "program" && declaration.parent?.type === "class_body" && !hasModifier(owner, "static")
  return (isInner && hasModifier(declaration, "static")) || mayBeReadEarly(declaration)
}
