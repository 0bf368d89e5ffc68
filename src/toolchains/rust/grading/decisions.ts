/** Breaks conditions, operators, patterns and calls that hand on what they are called on. */
import { childrenOf, endLineOf, fieldOf, lineOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak } from "../../grading"
import { spanOf } from "../../shared/sites"
import { isPlumbing, onlyLogs } from "./left-out"
import { argumentsOf, isA, isField, methodOf } from "./nodes"
import type { Switches } from "./switches"
import { operatorOf } from "./types"

const pairs = (list: string) => new Map(list.split(", ").map((pair) => pair.split(" ") as [string, string]))

/** Each keeps its precedence. */
const OPPOSITES = pairs("+ -, - +, * /, / *, % /, << >>, >> <<, == !=, != ==, < >=, <= >, > <=, >= <")
const BOUNDARIES = pairs("< <=, <= <, > >=, >= >")
const OPPOSITE_METHODS = pairs(
  "min max, max min, first last, last first, find rfind, rfind find, any all, all any, floor ceil, ceil floor, " +
    "split_once rsplit_once, rsplit_once split_once, strip_prefix strip_suffix, strip_suffix strip_prefix, " +
    "to_lowercase to_uppercase, to_uppercase to_lowercase, to_ascii_lowercase to_ascii_uppercase, " +
    "to_ascii_uppercase to_ascii_lowercase, checked_add checked_sub, checked_sub checked_add, checked_mul checked_div",
)
/** They give the type that they are called on. */
const KEEPS_TYPE = /^(trim\w*|abs|round|sqrt|clamp|pow[if]?|(saturating|wrapping)_\w+|or|or_else|then_with|reverse)$/

const GIVES_OPTION =
  /^(get(_mut)?|first|last|next|nth|peek|pop(_front|_back)?|r?find(_map)?|r?position|and_then|then(_some)?|ok|checked_\w+|strip_\w+|r?split_once|(max|min)_by(_key)?|to_digit)$/
/** They work on any iterator, so what they are called on can be filtered first. */
const TAKES_ITEMS =
  /^(map|filter(_map)?|flat_map|flatten|collect|sum|product|count|any|all|fold|for_each|find(_map)?|cloned|copied|chain|(take|skip)(_while)?)$/

/** For a step of a chain that has a line of its own, and for a call that gives an option. */
function emptyingBreaks(node: SyntaxNode, switches: Switches): PossibleBreak[] {
  const method = methodOf(node)
  const dot = method?.name.previousSibling
  if (!method || !dot || isA(node.parent, "expression_statement", "let_condition")) return []
  const next = methodOf(node.parent?.parent)
  const isStep =
    next?.receiver.id === node.id && TAKES_ITEMS.test(next.name.text) && lineOf(dot) > endLineOf(method.receiver)
  return (isStep && !isPlumbing(`.${method.name.text}()`)) || GIVES_OPTION.test(method.name.text)
    ? [switches.empty(node, "operand", dot.startIndex)]
    : []
}

