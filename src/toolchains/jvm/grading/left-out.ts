/** Code that gets no grade, since no sensible test would notice it being broken. */
import { childrenOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"
import { isLogging } from "../../shared/sites"
import { closest, FIELDS, isAt, NUMBER, textAt, typeOf } from "./types"

const NO_CODE =
  /^(\w+_type|(scoped_)?type_identifier|type_(arguments|parameters)|modifiers|(marker_)?annotation|dimensions|switch_label|catch_formal_parameter|(formal|inferred)_parameters|assert_statement|(package|import|module|annotation_type)_declaration)$/
const UNSEEN_CALL =
  /^System\.(err\.print\w*|gc)$|^(Thread|TimeUnit\.\w+)\.(sleep|yield|onSpinWait)$|\.(printStackTrace|ensureCapacity|trimToSize|close(Quietly)?|(un)?lock|shutdown(Now)?|set\w*Timeout)$|^Thread\.currentThread\(\)\.interrupt$/
const ASKS_LOG_LEVEL = /^\(\w+\.(is(Trace|Debug|Info|Warn|Error)Enabled\(\)|isLoggable\([\w.]+\))\)$/
const UNSEEN_NAME = /^serialVersionUID$|capacity|buffer_?size|timeout/i
const SIZED =
  /^(Array(List|Deque)|(Linked|Concurrent|Identity)?Hash(Map|Set)|StringBu(ilder|ffer)|ByteArrayOutputStream)\b/
const THROWABLE = /(Exception|Error)$/
const CHECKS_WITH_MESSAGE = /^(requireNonNull|check(NotNull|Argument|State)|notNull|isTrue)$/

function isUnseenCall(call: MaybeNode) {
  if (call?.type !== "method_invocation") return false
  const callee = `${textAt(call, "object")}.${textAt(call, "name")}`.replace(/\s/g, "")
  return isLogging(callee.replace(/\.at[A-Z]\w+\(\).*(?=\.log$)/, "")) || UNSEEN_CALL.test(callee)
}

function isUnseenField(field: SyntaxNode) {
  const declarator = fieldOf(field, "declarator")
  const isHint = UNSEEN_NAME.test(textAt(declarator, "name")) && NUMBER.test(textAt(field, "type"))
  return /^(Log|Logger)$/.test(textAt(field, "type")) || (isHint && /^[\d_L *]+$/.test(textAt(declarator, "value")))
}

function isUnseenArgument(node: SyntaxNode, call: SyntaxNode) {
  const made = textAt(call, "type")
  if (THROWABLE.test(made) || call.parent?.type === "throw_statement") return true
  if (/^(Collectors\.)?to\w+\(\)$/.test(node.text) && textAt(call, "name") === "collect") return true
  if (SIZED.test(made)) return typeOf(node) === "int" || /\.(size\(\)|length\b)/.test(node.text)
  return CHECKS_WITH_MESSAGE.test(textAt(call, "name")) && node.previousNamedSibling !== null
}

export function isLeftOut(node: SyntaxNode) {
  const { type, parent } = node
  if (NO_CODE.test(type)) return true
  if (type === "expression_statement") return isUnseenCall(childrenOf(node)[0])
  if (type === "if_statement") return !fieldOf(node, "alternative") && ASKS_LOG_LEVEL.test(textAt(node, "condition"))
  if (FIELDS.includes(type)) return isUnseenField(node)
  if (type === "explicit_constructor_invocation")
    return THROWABLE.test(textAt(closest(node, ["class_declaration"]), "name"))
  if (parent?.type === "lambda_expression") return isAt(node, "parameters") || isUnseenCall(node)
  return parent?.type === "argument_list" && parent.parent !== null && isUnseenArgument(node, parent.parent)
}
