/** Code that gets no grade, and code that does nothing that could be broken. */
import { childrenOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"
import { isLogging } from "../../shared/sites"
import { isTestAttribute } from "../inline-tests"
import { argumentsOf, attributesOf, callAround, calleeOf, expressionOf, isA, isField, statementsOf } from "./nodes"

const NO_CODE =
  /^((inner_)?attribute_item|(use|extern_crate)_declaration|(struct|enum|union|type|foreign_mod|function_signature)_item|type_(arguments|parameters)|(closure_)?parameters|\w+_type|empty_statement|label|where_clause)$/
const UNSEEN_MACRO =
  /^(\w+::)*(trace|debug|info|warn|error|log|event|eprint(ln)?|debug_assert\w*|unreachable|compile_error|include)!$/
const UNSEEN_CALL =
  /(^|\.|::)(sleep|yield_now|spin_loop|reserve(_exact)?|shrink_to(_fit)?|set_\w*timeout)$|^((std::|core::)?mem::)?drop$/
const TAKES_A_HINT = /(::|\.)(with_capacity|\w*timeout)$/
const TAKES_A_MESSAGE = /\.(expect|expect_err|context|with_context|wrap_err)$/
const FAILS = /^(\w+::)*(panic|todo|unimplemented|bail|anyhow|format_err|assert\w*|ensure)!$/
const MAKES_AN_ERROR = /(^|::)Err$|Error(::\w+)?$|\.(ok_or|ok_or_else|map_err)$/
/** They only make things faster, or help in debugging. */
const UNSEEN_FUNCTION = /^size_hint$/

/** A trait and a type, whose `impl` is the text of an error or a help in debugging. */
const ONLY_DESCRIBES = /\bDebug |\bDisplay \w*Err(or)?(Kind)?\b/

/** Its type's zero, or as near to it as can be seen. */
export const isEmptyValue = (node: MaybeNode) =>
  /^(None|(\w+::)*PhantomData|\(\)|\{\s*\}|Ok\(\(\)\)|&?\[\]|vec.\(\s*\)|""\.\w+\(\))$/.test(node?.text ?? "") ||
  /::(with_capacity|default)$/.test(calleeOf(node)) ||
  (/::new$/.test(calleeOf(node)) && argumentsOf(node).length === 0)

function isUnseen(node: MaybeNode): boolean {
  if (isA(node, "await_expression", "try_expression")) return isUnseen(childrenOf(node)[0])
  if (isA(node, "block")) {
    const statements = statementsOf(node).map(expressionOf)
    return statements.length > 0 && statements.every(isUnseen)
  }
  if (isA(node, "if_expression")) {
    // A condition that calls something may do the real work.
    const onlyAsks = !/\w\(/.test(fieldOf(node, "condition")?.text.replace(/\b(Some|Ok|Err|len|is_\w+)\(/g, "") ?? "")
    return onlyAsks && !fieldOf(node, "alternative") && isUnseen(fieldOf(node, "consequence"))
  }
  const callee = calleeOf(node)
  return UNSEEN_MACRO.test(callee) || UNSEEN_CALL.test(callee) || isLogging(callee)
}

function isErrorText(node: SyntaxNode) {
  if (!isA(node, "string_literal", "raw_string_literal") && calleeOf(node) !== "format!") {
    const isConverted = isA(node, "call_expression") && /^"[^]*"\s*\.(into|to_string|to_owned)\(\)$/.test(node.text)
    if (!isConverted) return false
  }
  for (let above = node.parent; above && !isA(above, "block"); above = above.parent)
    if (MAKES_AN_ERROR.test(calleeOf(callAround(above)))) return true
  return MAKES_AN_ERROR.test(calleeOf(callAround(node)))
}

export function isLeftOut(node: SyntaxNode) {
  const { type, parent } = node
  if (NO_CODE.test(type) || isField(node, "type")) return true
  if (type === "token_tree") return FAILS.test(calleeOf(parent))
  if (type === "arguments") return TAKES_A_HINT.test(calleeOf(parent)) || TAKES_A_MESSAGE.test(calleeOf(parent))
  if (type === "function_item" && UNSEEN_FUNCTION.test(fieldOf(node, "name")?.text ?? "")) return true
  if (type === "impl_item" && ONLY_DESCRIBES.test(`${fieldOf(node, "trait")?.text} ${fieldOf(node, "type")?.text}`))
    return true
  if (!isA(parent, "source_file", "declaration_list", "block", "match_block")) return isErrorText(node)
  if (attributesOf(node).some(({ text }) => isTestAttribute(text) || /\[cfg\(debug_assertions\)/.test(text)))
    return true
  if (type === "match_arm") return calleeOf(fieldOf(node, "value")) === "unreachable!"
  return isUnseen(expressionOf(node))
}

export const onlyLogs = isUnseen

const OPENS =
  /^(let [^=]*=|[^=]*=>|return|[\w.]+ =|\w+:)?\s*((&(mut )?)?[\w:.!]*[([]|(move )?\|[^|]*\| ?)*([\w:]* ?\{|(match|for \w+ in) [&*\w.]+( \{)?|(&(mut )?)?[\w.]+)?$/
const HANDS_ON =
  /^[)\]}]*(\.(iter|iter_mut|into_iter|chars|char_indices|bytes|collect|count|sum|cloned|copied|clone|unwrap|await|into|to_string|to_owned|as_\w+|lock|build|enumerate|peekable)(::<.*>)?(\(\))?)+[?;,]*$/
const OPENS_A_STEP = /^\.\w+\(((move )?\|[^|]*\|( \{)?)?$|^\.(expect|(with_)?context|map_err|ok_or(_else)?)\(/
const EMPTY_FIELD = /^\w+: (None|[\w:]+::(new|default)\(\)|(\w+::)*PhantomData),$/

/** A line of a longer statement that only opens something, or hands a value on. */
export const isPlumbing = (line: string) =>
  line.length < 200 && [OPENS, HANDS_ON, OPENS_A_STEP, EMPTY_FIELD].some((pattern) => pattern.test(line))
