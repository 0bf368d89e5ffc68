/** What can stand in for a value. */
import { sortBy } from "es-toolkit"
import { childrenOf, descendantsOf, fieldOf, type SyntaxNode } from "../../../base/syntax/tree"
import { isEmptyValue } from "./left-out"
import { calleeOf, isA } from "./nodes"
import type { Switches } from "./switches"
import { DEFAULT, functionAround, isResult, mayTellAType, zeroOf } from "./types"

/** Iterators, guards and the like have no default. */
const NO_DEFAULT =
  /\.(chars|char_indices|bytes|lines|r?split\w*(?<!_once|_at)|iter(_mut)?|into_iter|peekable|enumerate|zip|rev|lock|as_mut|borrow(_mut)?)$/
const VARIABLE = /(?<![\w:.])[a-z_]\w*\b(?!\s*[:(!])/
export const VARIANT = /^(\w+::)*[A-Z]\w*::[A-Z][a-z]\w*$/
const NEIGHBOURS = 2

interface StandIn {
  text: string
  isGuess: boolean
}

const sure = (text: string): StandIn[] => [{ text, isGuess: false }]
const guess = (text: string | undefined): StandIn[] => (text ? [{ text, isGuess: true }] : [])

/** Another error of the same function that needs no variable, for a result whose value has no default. */
function otherError(node: SyntaxNode, switches: Switches) {
  const owner = functionAround(node)
  const errors = (owner ? descendantsOf(owner, ["call_expression"]) : []).filter((call) => calleeOf(call) === "Err")
  const withoutText = (one: SyntaxNode) => one.text.replace(/"([^"\\]|\\.)*"/g, "")
  const other = errors.find(
    (one) => withoutText(one) !== withoutText(node) && !VARIABLE.test(withoutText(one)) && !one.text.includes("{"),
  )
  return other && switches.textOf(other)
}

/** Another variant of the same enum that the file names without fields. */
export function otherVariant(variant: string, { source }: Switches) {
  const owner = variant.replace(/\w+$/, "")
  const named = source.matchAll(new RegExp(`(?<![\\w:])${owner}[A-Z][a-z]\\w*(?=\\s*([,;|}]|=>|\\)[;,\\n]))`, "g"))
  return [...named].find(([text]) => text !== variant)?.[0]
}

/** The variables among the nearest other fields or arguments of `list`. */
function neighboursOf(node: SyntaxNode, list: SyntaxNode) {
  const values = childrenOf(list).map((one) => (isA(one, "field_initializer") && fieldOf(one, "value")) || one)
  const variables = values.filter((one) => /^[a-z_]\w*$/.test(one.text) && one.text !== node.text && !mayTellAType(one))
  return sortBy(variables, [({ startIndex }) => Math.abs(startIndex - node.startIndex)]).slice(0, NEIGHBOURS)
}

/** For a value whose type is not known. One without a default may be made from text, or stand beside its like. */
export function guessesFor(node: SyntaxNode): StandIn[] {
  const list = isA(node.parent, "field_initializer", "shorthand_field_initializer") ? node.parent?.parent : node.parent
  // Anywhere else it may be what the conversion from text gives, which would then call itself.
  if (!list || !isA(list, "field_initializer_list", "arguments")) return guess(DEFAULT)
  return [DEFAULT, '"".into()', ...neighboursOf(node, list).map(({ text }) => `${text}.clone()`)].flatMap(guess)
}

/** `type` is the one that is written for its place. */
export function standInsFor(node: SyntaxNode, type: string | null, switches: Switches): StandIn[] {
  const callee = calleeOf(node)
  const zero = zeroOf(type)
  if (node.text === "None") {
    if (type === null || isA(node.parent, "let_declaration")) return []
    const held = zeroOf(type.replace(/^Option</, "Result<"))?.replace(/^Ok/, "Some")
    return held ? sure(held) : guess(`Some(${DEFAULT})`)
  }
  if (isEmptyValue(node) || node.text === zero) return []
  if (callee === "Ok") return zero ? [] : guess(otherError(node, switches))
  if (zero) return sure(zero)
  if (/(\.|::)cmp$/.test(callee)) return guess(`${switches.textOf(node)}.reverse()`)
  if (callee === "Some") return sure("None")
  if (/^(format|vec)!$/.test(callee)) return sure(DEFAULT)
  if (/^write(ln)?!$/.test(callee)) return guess("Ok(())")
  if (callee === "Err" || isResult(type)) return [...guess(`Ok(${DEFAULT})`), ...guess(otherError(node, switches))]
  const hasNone =
    isA(node, "reference_expression", "struct_expression", "range_expression", "self") || NO_DEFAULT.test(callee)
  // There, the default would call itself.
  const isInDefault = type !== null && fieldOf(functionAround(node), "name")?.text === "default"
  if (hasNone || isInDefault || /^(impl|&mut|!)/.test(type ?? "")) return []
  const isAnswer = isA(node.parent, "block", "closure_expression", "match_arm", "return_expression")
  const mayBeResult = type === null && isAnswer && isA(node, "call_expression", "await_expression")
  const variant = VARIANT.test(callee) ? otherVariant(callee, switches) : undefined
  return [...guessesFor(node), ...guess(variant), ...guess(mayBeResult ? `Ok(${DEFAULT})` : undefined)]
}
