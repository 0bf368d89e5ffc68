/** Code that no sensible test would hold. */
import { childrenOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"
import { isLogging } from "../../shared/sites"
import { bodyOf, calleeOf, isA, isField, isPure, operatorOf } from "./syntax"

const DECLARATIONS = ["import_declaration", "type_declaration", "parameter_list", "type_arguments"]
const LOG_CALL =
  /(^|\.)(\w*[lL]og(ger)?|[kgs]log|logrus|zap)\b.*\.(Print|Trace|Debug|Info|Warn|Error|Log|Msg)\w*$|(^|\.)(logf|Logf|debugf|Debugf)$/s
const TAKES_MESSAGE = /^(panic|x?errors\.(New|Errorf)|fmt\.Errorf)$|\.(Fatal|Panic)(f|ln)?$/
const WORDS_MESSAGE = /^errors\.(Wrap|WithMessage)f?$|^(status\.Errorf?|http\.Error)$/
const UNSEEN = /^(time\.Sleep|runtime\.\w+|cancel)$|\.(R?Lock|R?Unlock|Grow|Set\w*Deadline|Helper)$|[pP]ool\.Put$/
const CLEAN_UP = /(\.Close|\.Stop|\.Release|\.Free|^os\.Remove(All)?|^C\.free|[cC]ancel\w*)$/
const DURATION = /^([\w.]+ ?\* ?)?time\.(Nanos|Micros|Millis|S)econd( ?\* ?\d+)?$/

function isLog(node: MaybeNode) {
  const [call] = isA(node, "expression_statement", "defer_statement") ? childrenOf(node) : []
  const callee = calleeOf(call)
  return !callee.startsWith("func") && (isLogging(callee) || LOG_CALL.test(callee))
}

/** A call whose effect a test cannot see, such as taking a lock or closing a file on the way out. */
export function isUnseen(node: SyntaxNode): boolean {
  const [call] = isA(node, "expression_statement", "defer_statement") ? childrenOf(node) : []
  const right = isA(node, "assignment_statement") && /^[_, ]+=/.test(node.text) && fieldOf(node, "right")
  if (right) return isPure(right) || CLEAN_UP.test(calleeOf(childrenOf(right)[0]))
  const literal = fieldOf(call, "function")
  if (isA(literal, "func_literal")) return bodyOf(fieldOf(literal, "body")).every((one) => isLog(one) || isUnseen(one))
  return UNSEEN.test(calleeOf(call)) || (isA(node, "defer_statement") && CLEAN_UP.test(calleeOf(call)))
}

/** An `if`, a loop or a case that holds nothing but logging and such calls. */
export function decidesNothing(node: MaybeNode): boolean {
  if (isA(node, "if_statement")) {
    const otherwise = fieldOf(node, "alternative")
    return decidesNothing(fieldOf(node, "consequence")) && (!otherwise || decidesNothing(otherwise))
  }
  if (isA(node, "for_statement"))
    return bodyOf(fieldOf(node, "body")).length > 0 && decidesNothing(fieldOf(node, "body"))
  return isA(node, "block") && bodyOf(node).every((one) => isLog(one) || isUnseen(one) || decidesNothing(one))
}

function isLeftOutArgument(node: SyntaxNode, list: SyntaxNode) {
  const callee = calleeOf(list.parent)
  const [first, second] = childrenOf(list)
  if (callee === "make") return !(isA(first, "slice_type") && second?.id === node.id && node.text !== "0")
  return TAKES_MESSAGE.test(callee) || UNSEEN.test(callee) || (WORDS_MESSAGE.test(callee) && /^["`]/.test(node.text))
}

export const isDuration = (node: MaybeNode) => DURATION.test(node?.text ?? "")

export function isLeftOut(node: SyntaxNode) {
  const { type, parent } = node
  if (DECLARATIONS.includes(type) || type.endsWith("_type") || isLog(node)) return true
  if (type === "argument_list") return childrenOf(node).length === 0
  // The names of an enumeration, and `var _ Interface = value`, belong to types.
  if (type === "const_spec") return !fieldOf(node, "value") || /\biota\b/.test(node.text)
  if (type === "var_spec") return node.text.startsWith("_ ") && fieldOf(node, "type") !== null
  if (type === "keyed_element") return isDuration(fieldOf(node, "value"))
  if (operatorOf(node) === "*" && isDuration(node)) return true
  if (parent?.type === "keyed_element") return isField(node, "key")
  return parent?.type === "argument_list" && isLeftOutArgument(node, parent)
}
