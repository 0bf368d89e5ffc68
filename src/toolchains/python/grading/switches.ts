/** Writes a change to Python as a break with its switch. */
import { childrenOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { BreakKind, PossibleBreak, Span } from "../../grading"
import { spanOf, wrapping } from "../../shared/sites"
import { lineBefore } from "./nodes"
import { on } from "./runtime"

const WORD = /[\p{L}\p{N}_]/u
/** They bind less tightly than `not`. */
const LOOSE = ["boolean_operator", "conditional_expression", "named_expression", "lambda"]

/** Keeps `return(x)` from becoming `returnNone`, and `"a"if` from becoming `Noneif`. */
function spaced(replacement: string, { start, end }: Span, text: string) {
  const gap = (left = "", right = "") => (WORD.test(left) && /["']|[\p{L}\p{N}_]/u.test(right) ? " " : "")
  return gap(text[start - 1], replacement[0]) + replacement + gap(replacement.at(-1), text[end])
}

/** Puts `replacement` in place of an expression, or of a `part` that cannot be switched alone. */
export function changing(node: SyntaxNode, kind: BreakKind, replacement: string, text: string, part = spanOf(node)) {
  const written = spaced(replacement, part, text)
  const changed = text.slice(node.startIndex, part.start) + written + text.slice(part.end, node.endIndex)
  // Python 3.8 allows few levels of brackets, so none is added without need.
  const [open, close] = ["expression_list", "named_expression"].includes(node.type) ? ["(", ")"] : ["", ""]
  const around = wrapping(node, (id) => [`((${changed}) if ${on(id)} else ${open}`, `${close})`])
  return { ...part, kind, replacement: written, switch: around } satisfies PossibleBreak
}

/** Only where nothing but the truth of `node` counts. */
export function negating(node: SyntaxNode, text: string): PossibleBreak {
  const negated = node.type === "not_operator" ? childrenOf(node)[0]?.text : undefined
  const opposite = negated ?? (LOOSE.includes(node.type) ? `not (${node.text})` : `not ${node.text}`)
  const around = wrapping(node, (id) => [`(${on(id)} == (not (`, ")))"])
  return { ...spanOf(node), kind: "condition", replacement: spaced(opposite, spanOf(node), text), switch: around }
}

export const insertion = (at: number, code: (id: number) => string): PossibleBreak["switch"] => ({
  start: at,
  end: at,
  around: (id) => [code(id), ""],
})

/** An `if` can go only before a simple statement that shares its line with no other. */
export function removing(statement: SyntaxNode, text: string): PossibleBreak[] {
  if (statement.previousSibling?.type === ";" || statement.nextSibling?.type === ";") return []
  const heading = lineBefore(statement, text).trim() ? statement.parent?.parent : null
  const ownLine = heading ? `\n${lineBefore(heading, text)} ` : ""
  const around = insertion(statement.startIndex, (id) => `${ownLine}if not ${on(id)}: `)
  return [{ ...spanOf(statement), kind: "removal", replacement: "pass", switch: around }]
}
