/** What one file says about the types in it. Null is unknown. */
import { childrenOf, descendantsOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"

export const NUMBER = /^(byte|short|char|int|long|float|double)$/
export const NARROW = /^(byte|short|char)$/
export const isPrimitive = (type: string) => type === "boolean" || NUMBER.test(type)

export const TYPE_BODIES = ["class_body", "interface_body", "enum_body", "enum_body_declarations"]
export const FIELDS = ["field_declaration", "constant_declaration"]
const COMPARING = /^(&&|\|\||[=!]=|[<>]=?)$/

const RETURNED: [method: RegExp, type: string][] = [
  [/^(equals(IgnoreCase)?|contains(Key|Value)?|startsWith|endsWith|(is|has)[A-Z]\w*)$/, "boolean"],
  [/^toString$/, "String"],
]
/** What the lambda gives, by the method that takes it. */
const LAMBDA_RESULTS: [method: RegExp, type: string][] = [
  [/^(forEach(Ordered|Remaining)?|ifPresent(OrElse)?|peek|thenAccept|thenRun|runAsync|whenComplete)$/, "void"],
  [/^(filter|(any|all|none)Match|removeIf|takeWhile|dropWhile|partitioningBy)$/, "boolean"],
  [/^(mapTo|comparing|summing)(Int|Long|Double)$|^(sort|sorted)$/, "int"],
  [/^(map|flatMap|mapToObj|orElseGet|orElseThrow|compute\w*|supplyAsync|thenApply|groupingBy|toMap)$/, "Object"],
]
const FUNCTION_RESULTS: [type: RegExp, result: string][] = [
  [/^(Runnable|\w*Consumer)$/, "void"],
  [/^\w*Predicate$/, "boolean"],
  [/^(Comparator|To(Int|Long|Double)\w*Function|(Int|Long|Double)(Supplier|\w+Operator))$/, "int"],
  [/^(Supplier|Callable|(Bi)?Function|(Unary|Binary)Operator)$/, "Object"],
]

const lookUp = (table: [RegExp, string][], name: string) => table.find(([pattern]) => pattern.test(name))?.[1] ?? null
export const textAt = (node: MaybeNode, field: string) => fieldOf(node, field)?.text ?? ""
export const isAt = (node: SyntaxNode, field: string) => fieldOf(node.parent, field)?.id === node.id
export const hasModifier = (declaration: MaybeNode, word: string) =>
  childrenOf(declaration).some(
    ({ type, children }) => type === "modifiers" && children.some((one) => one?.type === word),
  )

export function closest(node: SyntaxNode, types: string[]) {
  let found = node.parent
  while (found && !types.includes(found.type)) found = found.parent
  return found
}

/** Without type arguments, as in `Map` or `int[]`. */
function declaredBy(declaration: MaybeNode, declarator = declaration) {
  const type = textAt(declaration, "type").replace(/<[^]*>|@\w+|\s|^java\.lang\./g, "")
  return type === "" || type === "var" ? null : type + textAt(declarator, "dimensions")
}

export interface Variable {
  type: string | null
  /** It has a value without any assignment, so that one can be left out. */
  isAssigned: boolean
}

function variableIn(declaration: SyntaxNode, name: string): Variable | null {
  if (["formal_parameter", "resource", "enhanced_for_statement"].includes(declaration.type))
    return textAt(declaration, "name") === name ? { type: declaredBy(declaration), isAssigned: true } : null
  const isField = FIELDS.includes(declaration.type)
  if (!isField && declaration.type !== "local_variable_declaration") return null
  const declarator = declaration.childrenForFieldName("declarator").find((one) => textAt(one, "name") === name)
  if (!declarator) return null
  const isAssigned = fieldOf(declarator, "value") !== null || (isField && !hasModifier(declaration, "final"))
  return { type: declaredBy(declaration, declarator), isAssigned }
}

/** The declaration that `name` or `this.name` refers to. */
export function variableOf(node: MaybeNode): Variable | null {
  const isField = node?.type === "field_access" && textAt(node, "object") === "this"
  if (!node || (!isField && node.type !== "identifier")) return null
  const name = isField ? textAt(node, "field") : node.text
  const mention = new RegExp(`(?<![\\w$])${name.replaceAll("$", "\\$&")}(?![\\w$])`)
  for (let scope = node.parent; scope; scope = scope.parent) {
    const holdsFields = TYPE_BODIES.includes(scope.type)
    const isRecord = scope.type === "record_declaration"
    if (isField && !holdsFields && !isRecord) continue
    const members = childrenOf(scope).flatMap((child) =>
      /^(formal_parameters|resource_specification)$/.test(child.type) ? childrenOf(child) : child,
    )
    const earlierCases = scope.type === "switch_block" ? members.flatMap(childrenOf) : []
    const own = scope.type === "enhanced_for_statement" ? [scope] : []
    for (const member of [...own, ...members, ...earlierCases]) {
      const isInScope = holdsFields || (member.startIndex < node.startIndex && member.type !== "enhanced_for_statement")
      const found = (isInScope || member === scope) && variableIn(member, name)
      if (found) return isRecord ? { ...found, isAssigned: false } : found
    }
    // Parameters without a type, and patterns, hide a field of the same name.
    const hiding = scope.type === "lambda_expression" ? textAt(scope, "parameters") : ""
    if (mention.test(hiding)) return { type: null, isAssigned: true }
    if (scope.type === "method_declaration" && bindingsIn(scope).includes(name)) return { type: null, isAssigned: true }
  }
  return null
}

/** Whether `node` gives a variable its first value, without which the code after it would not compile. */
export const assignsFirst = (node: SyntaxNode) =>
  descendantsOf(node, ["assignment_expression"]).some((one) => variableOf(fieldOf(one, "left"))?.isAssigned === false)

/** The variables that patterns declare. */
export const bindingsIn = (node: SyntaxNode) =>
  node.descendantsOfType(["instanceof_expression", "type_pattern", "record_pattern_component"]).flatMap((one) => {
    const name = one?.type === "instanceof_expression" ? fieldOf(one, "name") : childrenOf(one).at(-1)
    return name?.text ?? []
  })

/** The one method of the class that a call without a receiver can mean. A class may inherit others of its name. */
function resultOfCall(call: SyntaxNode) {
  const name = textAt(call, "name")
  const body = /^(this)?$/.test(textAt(call, "object")) ? closest(call, TYPE_BODIES) : null
  const count = childrenOf(fieldOf(call, "arguments")).length
  const methods = childrenOf(body).filter(
    (member) => textAt(member, "name") === name && childrenOf(fieldOf(member, "parameters")).length === count,
  )
  if (methods.length === 1 && !fieldOf(methods[0], "type_parameters")) return declaredBy(methods[0])
  return lookUp(RETURNED, name)
}

function resultOfBinary(node: SyntaxNode) {
  const operator = textAt(node, "operator")
  if (COMPARING.test(operator)) return "boolean"
  const right = typeOf(fieldOf(node, "right"))
  if (right === "String") return right
  const sides = [typeOf(fieldOf(node, "left")), /^(<<|>>>?)$/.test(operator) ? "int" : right]
  if (sides.includes("String")) return "String"
  if (sides.includes("boolean")) return "boolean"
  if (!sides.every((side) => NUMBER.test(side ?? ""))) return null
  return ["double", "float", "long"].find((wide) => sides.includes(wide)) ?? "int"
}

export function typeOf(node: MaybeNode): string | null {
  if (!node) return null
  const { type } = node
  if (type.endsWith("integer_literal")) return /l$/i.test(node.text) ? "long" : "int"
  if (type.endsWith("point_literal")) return /f$/i.test(node.text) ? "float" : "double"
  switch (type) {
    case "true":
    case "false":
    case "instanceof_expression":
      return "boolean"
    case "character_literal":
      return "char"
    case "string_literal":
      return "String"
    case "identifier":
    case "field_access": {
      const isLength = textAt(node, "field") === "length" && typeOf(fieldOf(node, "object"))?.endsWith("[]")
      return isLength ? "int" : (variableOf(node)?.type ?? null)
    }
    case "array_access":
      return /^(.+)\[\]$/.exec(typeOf(fieldOf(node, "array")) ?? "")?.[1] ?? null
    case "parenthesized_expression":
      return typeOf(childrenOf(node)[0])
    case "cast_expression":
    case "object_creation_expression":
      return declaredBy(node)
    case "unary_expression": {
      const operand = textAt(node, "operator") === "!" ? "boolean" : typeOf(fieldOf(node, "operand"))
      return operand && isPrimitive(operand) ? operand.replace(NARROW, "int") : null
    }
    case "binary_expression":
      return resultOfBinary(node)
    case "method_invocation":
      return resultOfCall(node)
    default:
      return /^(this|lambda_expression|method_reference|class_literal|array_creation_expression)$/.test(type)
        ? "Object"
        : null
  }
}

export const canStandAlone = ({ type }: SyntaxNode) =>
  /^(method_invocation|(object_creation|assignment|update)_expression)$/.test(type)

export function resultOfLambda(lambda: SyntaxNode): string | null {
  const call = lambda.parent?.type === "argument_list" ? lambda.parent.parent : null
  const result = call
    ? lookUp(LAMBDA_RESULTS, textAt(call, "name"))
    : lookUp(FUNCTION_RESULTS, expectedOf(lambda) ?? "")
  // Libraries have filters of their own, which take more and give something else.
  if (call && result === "boolean" && textAt(lambda, "parameters").includes(",")) return null
  return result ?? (typeOf(fieldOf(lambda, "body")) === "void" ? "void" : null)
}

/** Any other type is inferred from the lambda itself. */
function fixedResultOf(lambda: SyntaxNode) {
  const result = resultOfLambda(lambda)
  return result === "Object" ? null : result
}

/** Whether the `switch` gives a value. The grammar has one node for both kinds. */
export function givesValue(choice: SyntaxNode) {
  const holder = choice.parent?.type === "expression_statement" ? choice.parent.parent : choice.parent
  if (holder?.type === "switch_rule") return true
  return !/^(block|constructor_body|switch_block_statement_group|(if|for|enhanced_for|while|do|labeled)_statement)$/.test(
    holder?.type ?? "",
  )
}

/** The `switch` for which this statement gives the value, as in `case A -> 1;`. */
export function choiceServedBy(statement: SyntaxNode) {
  const choice = statement.parent?.type === "switch_rule" ? statement.parent.parent?.parent : null
  return statement.type === "expression_statement" && choice && givesValue(choice) ? choice : null
}

/** The type to which the value of `node` is assigned, or as which it is returned. */
export function expectedOf(node: SyntaxNode): string | null {
  const { parent } = node
  switch (parent?.type) {
    case "variable_declarator":
      return isAt(node, "value") ? declaredBy(parent.parent, parent) : null
    case "resource":
      return isAt(node, "value") ? declaredBy(parent) : null
    case "assignment_expression":
      return isAt(node, "right") && textAt(parent, "operator") === "=" ? typeOf(fieldOf(parent, "left")) : null
    case "array_initializer": {
      const made = parent.parent?.type === "array_creation_expression" ? parent.parent : null
      return /^(.+)\[\]$/.exec((made ? declaredBy(made) : expectedOf(parent)) ?? "")?.[1] ?? null
    }
    case "lambda_expression":
      return fixedResultOf(parent)
    case "return_statement": {
      const owner = closest(parent, ["method_declaration", "lambda_expression"])
      return owner?.type === "lambda_expression" ? fixedResultOf(owner) : declaredBy(owner)
    }
    case "yield_statement":
    case "expression_statement": {
      let choice = parent.type === "yield_statement" ? closest(parent, ["switch_expression"]) : choiceServedBy(parent)
      while (choice && !givesValue(choice)) choice = closest(choice, ["switch_expression"])
      return choice ? expectedOf(choice) : null
    }
    default:
      return null
  }
}
