/** The ways to break an expression. */
import { compact } from "es-toolkit"
import { childrenOf, endLineOf, fieldOf, lineOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak } from "../../grading"
import { binaryChanges, replacing, type TextChange } from "../../shared/sites"
import { isText } from "./left-out"
import { literalBreaks, LITERALS } from "./literal-breaks"
import { isField, shapesScope } from "./nodes"
import { changing, negating } from "./switches"

const HOLDS_VALUES = new Set([
  ...["argument_list", "list", "tuple", "set", "expression_list", "pair", "slice", "parenthesized_expression"],
  ...["return_statement", "yield", "list_splat", "dictionary_splat", "conditional_expression"],
  ...["binary_operator", "boolean_operator", "comparison_operator"],
])
const VALUE_FIELDS: Record<string, string | undefined> = {
  assignment: "right",
  augmented_assignment: "right",
  for_statement: "right",
  for_in_clause: "right",
  keyword_argument: "value",
  named_expression: "value",
  subscript: "subscript",
  match_statement: "subject",
  lambda: "body",
  list_comprehension: "body",
  set_comprehension: "body",
  generator_expression: "body",
}
const NO_EXPRESSIONS = /^(keyword_argument|slice|assignment|as_pattern|ellipsis|\w+_splat)$/
const EMPTY: Record<string, string | undefined> = {
  list: "[]",
  list_comprehension: "[]",
  dictionary: "{}",
  dictionary_comprehension: "{}",
  tuple: "()",
  // Its brackets may be those of a call too.
  generator_expression: "([])",
}
const OPPOSITE_WORDS: Record<string, string | undefined> = {
  in: "not in",
  "not in": "in",
  is: "is not",
  "is not": "is",
}

/** The grammar gives `*`, `as` and `await` other operands than Python does, so such a node is no unit. */
export const isMisread = (node: SyntaxNode) =>
  (node.text.startsWith("*") && node.type !== "expression_list") ||
  (node.type === "conditional_expression" && childrenOf(node).at(-1)?.type === "as_pattern") ||
  (node.type === "binary_operator" && node.parent?.type === "await")

/** Whether only the truth of `node` counts. */
function isCondition(node: SyntaxNode): boolean {
  const { parent } = node
  if (!parent) return false
  if (parent.type === "if_clause" || parent.type === "not_operator" || isField(node, "condition")) return true
  if (parent.type === "conditional_expression") return childrenOf(parent)[1]?.id === node.id
  return ["boolean_operator", "parenthesized_expression"].includes(parent.type) && isCondition(parent)
}

function isValue(node: SyntaxNode, parent: SyntaxNode) {
  if (
    NO_EXPRESSIONS.test(node.type) ||
    (parent.type === "expression_list" && parent.parent?.type === "delete_statement")
  )
    return false
  const field = VALUE_FIELDS[parent.type]
  return field ? isField(node, field) : HOLDS_VALUES.has(parent.type)
}

function nothingFor(node: SyntaxNode, parent: SyntaxNode) {
  if (parent.type === "dictionary_splat") return "{}"
  const isIterated =
    /^(for_|list_splat)/.test(parent.type) || (parent.type === "yield" && parent.child(1)?.type === "from")
  const empty = childrenOf(node).length > 0 ? EMPTY[node.type] : undefined
  return empty ?? (isIterated ? "()" : "None")
}

function operatorChanges(node: SyntaxNode): TextChange[] {
  const [left, operator, right, ...more] = compact(node.children).filter((child) => !child.isExtra)
  // A break belongs to the line on which it begins.
  if (!left || !operator || !right || more.length > 0 || lineOf(operator) !== lineOf(node)) return []
  const word = OPPOSITE_WORDS[operator.type]
  if (word) return [{ kind: "operator", replacement: replacing(node, operator, word) }]
  // Another operator on text would only crash, which shows nothing about the tests' assertions.
  if (node.type === "binary_operator" && isText(node)) return []
  return binaryChanges(node)
}

/** A step of a chain that begins on a later line, such as `.strip()`, is left out. */
function chainBreaks(node: SyntaxNode, text: string) {
  const attribute = node.type === "call" ? fieldOf(node, "function") : node
  if (attribute?.type !== "attribute" || (node.type === "attribute" && isField(node, "function"))) return []
  const dot = attribute.children.find((child) => child?.type === ".")
  const isAssignedTo = isField(node, "left") && !node.parent?.type.endsWith("_operator")
  if (!dot || lineOf(dot) === lineOf(node) || isAssignedTo) return []
  return [changing(node, "removal", "", text, { start: dot.startIndex, end: node.endIndex })]
}

function conditionBreaks(node: SyntaxNode, parent: SyntaxNode, text: string) {
  // Negated, a loop that was to be skipped might never end.
  if (parent.type === "while_statement")
    return shapesScope(node) ? [negating(node, text)] : [changing(node, "condition", "False", text)]
  const isPart = ["boolean_operator", "not_operator"].includes(parent.type)
  const isWholeOnEarlierLine = node.type === "boolean_operator" && parent.type === "parenthesized_expression"
  if (isWholeOnEarlierLine || node.type === "yield") return []
  return isPart && lineOf(parent) === lineOf(node) && endLineOf(parent) === lineOf(node) ? [] : [negating(node, text)]
}

export function expressionBreaks(node: SyntaxNode, text: string): PossibleBreak[] {
  const { parent } = node
  if (!parent || isMisread(node)) return []
  const decides = isCondition(node)
  const breaks = decides ? conditionBreaks(node, parent, text) : []
  if (shapesScope(node)) return breaks
  if (LITERALS.includes(node.type)) return [...breaks, ...literalBreaks(node, text)]
  const changes = node.type.endsWith("_operator") ? operatorChanges(node) : []
  if (node.type === "not_operator" && !decides) changes.push({ kind: "operator", replacement: `not ${node.text}` })
  if (!decides && isValue(node, parent)) changes.push({ kind: "value", replacement: nothingFor(node, parent) })
  breaks.push(...changes.map(({ kind, replacement }) => changing(node, kind, replacement, text)))
  return [...breaks, ...chainBreaks(node, text)]
}