function operatorBreaks(node: SyntaxNode, switches: Switches): PossibleBreak[] {
  const [left, operator, right] = ["left", "operator", "right"].map((field) => fieldOf(node, field))
  if (!left || !operator || !right) return []
  const sign = operator.text
  if (sign === "&&" || sign === "||")
    return [left, right].flatMap((side) =>
      operatorOf(side) === sign ? [] : switches.settle(side, "operand", sign === "&&"),
    )
  if ("|&^".includes(sign))
    return [switches.edit(node, { start: operator.startIndex, end: node.endIndex }, "operand", "", true)]
  // After a cast, `<` would open the arguments of its type.
  const endsInType = /\bas\s+[\w:]+$/.test(left.text)
  const joinsText = sign === "+" && /^[&"]/.test(right.text)
  const isSame = /^[*/]$/.test(sign) && /^[01](\.0)?$/.test(right.text)
  const others = [
    ["operator", OPPOSITES.get(sign)],
    ["boundary", BOUNDARIES.get(sign)],
  ] as const
  return others.flatMap(([kind, other]) => {
    if (!other || joinsText || isSame || (endsInType && /^<<?$/.test(other))) return []
    return switches.edit(node, spanOf(operator), kind, other)
  })
}

function methodBreaks(node: SyntaxNode, switches: Switches): PossibleBreak[] {
  const name = methodOf(node)?.name
  const dot = name?.previousSibling
  if (!name || !dot) return []
  // A switch ends the life of the temporary values in it, and the result may borrow from one.
  const mayBorrow = /^(trim|first|last|r?split|strip)/.test(name.text) && /\(/.test(methodOf(node)?.receiver.text ?? "")
  if (mayBorrow && !isA(node.parent, "block", "let_declaration")) return []
  const other =
    name.text === "find" && argumentsOf(node)[0]?.text.startsWith("|") ? null : OPPOSITE_METHODS.get(name.text)
  if (other) return [switches.edit(node, spanOf(name), "operator", other, true)]
  return KEEPS_TYPE.test(name.text)
    ? [switches.edit(node, { start: dot.startIndex, end: node.endIndex }, "removal", "", true)]
    : []
}

/** Makes `Some(…)` match nothing. */
function optionBreaks(binding: SyntaxNode, switches: Switches): PossibleBreak[] {
  const [pattern, value] = [fieldOf(binding, "pattern")?.text ?? "", fieldOf(binding, "value")]
  if (!value || !pattern.startsWith("Some(") || /\bref\b/.test(pattern)) return []
  const isBorrowed = isA(value, "reference_expression")
  if (!isBorrowed && !isA(value, "call_expression", "try_expression", "await_expression", "field_expression")) return []
  const asOption = value.text.startsWith("&mut") ? ").as_mut()" : ").as_ref()"
  return [switches.empty(value, "condition", value.startIndex, isBorrowed ? ["(", asOption] : undefined)]
}

/** Sends what an arm matches to the last one, where that takes anything. */
function armBreaks(arm: SyntaxNode, switches: Switches): PossibleBreak[] {
  const last = childrenOf(arm.parent).at(-1)
  const pattern = fieldOf(arm, "pattern")
  if (!pattern || fieldOf(pattern, "condition") || last?.id === arm.id) return []
  const takesAnything =
    /^[_a-z]\w*$/.test(fieldOf(last, "pattern")?.text ?? "") && !/^(true|false)\b/.test(last?.text ?? "")
  const [own, other] = [fieldOf(arm, "value"), fieldOf(last, "value")]
  if (!takesAnything || own?.text === other?.text || onlyLogs(own)) return []
  const around = switches.wrap(pattern, (on) => ["", ` if !${on}`])
  return [{ ...spanOf(pattern), kind: "operand", replacement: `${switches.textOf(pattern)} if false`, switch: around }]
}

function conditionBreaks(node: SyntaxNode, switches: Switches): PossibleBreak[] {
  const isCondition = isField(node, "condition") || isA(node.parent, "let_chain")
  if (!isCondition || isA(node, "let_condition", "let_chain")) return []
  // Negated, a loop's condition would often hold for ever.
  return [isA(node.parent, "while_expression") ? switches.settle(node, "condition", false) : switches.negate(node)]
}

function ownBreaks(node: SyntaxNode, switches: Switches) {
  if (isA(node, "binary_expression")) return operatorBreaks(node, switches)
  if (isA(node, "call_expression")) return [...methodBreaks(node, switches), ...emptyingBreaks(node, switches)]
  if (isA(node, "let_condition", "let_declaration")) return optionBreaks(node, switches)
  return isA(node, "match_arm") ? armBreaks(node, switches) : []
}

export const decisionBreaks = (node: SyntaxNode, switches: Switches) => [
  ...conditionBreaks(node, switches),
  ...ownBreaks(node, switches),
]
