/** What gets no grade: imports, types, headings, and what no sensible test would catch. */
import { childrenOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"
import { isLogging } from "../../shared/sites"
import { calleeOf, FUNCTION, is, isDefinition, isField, operatorOf, TEXT, unwrapped } from "./nodes"

export const TYPE =
  /^(type_(?!assertion)\w+|\w+_type(_annotation)?|\w+_signature|(interface|enum|ambient)_declaration|asserts_annotation)$/
const NO_CODE =
  /^(import_\w+|export_clause|jsx_text|\w+_modifier|decorator|formal_parameters|class_heritage|hash_bang_line|empty_statement|debugger_statement|statement_identifier|string_fragment|escape_sequence|jsx_closing_element|html_character_reference)$/
const IMPORT = /^(await\s+)?(require|import|import\.meta\.glob)\([^()]*\)(\.[\w$]+)*$|^require\(.(debug|depd).\)/
const EXPORTS = /^(module\.)?exports(\.[\w$]+)?$/
const UNSEEN_CALL =
  /^(console\.\w+|debug(log)?|log|process\.emitWarning|Error\.captureStackTrace|clear(Timeout|Interval|Immediate)|sleep|delay)$|\.unref$/
/** It changes something only once a class is compiled for old engines. */
const RESTORES_PROTOTYPE = /^Object\.setPrototypeOf\(this, (new\.target|\w*(Error|Exception))\.prototype\)$/
const TAKES_MESSAGE = /(Error|Exception)$|^(assert(\.ok)?|invariant|deprecate|warn(ing)?)$/
const DURATION = /(timeout|delay|interval)(_?ms)?$/i
const LOOKS = /^(class(Name)?|style|key)$/

function isMessage(node: SyntaxNode): boolean {
  return is(node, TEXT) || (operatorOf(node) === "+" && childrenOf(node).some(isMessage))
}

/** With other arguments, such a call may wrap a function. */
const onlyWarns = (call: SyntaxNode) =>
  /^(deprecate|warn(Once)?)$/.test(calleeOf(call)) && childrenOf(fieldOf(call, "arguments")).every(isMessage)

const isUnseen = (call: SyntaxNode) =>
  isLogging(calleeOf(call)) || UNSEEN_CALL.test(calleeOf(call)) || onlyWarns(call) || RESTORES_PROTOTYPE.test(call.text)

function isArgumentLeftOut(node: SyntaxNode, call: MaybeNode) {
  const callee = calleeOf(call)
  if (/(^|\.)set(Timeout|Interval)$/.test(callee)) return childrenOf(node.parent)[1]?.id === node.id
  if (/^(require|import)$/.test(callee)) return true
  // A word in capitals is a code, on which callers may depend.
  if (!isMessage(node) || /^.[A-Z_\d]+.$/.test(node.text)) return false
  return TAKES_MESSAGE.test(callee) || (callee === "super" && isInErrorClass(node))
}

function isInErrorClass({ parent }: SyntaxNode): boolean {
  if (parent?.type !== "class_body") return parent !== null && isInErrorClass(parent)
  return /Error|Exception/.test(parent.previousNamedSibling?.text ?? "")
}

const isImport = (node: MaybeNode) => !!node && IMPORT.test(unwrapped(node).text)

const isDuration = (name: MaybeNode, value: MaybeNode) =>
  DURATION.test(name?.text ?? "") && /^[\d\s_*.e]+$/.test(value?.text ?? "")

/** Such as `module.exports = { parse, format }`, which is to CommonJS what `export { … }` is to a module. */
function onlyExports(node: SyntaxNode) {
  const value = fieldOf(node, "right")
  if (!value || !EXPORTS.test(fieldOf(node, "left")?.text ?? "")) return false
  return isName(value) || (value.type === "object" && childrenOf(value).every(isName))
}

function isName(node: SyntaxNode): boolean {
  const value = node.type === "pair" ? fieldOf(node, "value") : node
  return is(value, /^(shorthand_property_)?identifier$/) || isImport(value)
}

export const isExportList = (node: MaybeNode) =>
  node?.type === "object" && EXPORTS.test(fieldOf(node.parent, "left")?.text ?? "")

function holdsOnlyLeftOut(node: SyntaxNode): boolean {
  if (!is(node, /^(statement_block|else_clause)$/)) return isLeftOut(node)
  return childrenOf(node).length > 0 && childrenOf(node).every(holdsOnlyLeftOut)
}

function isLeftOutByType(node: SyntaxNode): boolean {
  const [first] = childrenOf(node)
  switch (node.type) {
    case "expression_statement":
      return !first || first.type === "string" || isImport(first) || isLeftOut(first)
    case "await_expression":
      return !!first && isLeftOut(first)
    case "call_expression":
      return isUnseen(node)
    case "assignment_expression":
      return onlyExports(node)
    case "export_statement": {
      const exported = fieldOf(node, "declaration") ?? fieldOf(node, "value")
      return !exported || exported.type === "identifier" || isLeftOut(exported)
    }
    case "lexical_declaration":
    case "variable_declaration":
      return childrenOf(node).every(isLeftOut)
    case "variable_declarator":
      return isImport(fieldOf(node, "value")) || isDuration(first, fieldOf(node, "value"))
    case "pair":
      return isDuration(first, fieldOf(node, "value"))
    case "if_statement":
      return /^\((import\.meta\.vitest)\)$/.test(first?.text ?? "") || childrenOf(node).slice(1).every(holdsOnlyLeftOut)
    case "jsx_attribute":
      return LOOKS.test(first?.text ?? "")
    case "jsx_expression":
      return !first
    default:
      return is(node, TYPE) || is(node, NO_CODE)
  }
}

/** A name that is given to something, and is not read. */
function isHeading(node: SyntaxNode) {
  const { parent } = node
  if (is(parent, FUNCTION) || is(parent, /^(class|(abstract_)?class_declaration|catch_clause)$/))
    return !isField(node, "body")
  if (is(parent, /^(object|array|pair|rest)_pattern$/)) return !is(node, /_pattern$/)
  if (parent?.type === "variable_declarator" && !fieldOf(parent, "value")) return true
  const isName =
    is(parent, /^(pair|variable_declarator|assignment_expression)$/) && isField(node, "key", "name", "left")
  return isName && isDefinition(fieldOf(parent, "value") ?? fieldOf(parent, "right"))
}

export function isLeftOut(node: SyntaxNode): boolean {
  const { parent } = node
  if (!parent) return false
  if (isLeftOutByType(node) || isHeading(node)) return true
  if (is(parent, /^(as|satisfies)_expression$/)) return childrenOf(parent)[0]?.id !== node.id
  if (parent.type === "arguments") return isArgumentLeftOut(node, parent.parent)
  return isExportList(parent) && isName(node)
}
