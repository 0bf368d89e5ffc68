/**
 * Go has no conditional expression, and a module may be too old for generics. So a switch holds a changed copy of
 * something around the break: of the statement, or of an expression whose type can be written down.
 * The copy stands on lines of its own, so that the compiler's errors tell which guess was wrong.
 */
import { compact } from "es-toolkit"
import { childrenOf, descendantsOf, fieldOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak, Span, Wrap } from "../../grading"
import { spanOf, wrapping } from "../../shared/sites"
import { on } from "./runtime"
import { calleeOf, effectsIn, isA, isBoolean, isField, isPure, needsItsLabel, operatorOf } from "./syntax"
import type { CanDrop } from "./uses"

/** Each break has a copy of its own, so the text grows with the square of this. */
const LONGEST_COPY = 3000
const DECLARATIONS = ["short_var_declaration", "var_spec"]

export interface Source {
  text: string
  canDrop: CanDrop
}

/** A break that has no switch yet. */
export interface Change extends Omit<PossibleBreak, "switch"> {
  /** What the type of the changed node must be for the break to compile. */
  guessedType?: string
  /** The switch for where nothing around it can be copied. */
  otherwise?: Wrap | null
}

export const isStatement = (node: SyntaxNode) =>
  isA(node.parent, "statement_list") ||
  (isA(node.parent, "labeled_statement") && !isA(node, "label_name")) ||
  (isA(node, "if_statement") && isField(node, "alternative"))

/** From `node` outwards, as far as its statement. */
function chainFrom(node: SyntaxNode): SyntaxNode[] {
  return !node.parent || isStatement(node) || isA(node, "var_spec") ? [node] : [node, ...chainFrom(node.parent)]
}

const isShort = ({ startIndex, endIndex }: SyntaxNode) => endIndex - startIndex <= LONGEST_COPY

/** `text` runs in place of the statement. */
export const instead = (statement: SyntaxNode, text: () => string) =>
  wrapping(statement, (id) => [`if ${on(id)} {\n${text()}\n} else { `, " }"])

/** `text` runs after the declaration. */
export const afterwards = (declaration: SyntaxNode, text: () => string) =>
  wrapping(declaration, (id) => ["", `; if ${on(id)} {\n${text()}\n}`])

export const negating = (node: SyntaxNode) => wrapping(node, (id) => [`(${on(id)} != (`, "))"])

/** The statement of a declaration, if another can follow it. */
export function statementDeclaring(node: SyntaxNode) {
  const statement = isA(node, "var_spec") ? node.parent : node
  return statement && isA(node, ...DECLARATIONS) && isStatement(statement) ? statement : null
}

export const namesIn = (declaration: SyntaxNode) =>
  (isA(declaration, "var_spec")
    ? compact(declaration.childrenForFieldName("name")).filter((name) => name.isNamed)
    : childrenOf(fieldOf(declaration, "left"))
  ).map(({ text }) => text)

export const valuesIn = (declaration: SyntaxNode) => fieldOf(declaration, "right") ?? fieldOf(declaration, "value")

export function writtenTypeOf(node: SyntaxNode): string | null {
  if (isBoolean(node)) return "bool"
  if (calleeOf(node) === "fmt.Sprintf") return "string"
  const isPointer = isA(node, "unary_expression") && operatorOf(node) === "&"
  const literal = isPointer ? fieldOf(node, "operand") : node
  const type = isA(literal, "composite_literal") ? fieldOf(literal, "type") : null
  if (!type || isA(type, "implicit_length_array_type") || (!isPointer && operatorOf(node.parent) === "&")) return null
  return `${isPointer ? "*" : ""}${type.text}`
}

/**
 * The compiler makes a statement's calls before it reads its variables, as `return x, fill(&x)` relies on.
 * A function around a variable would read it too early, and `recover` works in no inner function.
 */
export function canBeEnclosed(node: SyntaxNode) {
  if (node.text.includes("recover()")) return false
  if (descendantsOf(node, ["identifier"]).length === 0) return true
  const whole = chainFrom(node).findLast((part) => !/^(if|for|\w+_switch|select)_statement$|_case$/.test(part.type))
  return !whole || effectsIn(whole).every(({ startIndex }) => startIndex < node.endIndex)
}

function enclosing(node: SyntaxNode, type: string, copy: () => string, { text }: Source, isGuess = false) {
  const { start, end } = spanOf(node)
  const opening = /\breturn\s*$/.test(text.slice(Math.max(0, start - 20), start)) ? "" : "\n"
  // Being assignable is not enough: a `*MyError` would turn into an `error`.
  const proof = isGuess
    ? `if false { parallaxValue := ${text.slice(start, end)}; var _ *${type} = &parallaxValue }; `
    : ""
  // `defer` keeps the function from being inlined. Inlining nested ones takes the compiler exponential memory.
  return wrapping(node, (id) => [
    `${opening}func() ${type} { ${proof}if ${on(id)} { defer ${on(id)}; return ${copy()} }\nreturn (`,
    ") }()",
  ])
}

/** Working the values out a second time must change nothing, and give the same. */
function assigningAgain(declaration: SyntaxNode, copyOf: (span: Span) => () => string) {
  const [statement, values, names] = [statementDeclaring(declaration), valuesIn(declaration), namesIn(declaration)]
  if (!statement || !values || !isShort(values) || !isPure(values)) return null
  if (descendantsOf(values, ["identifier"]).some(({ text }) => names.includes(text))) return null
  const copy = copyOf(spanOf(values))
  return afterwards(statement, () => `${names.join(", ")} = ${copy()}`)
}

function switchFor(node: SyntaxNode, change: Change, source: Source): Wrap | null {
  const { text } = source
  const copyOf = (span: Span) => () =>
    text.slice(span.start, change.start) + change.replacement + text.slice(change.end, span.end)
  const chain = chainFrom(node)
  const whole = chain.at(-1) ?? node
  const declares = isA(whole, ...DECLARATIONS, "source_file")
  const canCopy = !declares && isShort(whole) && !needsItsLabel(whole)
  const isCompound = /^(if|for|\w+_switch|select)_statement$/.test(whole.type)
  if (canCopy && !isCompound) return instead(whole, copyOf(spanOf(whole)))
  const again = declares && assigningAgain(whole, copyOf)
  if (again) return again
  for (const part of chain.filter(isShort)) {
    const type = writtenTypeOf(part)
    if (type && canBeEnclosed(part)) return enclosing(part, type, copyOf(spanOf(part)), source)
  }
  if (canCopy && descendantsOf(whole, ["labeled_statement"]).length === 0) return instead(whole, copyOf(spanOf(whole)))
  if (change.otherwise) return change.otherwise
  const { guessedType } = change
  return guessedType && canBeEnclosed(node) ? enclosing(node, guessedType, copyOf(spanOf(node)), source, true) : null
}

export function withSwitches(node: SyntaxNode, changes: Change[], source: Source): PossibleBreak[] {
  return changes.flatMap((change) => {
    const found = switchFor(node, change, source)
    const { kind, start, end, replacement, isGuess } = change
    return found ? { kind, start, end, replacement, isGuess: isGuess ?? "guessedType" in change, switch: found } : []
  })
}
