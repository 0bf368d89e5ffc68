/** The shapes of probes and switches in one file. */
import { createHash } from "node:crypto"
import type { SyntaxNode } from "../../../base/syntax/tree"
import type { BreakKind, PossibleBreak, Span, Wrap } from "../../grading"
import { spanOf, wrapping } from "../../shared/sites"
import { ancestorsOf, attributesOf, isA } from "./nodes"

/** A `!` before one of these needs no brackets. */
const TIGHT = ["identifier", "call_expression", "field_expression", "macro_invocation", "parenthesized_expression"]

export class Switches {
  /** Two files can be included in one module, so each has a runtime of its own name. */
  readonly module: string

  constructor(
    path: string,
    readonly source: string,
    /** Unused code is an error in this crate, so a break keeps what it passes over. */
    readonly isStrict: boolean,
  ) {
    this.module = `parallax_${createHash("sha256").update(path).digest("hex").slice(0, 8)}`
  }

  textOf(node: SyntaxNode) {
    return this.source.slice(node.startIndex, node.endIndex)
  }

  /** `shape` gets the call of the runtime's function. */
  wrap(node: SyntaxNode, shape: (call: string) => [string, string], name = "on"): Wrap {
    const path = "super::".repeat(ancestorsOf(node).filter((one) => isA(one, "mod_item")).length) + this.module
    return wrapping(node, (id) => shape(`${path}::${name}(${id})`))
  }

  /** The attributes of the statement now stand before the probe, so they are said again. */
  probeBefore(statement: SyntaxNode) {
    const attributes = attributesOf(statement).map((one) => `${this.textOf(one)} `)
    return this.wrap(statement, (probe) => [`${probe}; ${attributes.join("")}`, ""], "probe")
  }

  probeAround(expression: SyntaxNode) {
    return this.wrap(expression, (probe) => [`{ ${probe}; `, " }"], "probe")
  }

  /** Another expression in place of `node`. It comes second, on lines of its own, so that an error names this switch. */
  swap(node: SyntaxNode, kind: BreakKind, other: string, isGuess = false): PossibleBreak {
    const around = this.wrap(node, (on) => [`(if !${on} { `, ` } else {\n${other}\n})`])
    return { ...spanOf(node), kind, replacement: other, switch: around, isGuess }
  }

  /** The same, where `other` may need the old expression to tell its type. */
  swapKeeping(node: SyntaxNode, other: string, isGuess: boolean): PossibleBreak {
    const replacement = `if true { ${other} } else { ${this.textOf(node)} }`
    return { ...this.swap(node, "value", other, isGuess), replacement }
  }

  /** Other text for a part of `node` that is no expression, or that cannot be switched alone. */
  edit(node: SyntaxNode, { start, end }: Span, kind: BreakKind, replacement: string, isGuess = false): PossibleBreak {
    const other = this.source.slice(node.startIndex, start) + replacement + this.source.slice(end, node.endIndex)
    return { ...this.swap(node, kind, other, isGuess), start, end, replacement }
  }

  /** Empties an option or an iterator. A call is appended, so that temporary values live as long as they did. */
  empty(node: SyntaxNode, kind: BreakKind, start = node.startIndex, [open, close] = ["", ""]): PossibleBreak {
    const replacement = `${open}${this.source.slice(start, node.endIndex)}${close}.filter(|_| false)`
    const around = this.wrap(node, (on) => [open, `\n${close}.filter(|_| !${on})\n`])
    return { start, end: node.endIndex, kind, replacement, switch: around, isGuess: true }
  }

  negate(node: SyntaxNode): PossibleBreak {
    const text = this.textOf(node)
    const isNegated = isA(node, "unary_expression") && text.startsWith("!")
    const replacement = isNegated ? text.slice(1) : isA(node, ...TIGHT) ? `!${text}` : `!(${text})`
    return { ...spanOf(node), kind: "condition", replacement, switch: this.wrap(node, (on) => [`(${on} != (`, "))"]) }
  }

  /** Gives a condition one answer, without asking it. */
  settle(node: SyntaxNode, kind: BreakKind, answer: boolean): PossibleBreak {
    const replacement = this.isStrict ? `(${answer} ${answer ? "||" : "&&"} (${this.textOf(node)}))` : `${answer}`
    const around = this.wrap(node, (on) => [answer ? `(${on} || (` : `(!${on} && (`, "))"])
    return { ...spanOf(node), kind, replacement, switch: around }
  }

  /** Leaves out a statement, or an expression that has no value. */
  remove(node: SyntaxNode, { keepsCode = false } = {}): PossibleBreak {
    const canGo = isA(node.parent, "block") && attributesOf(node).length === 0
    const nothing = canGo ? "" : "{}"
    const replacement = keepsCode || this.isStrict ? `if false { ${this.textOf(node)} }` : nothing
    const around = this.wrap(node, (on) => [`\nif !${on} {\n`, " }"])
    return { ...spanOf(node), kind: "removal", replacement, switch: around }
  }
}
