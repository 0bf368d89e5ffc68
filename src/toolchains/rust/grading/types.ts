/** What the syntax alone says about types. A break that rests on this compiles, and costs no second build. */
import { childrenOf, descendantsOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"
import { ancestorsOf, callAround, calleeOf, isA, isField, methodOf, statementsOf } from "./nodes"

export const UNIT = "()"
export const DEFAULT = "Default::default()"

const INTEGER = /^[iu](8|16|32|64|128|size)$/
const TAKES_A_TEST = /^(filter|any|all|find|r?position|(take|skip)_while|retain|is_(some|ok)_and|is_none_or|partition)$/
const ASKS = /(\.(is_\w+|has_\w+|contains(_key)?|(starts|ends)_with|any|all|eq\w*)|^matches!)$/
export const COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]

export const operatorOf = (node: MaybeNode) => fieldOf(node, "operator")?.text ?? ""

export function isBoolean(node: MaybeNode): boolean {
  if (isA(node, "unary_expression")) return node?.text[0] === "!" && isBoolean(childrenOf(node)[0])
  return [...COMPARISONS, "&&", "||"].includes(operatorOf(node)) || ASKS.test(calleeOf(node))
}

function returnTypeOf(owner: MaybeNode) {
  const written = fieldOf(owner, "return_type")?.text
  if (written ?? isA(owner, "function_item")) return written ?? UNIT
  const method = (owner && methodOf(callAround(owner))?.name.text) ?? ""
  if (TAKES_A_TEST.test(method)) return "bool"
  return method === "for_each" ? UNIT : null
}

/** The first argument of `Option<T>` or `Result<T, E>`. */
function heldBy(type: string | null) {
  if (type?.endsWith("fmt::Result")) return UNIT
  return /^[\w:]*(?:Option|Result)<\s*(\([^()]*\)|[^,<>]+(?:<[^<>]*>)?)\s*[,>]/.exec(type ?? "")?.[1] ?? null
}

/** The type that the place of an expression asks for, where that is written. */
export function expectedType(node: SyntaxNode): string | null {
  const { parent } = node
  if (!parent) return null
  const isLast = (one: SyntaxNode) => statementsOf(one.parent).at(-1)?.id === one.id
  switch (parent.type) {
    case "expression_statement":
      if (parent.text.endsWith(";")) return isA(node, "match_expression", "if_expression") ? guessedUnit(node) : null
      return isLast(parent) ? expectedType(parent) : UNIT
    case "block":
      return expectedType(parent)
    case "function_item":
    case "closure_expression":
      return returnTypeOf(parent)
    case "return_expression":
      return returnTypeOf(
        ancestorsOf(node).find((one) => isA(one, "function_item", "closure_expression", "async_block")),
      )
    case "if_expression":
      if (isField(node, "condition")) return "bool"
      return fieldOf(parent, "alternative") ? expectedType(parent) : UNIT
    case "for_expression":
    case "while_expression":
    case "loop_expression":
      return isField(node, "body") ? UNIT : null
    case "else_clause":
    case "match_block":
      return parent.parent && expectedType(parent.parent)
    case "match_arm":
    case "unsafe_block":
      return expectedType(parent)
    case "let_declaration":
      return isField(node, "value") ? (fieldOf(parent, "type")?.text ?? null) : null
    case "arguments":
      return parent.parent && /^(Ok|Some)$/.test(calleeOf(parent.parent)) ? heldBy(expectedType(parent.parent)) : null
    default:
      return null
  }
}

/** A `match` or an `if` that ends in a semicolon could have any type. */
const guessedUnit = (node: SyntaxNode) => (/=> (\(\)|\{\s*\})|;\s*\}/.test(node.text) ? UNIT : null)

/** A value of the type that is sure to compile. */
export function zeroOf(type: string | null): string | null {
  const plain = type?.replace(/'\w+\s+/, "") ?? ""
  if (INTEGER.test(plain)) return "0"
  if (/^f(32|64)$/.test(plain)) return "0.0"
  if (/^&\[[^;]*\]$/.test(plain)) return "&[]"
  if (/^Option</.test(plain)) return "None"
  if (/^(Vec|VecDeque|BTreeMap|BTreeSet|HashMap|HashSet)<|^(String|PathBuf)$/.test(plain)) return DEFAULT
  if (isResult(plain)) {
    const held = zeroOf(heldBy(plain))
    return held && `Ok(${held})`
  }
  return (
    new Map([
      [UNIT, UNIT],
      ["bool", "false"],
      ["char", "'\\0'"],
      ["&str", '""'],
    ]).get(plain) ?? null
  )
}

export const isResult = (type: string | null) => /^[\w:]*Result(<|$)/.test(type ?? "")

export const functionAround = (node: SyntaxNode) => ancestorsOf(node).find((one) => isA(one, "function_item"))

const BINDERS = ["let_declaration", "let_condition", "for_expression", "match_arm", "parameter", "closure_parameters"]

/** All that binds this name in the function around it. */
export function bindingsOf(name: SyntaxNode) {
  const owner = functionAround(name)
  const word = new RegExp(`\\b${name.text}\\b`)
  return (owner ? descendantsOf(owner, BINDERS) : []).filter((one) => word.test((fieldOf(one, "pattern") ?? one).text))
}

/** The zero for a variable that never changes and can be copied, so that a switch around it moves nothing. */
export function zeroOfVariable(name: SyntaxNode) {
  const [binding, ...others] = bindingsOf(name).filter((one) => one.startIndex < name.startIndex)
  if (!binding || others.length > 0 || fieldOf(binding, "pattern")?.text !== name.text) return null
  if (childrenOf(binding).some((child) => isA(child, "mutable_specifier"))) return null
  const type = fieldOf(binding, "type")?.text ?? ""
  if (INTEGER.test(type) || /^f(32|64)$/.test(type)) return `0${type}`
  if (/^&('\w+ )?\[[^;]*\]$/.test(type)) return `(&${name.text}[..0])`
  return /^(&('\w+ )?str|char)$/.test(type) ? zeroOf(type) : null
}

const TAKES_ITS_TYPE_LATER =
  /(\.(collect|parse|sum|product|into|try_into)|::(new|default))\(\)|with_capacity|from_(str|slice|value|reader)\(|\bNone\b|^vec.\(\)$/

/** Whether it names a variable such as `let all = Vec::new()`, whose type only later code tells. */
export function mayTellAType(node: SyntaxNode) {
  const owner = functionAround(node)
  const names = new Set(descendantsOf(node, ["identifier"]).map(({ text }) => text))
  return (owner ? descendantsOf(owner, ["let_declaration"]) : []).some((one) => {
    const [name = "", value = ""] = ["pattern", "value"].map((field) => fieldOf(one, field)?.text)
    if (fieldOf(one, "type") || !name.split(/\W+/).some((word) => names.has(word))) return false
    const needsType = /^-?[\d._]+$/.test(value) && owner?.text.includes(`${name}.`)
    return needsType === true || TAKES_ITS_TYPE_LATER.test(value)
  })
}
