/** Makes a break with the switch that does the same. */
import { fieldOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { BreakKind, PossibleBreak, Span } from "../../grading"
import { isExportList } from "./left-out"
import { codeOf, spanOf, wrapping } from "./nodes"

/** How one file writes what is added to it. */
export interface Dialect {
  on: (id: number) => string
  /** Gives an expression a type that adds nothing to a union, so that a switch has the type of the original. */
  untyped: (code: string) => string
  /** `undefined`, with a type that fits anywhere. */
  nothing: string
}

/** Puts `replacement` in place of an expression, or of the `part` of it. */
export function swap(
  { on, untyped }: Dialect,
  node: SyntaxNode,
  kind: BreakKind,
  replacement: string,
  part: Span = spanOf(node),
): PossibleBreak {
  const { startIndex, parent } = node
  const text = codeOf(node)
  // Node finds the names that a CommonJS file exports only where each value begins with a word.
  const [open, close] = parent?.type === "pair" && isExportList(parent.parent) ? ["", ""] : ["(", ")"]
  const broken = () => text.slice(0, part.start - startIndex) + replacement + text.slice(part.end - startIndex)
  return {
    ...part,
    kind,
    replacement,
    switch: wrapping(node, (id) => [`${open}${on(id)} ? ${untyped(`(${broken()})`)} : `, close]),
  }
}

/** A break whose switch is the text `around` its node, given the call that says whether it is on. */
export function guarded(
  { on }: Dialect,
  node: SyntaxNode,
  change: Pick<PossibleBreak, "kind" | "replacement"> & Partial<Span>,
  around: (isOn: string) => [string, string],
): PossibleBreak {
  return { ...spanOf(node), ...change, switch: { ...wrapping(node, (id) => around(on(id))), isOuter: true } }
}

/** The variable that holds what the latest `switch` compares. */
export const subjectOf = ({ on }: Dialect) => on(0).replace("(0)", "_subject")

/** A label that never matches. Its switch is asked only on a match, or a case that no test takes would seem to run. */
export function unmatchedCase(dialect: Dialect, label: SyntaxNode): PossibleBreak[] {
  const subject = fieldOf(label.parent?.parent?.parent, "value")
  if (!subject) return []
  const [name, { text }] = [subjectOf(dialect), label]
  const replacement = dialect.untyped("NaN")
  const around = (id: number): [string, string] => [
    `${name} = `,
    ` ${name} === ${text} && ${dialect.on(id)} ? ${replacement} : `,
  ]
  const wrap = { start: subject.startIndex + 1, end: label.startIndex, around }
  return [{ ...spanOf(label), kind: "literal", replacement, switch: wrap }]
}
