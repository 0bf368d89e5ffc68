/** What Go's syntax alone tells of a node. */
import { childrenOf, descendantsOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"

export const STRINGS = ["interpreted_string_literal", "raw_string_literal"]
export const CASES = ["expression_case", "type_case", "communication_case", "default_case"]
export const SWITCHES = ["expression_switch_statement", "type_switch_statement", "select_statement"]
export const FUNCTIONS = ["function_declaration", "method_declaration", "func_literal"]

const NUMBER = /^(u?int(8|16|32|64|ptr)?|float(32|64)|byte|rune|time\.Duration)$/
const NILLABLE = /^(\*|\[\]|map\[|chan\b|<-|func\b|interface\b|(error|any)$)/
const PURE_CALL = new RegExp(
  "^(len|cap|min|max|make|new|string|bool|byte|rune|u?int\\d*|float\\d+|errors\\.(New|Is)|fmt\\.(Sprint\\w*|Errorf)" +
    "|(strings|strconv|unicode|math|bits|path)\\.[A-Z]\\w*|filepath\\.(Join|Base|Dir|Ext|Clean))$",
)

export const isA = (node: MaybeNode, ...types: string[]) => types.includes(node?.type ?? "")
export const isField = (node: SyntaxNode, field: string) => fieldOf(node.parent, field)?.id === node.id
export const calleeOf = (node: MaybeNode) => (isA(node, "call_expression") && fieldOf(node, "function")?.text) || ""
export const operatorOf = (node: MaybeNode) => fieldOf(node, "operator")?.text ?? ""
export const isLogical = (node: MaybeNode) => ["&&", "||"].includes(operatorOf(node))
export const isComparison = (node: MaybeNode) => /^([=!]=|[<>]=?)$/.test(operatorOf(node))
export const isBoolean = (node: MaybeNode) => isLogical(node) || isComparison(node) || operatorOf(node) === "!"
export const isZero = (text: string) => /^(nil|false|0|0\.0|""|``|[\w.]+\{\})$/.test(text)
export const bodyOf = (node: MaybeNode) => childrenOf(childrenOf(node).find((child) => isA(child, "statement_list")))

export function closest(node: MaybeNode, types: string[]) {
  let found = node
  while (found && !types.includes(found.type)) found = found.parent
  return found
}

export function zeroOf(type: string) {
  if (NILLABLE.test(type)) return "nil"
  if (NUMBER.test(type)) return "0"
  if (type === "string") return '""'
  return type === "bool" ? "false" : `*new(${type})`
}

/** The types of the results of the function that `node` lies in. */
export function resultsAround(node: MaybeNode): string[] {
  const result = fieldOf(closest(node, FUNCTIONS), "result")
  if (!isA(result, "parameter_list")) return result ? [result.text] : []
  return childrenOf(result).flatMap((declared) => {
    const count = Math.max(1, declared.childrenForFieldName("name").length)
    return Array<string>(count).fill(fieldOf(declared, "type")?.text ?? "")
  })
}

/** The calls and receives that happen when `node` is worked out, and that may have an effect. */
export const effectsIn = (node: SyntaxNode) =>
  descendantsOf(node, ["call_expression", "unary_expression"]).filter((part) => {
    const hasEffect = isA(part, "call_expression") ? !PURE_CALL.test(calleeOf(part)) : operatorOf(part) === "<-"
    return hasEffect && (closest(part, ["func_literal"])?.startIndex ?? -1) < node.startIndex
  })

export const isPure = (node: SyntaxNode) => effectsIn(node).length === 0

/** The function, loop or other node whose body ends once `node` does. Null where a statement follows. */
export function endedBy(node: SyntaxNode, through = ["if_statement", ...CASES, ...SWITCHES]): SyntaxNode | null {
  const { parent } = node
  if (!parent || (isA(parent, "statement_list") && childrenOf(parent).at(-1)?.id !== node.id)) return null
  return isA(parent, "statement_list", "block", "labeled_statement", ...through) ? endedBy(parent, through) : parent
}

export const endsFunction = (node: SyntaxNode) => isA(endedBy(node), ...FUNCTIONS)

/** Whether `break` or `continue` names the statement's label, which must then stay right before it. */
export function needsItsLabel({ parent }: SyntaxNode) {
  if (!parent || !isA(parent, "labeled_statement")) return false
  const jumps = descendantsOf(parent, ["break_statement", "continue_statement"])
  return jumps.some((jump) => childrenOf(jump)[0]?.text === fieldOf(parent, "label")?.text)
}

/** The type of a `literal_value`, which may be written only on a literal around it. */
export function typeOfLiteral(body: SyntaxNode): MaybeNode {
  const { parent } = body
  if (isA(parent, "composite_literal")) return fieldOf(parent, "type")
  const outer = closest(parent, ["literal_value"])
  const type = outer && typeOfLiteral(outer)
  const inner = fieldOf(type, "element") ?? fieldOf(type, "value")
  return isA(inner, "pointer_type") ? childrenOf(inner)[0] : inner
}
