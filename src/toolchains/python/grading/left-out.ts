/** Python that no sensible test would hold. */
import { childrenOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"
import { isLogging } from "../../shared/sites"
import { calleeOf, decoratorsOf, enclosing, endsBody, expressionOf, isDocstring, isField } from "./nodes"
import { LOOPS, STRINGS } from "./nodes"

const NO_CODE = new Set([
  ...["import_statement", "import_from_statement", "future_import_statement", "global_statement", "nonlocal_statement"],
  ...["type", "decorator", "parameters", "lambda_parameters", "assert_statement"],
  ...["case_pattern", "as_pattern_target", "pattern_list", "tuple_pattern", "list_pattern"],
])
const ABOUT_MODULE = /^__(all|slots|version|author|license|copyright|email|docformat|tracebackhide)__$/
const MAKES_TYPE_OR_LOGGER = /(^|\.)(TypeVar(Tuple)?|ParamSpec|NewType|TypedDict|TypeAliasType|get_?[lL]ogger)$/
const GENERIC =
  /^(\w+\.)*(Union|Optional|Callable|Literal|Annotated|[Tt]ype|[Tt]uple|[Ll]ist|[Dd]ict|[Ss]et|(Mutable)?(Mapping|Sequence)|Itera(ble|tor))\[/
const HINTS = /^(\w*timeout|maxsize|(buffer|chunk)_?size|bufsize|buffering|stacklevel|help|metavar|epilog)$/
const WAITS = /(^|\.)sleep$/
const CLEANS_UP = /\.(a?close|flush|release|dispose)$|^gc\.collect$/
const MAKES_ERROR = /(Error|Exception|Warning)$/

/** Whether `node` is a string, or is put together from one. */
export function isText(node: MaybeNode): boolean {
  if (!node) return false
  if (node.type === "call") return isText(fieldOf(fieldOf(node, "function"), "object"))
  if (node.type === "keyword_argument") return /^(msg|message)\s*=/.test(node.text)
  const isMadeOfParts = ["binary_operator", "parenthesized_expression", "conditional_expression"].includes(node.type)
  return STRINGS.includes(node.type) || (isMadeOfParts && childrenOf(node).some(isText))
}

function isErrorText(node: SyntaxNode) {
  const call = node.parent?.type === "argument_list" ? node.parent.parent : null
  return isText(node) && (call?.parent?.type === "raise_statement" || MAKES_ERROR.test(calleeOf(call)))
}

/** Such as `msg = "…"` before `raise ValueError(msg)`. */
function preparesError(statement: SyntaxNode) {
  const assignment = expressionOf(statement)
  const name = fieldOf(assignment, "left")
  if (name?.type !== "identifier" || !isText(fieldOf(assignment, "right"))) return false
  const last = childrenOf(statement.parent).at(-1)
  const uses = last?.type === "raise_statement" || isLogging(calleeOf(expressionOf(last)))
  return uses && last?.descendantsOfType("identifier").some((one) => one?.text === name.text) === true
}

function onlyDeclares(assignment: SyntaxNode) {
  const [left, right] = [fieldOf(assignment, "left"), fieldOf(assignment, "right")]
  if (!right || ABOUT_MODULE.test(left?.text ?? "") || MAKES_TYPE_OR_LOGGER.test(calleeOf(right))) return true
  const namesType = right.type === "subscript" && GENERIC.test(right.text) && /^_*[A-Z]/.test(left?.text ?? "")
  return namesType || /\bTypeAlias\b/.test(fieldOf(assignment, "type")?.text ?? "")
}

const doesNothing = (statement: SyntaxNode) =>
  statement.type === "pass_statement" || expressionOf(statement)?.type === "ellipsis"

/** The body of an empty class, or of a function that is never meant to run. */
function isPlaceholder(statement: SyntaxNode) {
  if (!doesNothing(statement) && !/^raise\s+NotImplemented/.test(statement.text)) return false
  const owner = enclosing(statement, ["function_definition"])
  if (!owner) return doesNothing(statement)
  const bases = fieldOf(enclosing(owner, ["class_definition"]), "superclasses")?.text ?? ""
  return /\bProtocol\b/.test(bases) || decoratorsOf(owner).some((one) => /\b(overload|abstract\w+)\b/.test(one))
}

export const isForTypeChecker = (statement: MaybeNode) =>
  statement?.type === "if_statement" && /^(\w+\.)?TYPE_CHECKING$/.test(fieldOf(statement, "condition")?.text ?? "")

/** The grammar takes `type(x).y = z` for an alias. */
const isAlias = (node: SyntaxNode) => node.type === "type_alias_statement" && !/^type\s*[([]/.test(node.text)

export function isLeftOut(node: SyntaxNode): boolean {
  const { type, parent } = node
  if (NO_CODE.has(type) || isAlias(node) || parent?.type === "string") return true
  if (type === "keyword_argument" && HINTS.test(fieldOf(node, "name")?.text ?? "")) return true
  if (parent?.type === "argument_list") {
    const isCastTo = /(^|\.)cast$/.test(calleeOf(parent.parent)) && childrenOf(parent)[0]?.id === node.id
    return isCastTo || isErrorText(node)
  }
  if (parent?.type === "raise_statement") return isField(node, "cause")
  if (type === "block") return isForTypeChecker(parent) && isField(node, "consequence")
  if (!type.endsWith("_statement")) return false
  const expression = expressionOf(node)
  if (expression?.type === "assignment") return onlyDeclares(expression)
  const callee = calleeOf(expression)
  return isDocstring(node) || isPlaceholder(node) || isLogging(callee) || WAITS.test(callee)
}

const onlyLogs = (block: SyntaxNode) => childrenOf(block).every((one) => isLogging(calleeOf(expressionOf(one))))

function isInertIf(statement: SyntaxNode) {
  const [condition, body, alternative] = childrenOf(statement)
  return /^__name__\s*==/.test(condition?.text ?? "") || (body !== undefined && !alternative && onlyLogs(body))
}

/** It has to run, but no test could tell if it were broken. */
export function isInert(statement: SyntaxNode): boolean {
  const bodyOf = (types: string[]) => fieldOf(enclosing(statement, types), "body")
  switch (statement.type) {
    case "return_statement": {
      const returns = fieldOf(enclosing(statement, ["function_definition"]), "return_type")?.text
      const givesNothing = statement.text === "return" || (statement.text === "return None" && returns === "None")
      return givesNothing && endsBody(statement, bodyOf(["function_definition"]))
    }
    case "continue_statement":
      return endsBody(statement, bodyOf(LOOPS))
    case "delete_statement":
      return /^del\s[\w\s,]+$/.test(statement.text)
    case "if_statement":
      return isInertIf(statement)
    case "with_statement":
      return /^[\w.]*(lock|mutex)$/i.test(childrenOf(statement)[0]?.text ?? "")
    default: {
      const expression = expressionOf(statement)
      const isBareYield = expression?.text === "yield"
      return doesNothing(statement) || isBareYield || CLEANS_UP.test(calleeOf(expression)) || preparesError(statement)
    }
  }
}
