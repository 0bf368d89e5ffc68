/** The forms of a switch. With no break on, each leaves the types and the flow of the code as they are. */
import { childrenOf, descendantsOf, fieldOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { BreakKind, PossibleBreak } from "../../grading"
import { spanOf, wrapping } from "../../shared/sites"
import { canStandAlone, choiceServedBy, closest, expectedOf, resultOfLambda, TYPE_BODIES } from "./types"

/** A longer statement is not repeated, since a method may hold only 64 kB of code. */
const LONGEST_REPEATED = 1500
export const STATEMENT_LISTS = ["block", "constructor_body", "switch_block_statement_group"]

/** With its labels, which must stay next to a loop. */
export function withLabels(statement: SyntaxNode): SyntaxNode {
  return statement.parent?.type === "labeled_statement" ? withLabels(statement.parent) : statement
}

/** A `catch` of a checked exception does not compile once the last call that throws it is gone. */
export function mayBeCaught(node: SyntaxNode) {
  const calls = descendantsOf(node, ["method_invocation", "object_creation_expression", "throw_statement"])
  const tries = ["try_statement", "try_with_resources_statement"]
  const ends = [...tries, ...TYPE_BODIES, "lambda_expression"]
  for (let outer = closest(node, ends); calls.length > 0 && outer && tries.includes(outer.type);) {
    const clauses = childrenOf(outer).filter((one) => one.type === "catch_clause" && one.startIndex > node.startIndex)
    const caught = clauses.flatMap((one) => descendantsOf(one, ["catch_type"])[0]?.text.split(/\s*\|\s*/) ?? [])
    if (caught.some((name) => !/^(Throwable|(Runtime|NumberFormat|Illegal(Argument|State))?Exception)$/.test(name)))
      return true
    outer = closest(outer, ends)
  }
  return false
}

/** On lines of its own, so that an error in it names no other switch. */
const apart = (code: string) => `\n${code}\n`

/** In parentheses, unless `node` stands alone. */
const fitting = ({ parent }: SyntaxNode, code: string) =>
  /^(binary|ternary)_expression$/.test(parent?.type ?? "") ? `(${code})` : code

interface Host {
  node: SyntaxNode
  isStatement: boolean
  /** The compiler takes a type from it, so what differs must leave that type as it is. */
  setsType: boolean
}

/** The nearest code around `node` that can be written twice. */
function hostOf(node: SyntaxNode): Host | null {
  for (let inner = node, outer = node.parent; outer; inner = outer, outer = outer.parent) {
    const { type } = outer
    if (inner.type === "array_initializer") return null
    const expected = expectedOf(inner)
    const value = { node: inner, isStatement: false, setsType: expected === null }
    if (type === "lambda_expression" && expected === "void") return { ...value, isStatement: true }
    if (type === "lambda_expression") return resultOfLambda(outer) || !canStandAlone(inner) ? value : null
    if (type === "if_statement") return { ...value, node: childrenOf(inner)[0] ?? inner, setsType: false }
    if (/^(variable_declarator|array_initializer|enhanced_for_statement)$/.test(type) || choiceServedBy(outer))
      return value
    if (/^(return|yield)_statement$/.test(type)) return { ...value, node: outer, isStatement: true }
    if (/^(expression|throw)_statement$/.test(type)) return { node: outer, isStatement: true, setsType: false }
    if (/_statement$|^(enum_constant|explicit_constructor_invocation|switch_expression)$/.test(type)) return null
  }
  return null
}

export class Switches {
  /** `owner` is the class that has `on`. */
  constructor(readonly owner: string) {}

  get call() {
    const { owner } = this
    return (id: number) => `${owner}.on(${id})`
  }

  /** For a replacement of the same type. `typed` spells it for the switch, where it is no longer a constant. */
  inPlace(node: SyntaxNode, kind: BreakKind, replacement: string, { typed = replacement, isGuess = false } = {}) {
    const opening = (id: number) => `(${this.call(id)} ? ${typed} : (`
    const wrap = wrapping(node, (id) => [isGuess ? apart(opening(id)) : opening(id), "))"])
    return { ...spanOf(node), kind, replacement, switch: wrap, isGuess } satisfies PossibleBreak
  }

  /** Gives `replacement` for the condition, by putting `operator` between the switch and it. */
  joined(node: SyntaxNode, replacement: string, operator: "^" | "&&" | "||"): PossibleBreak {
    const not = operator === "&&" ? "!" : ""
    const wrap = wrapping(node, (id) => [`(${not}${this.call(id)} ${operator} (`, "))"])
    return { ...spanOf(node), kind: "condition", replacement, switch: wrap }
  }

  /** Repeats the code around `node` with the change in it, so the compiler says whether the change is valid. */
  inCopy(
    node: SyntaxNode,
    kind: BreakKind,
    replacement: string,
    { change = spanOf(node), keepsType = false } = {},
  ): PossibleBreak | null {
    const host = hostOf(node)
    if (!host || host.node.endIndex - host.node.startIndex > LONGEST_REPEATED) return null
    if (host.setsType && !keepsType) return null
    const { text, startIndex } = host.node
    const changed = text.slice(0, change.start - startIndex) + replacement + text.slice(change.end - startIndex)
    const wrap = wrapping(host.node, (id) =>
      host.isStatement
        ? [apart(`if (${this.call(id)}) { ${changed.replace(/;?$/, ";")} } else`), ""]
        : [apart(`(${this.call(id)} ? (${changed}) : (`), "))"],
    )
    return { ...change, kind, replacement, switch: wrap, isGuess: true }
  }

  /** A null that keeps the expression's type. The call of `isObject` does not compile for a primitive. */
  typedNull(node: SyntaxNode, isObject: boolean): PossibleBreak {
    const { text } = node
    const proof = isObject ? "" : `false && ${this.owner}.isObject(${text}) || `
    const wrap = wrapping(node, (id) => [apart(`(${proof}${this.call(id)} ? null : (`), "))"])
    const replacement = fitting(node, `true ? null : ${text}`)
    return { ...spanOf(node), kind: "value", replacement, switch: wrap, isGuess: true }
  }

  /** Adds one to a number or negates a flag. Where `proof` does not compile, the code around it still does. */
  primitive(node: SyntaxNode, proof: "isNumber" | "isFlag", replacement: string): PossibleBreak {
    const { owner } = this
    const asked = `false && ${owner}.${proof}(${node.text})`
    const wrap = wrapping(node, (id) => [apart(`(${owner}.altered(${asked} || ${this.call(id)},`), "))"])
    return { ...spanOf(node), kind: "value", replacement: fitting(node, replacement), switch: wrap, isGuess: true }
  }

  /** Leaves out a statement, or the body of a lambda that gives nothing. */
  removal(node: SyntaxNode): PossibleBreak {
    const whole = withLabels(node)
    const isBody = fieldOf(node.parent, "body")?.id === node.id && node.parent?.type === "lambda_expression"
    // What follows a loop may be reachable only through its `break`.
    const mustStay = !isBody && (node.type === "break_statement" || mayBeCaught(node))
    const changed = mustStay ? whole : node
    const isListed = STATEMENT_LISTS.includes(changed.parent?.type ?? "")
    const rest = mustStay ? `if (false) ${whole.text}` : ""
    const wrap = wrapping(whole, (id) => [`if (${this.call(id)}) {} else `, ""])
    return { ...spanOf(changed), kind: "removal", replacement: isListed ? rest : `{${rest}}`, switch: wrap }
  }
}
