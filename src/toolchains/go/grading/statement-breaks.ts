/** The ways to break a statement as a whole. */
import { sortBy } from "es-toolkit"
import { childrenOf, fieldOf, lineOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak } from "../../grading"
import { replacing, spanOf, wrapping } from "../../shared/sites"
import { declarationBreaks } from "./declaration-breaks"
import { changing, negation } from "./expression-breaks"
import { on } from "./runtime"
import { type Change, instead, type Source, withSwitches } from "./switches"
import { bodyOf, calleeOf, closest, endsFunction, isA, isField, isPure, isZero, resultsAround, zeroOf } from "./syntax"

const REMOVABLE = /^(expression|assignment|inc|dec|send|go|defer|break|continue|goto)_statement$/

const leavingOut = (node: SyntaxNode, { canDrop }: Source) => (canDrop(spanOf(node)) ? "" : `if false { ${node.text} }`)

function removal(node: SyntaxNode, source: Source): PossibleBreak {
  const skipping = wrapping(node, (id) => [`if !${on(id)} { `, " }"])
  return { ...changing(node, "removal", leavingOut(node, source)), switch: skipping }
}

const replacedBy = (node: SyntaxNode, replacement: string): PossibleBreak => ({
  ...changing(node, "value", replacement),
  switch: instead(node, () => replacement),
})

/** The function may have to end in a `return`. */
function returningEarly(node: SyntaxNode, source: Source) {
  const ending = `return ${resultsAround(node).map(zeroOf).join(", ")}`.trim()
  return replacedBy(node, [leavingOut(node, source), ending].filter(Boolean).join("; "))
}

function resultBreaks(node: SyntaxNode, value: SyntaxNode, type: string, source: Source): PossibleBreak[] {
  if (type === "bool") return [negation(value)]
  if (isZero(value.text)) return []
  const zero = zeroOf(type)
  if (isPure(value) && source.canDrop(spanOf(value))) {
    const breaks = withSwitches(value, [changing(value, "value", zero)], source)
    if (breaks.length > 0) return breaks
  }
  if (lineOf(value) > lineOf(node)) return []
  // A call that gives only an error is there for its effect, and one that cannot fail would hide nothing.
  const isOnlyError = type === "error" && resultsAround(node).length === 1
  if (isOnlyError || isPure(value)) {
    const changed = replacing(node, value, zero)
    return [replacedBy(node, source.canDrop(spanOf(value)) ? changed : `if false { ${node.text} }; ${changed}`)]
  }
  return [replacedBy(node, `_ = ${value.text}; ${replacing(node, value, zero)}`)]
}

function returnBreaks(node: SyntaxNode, source: Source): PossibleBreak[] {
  const [values, types] = [childrenOf(childrenOf(node)[0]), resultsAround(node)]
  if (values.length === 1 && types.length > 1) return [returningEarly(node, source)]
  const results = values.map((value, at) => ({ value, type: types[at] ?? "" }))
  // An early return is there for its error, and the last one for its value.
  const isLast = endsFunction(node)
  const ordered = sortBy(results, [({ type }) => Number((type === "error") === isLast)])
  const breaks = ordered.flatMap(({ value, type }) => resultBreaks(node, value, type, source))
  return breaks.length > 0 || isLast ? breaks : [removal(node, source)]
}

/** Leaves the body of a loop or a case at once. */
function leaving(token: SyntaxNode): PossibleBreak {
  const skipping = wrapping(token, (id) => ["", ` if ${on(id)} { break };`])
  return { ...changing(token, "removal", `${token.text} break;`), switch: skipping }
}

function caseBreaks(node: SyntaxNode, source: Source): PossibleBreak[] {
  const { parent } = node
  const isOfConditions = isA(node, "expression_case") && !fieldOf(parent, "value")
  if (!parent || isOfConditions) return []
  const labels = isA(node, "expression_case") ? childrenOf(fieldOf(node, "value")) : []
  const fewer = labels.flatMap((label, at): Change[] => {
    const [previous, next] = [labels[at - 1], labels[at + 1]]
    const span = {
      start: next || !previous ? label.startIndex : previous.endIndex,
      end: next?.startIndex ?? label.endIndex,
    }
    return (previous ?? next) && source.canDrop(span) ? [{ ...span, kind: "operand", replacement: "" }] : []
  })
  const colon = node.children.find((child) => child?.type === ":")
  const mustNotEnd = endsFunction(parent) && resultsAround(node).length > 0
  const whole =
    colon && !mustNotEnd && bodyOf(node).length > 0
      ? [leaving(colon)]
      : withSwitches(
          node,
          source.canDrop(spanOf(node)) ? [{ ...changing(node, "removal", ""), isGuess: true }] : [],
          source,
        )
  if (whole.length === 0 && colon && mustNotEnd) {
    const ending = `return ${resultsAround(node).map(zeroOf).join(", ")}`
    const returning = wrapping(colon, (id) => ["", ` if ${on(id)} {\n${ending}\n};`])
    whole.push({ ...changing(colon, "value", `: ${ending};`), switch: returning })
  }
  return [...whole, ...withSwitches(node, fewer, source)]
}

/** A heading of several lines needs a break that begins on its first. */
function headingBreaks(node: SyntaxNode, { text }: Source): PossibleBreak[] {
  const brace = isA(childrenOf(node)[0], "range_clause") && fieldOf(node, "body")?.firstChild
  const part = brace || fieldOf(node, "condition")
  if (!part) return []
  const inner = brace ? leaving(brace) : negation(part)
  if (lineOf(part) === lineOf(node)) return brace ? [inner] : []
  return [
    { ...inner, start: node.startIndex, replacement: text.slice(node.startIndex, inner.start) + inner.replacement },
  ]
}

/** Such as `else { minor = 0 }`. The variable is likely to be zero already, so only another value shows anything. */
function spellsOutDefault(node: SyntaxNode) {
  const target = /^([\w.]+) = (0|""|false)$/.exec(node.text)?.[1]
  const block = closest(node, ["block"])
  if (!target || !block || !isField(block, "alternative")) return false
  const targetsOf = (statement: SyntaxNode) => childrenOf(fieldOf(statement, "left")).map(({ text }) => text)
  return bodyOf(fieldOf(block.parent, "consequence")).flatMap(targetsOf).includes(target)
}

export function statementBreaks(node: SyntaxNode, source: Source): PossibleBreak[] {
  if (isA(node, "return_statement")) return returnBreaks(node, source)
  if (isA(node, "short_var_declaration", "var_spec")) return declarationBreaks(node, source)
  if (isA(node, "expression_case", "type_case", "communication_case")) return caseBreaks(node, source)
  if (isA(node, "for_statement", "if_statement")) return headingBreaks(node, source)
  if (!REMOVABLE.test(node.type) || spellsOutDefault(node)) return []
  const ends = isA(node, "goto_statement") || calleeOf(childrenOf(node)[0]) === "panic"
  return [ends && endsFunction(node) ? returningEarly(node, source) : removal(node, source)]
}
