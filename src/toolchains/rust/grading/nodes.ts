/** Questions about Rust's syntax tree. */
import { childrenOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"
import { blankLiterals } from "../inline-tests"

/** A letter that looks like `!`. */
const BANG = "\u01c3"
const TAKES_EXPRESSIONS = /\b(format|write|writeln|print|println|try|vec)!(?=\s*[([])/g

/**
 * To the grammar, the arguments of a macro are bare tokens. This makes calls of the macros that are known to take
 * expressions, and moves nothing. So code that is written out must come from the true text, and never from a node.
 */
export function withMacrosAsCalls(text: string) {
  const code = blankLiterals(text)
  const chars = text.split("")
  for (const { 0: name, index } of code.matchAll(TAKES_EXPRESSIONS)) {
    const bang = index + name.length - 1
    const open = bang + code.slice(bang).search(/[([]/)
    let [close, depth, isRepeat] = [open, 1, false]
    while (depth > 0 && ++close < code.length) {
      const char = code.charAt(close)
      depth += Number("([{".includes(char)) - Number(")]}".includes(char))
      isRepeat ||= depth === 1 && char === ";"
    }
    if (depth === 0 && !isRepeat) [chars[bang], chars[open], chars[close]] = [BANG, "(", ")"]
  }
  return chars.join("")
}

export const isA = (node: MaybeNode, ...types: string[]) => types.includes(node?.type ?? "")

export const isField = (node: SyntaxNode, field: string) => fieldOf(node.parent, field)?.id === node.id

/** From the nearest outwards. */
export function ancestorsOf(node: SyntaxNode) {
  const found: SyntaxNode[] = []
  for (let above = node.parent; above; above = above.parent) found.push(above)
  return found
}

export const isLiteral = (node: MaybeNode) => node?.type.endsWith("_literal") ?? false

/** Such as `Vec::new`, `self.items.push` or `panic!`. Empty for what is no call. */
export function calleeOf(node: MaybeNode) {
  if (isA(node, "macro_invocation")) return `${fieldOf(node, "macro")?.text}!`
  const callee = isA(node, "call_expression") ? fieldOf(node, "function") : null
  return (isA(callee, "generic_function") ? fieldOf(callee, "function") : callee)?.text.replaceAll(BANG, "!") ?? ""
}

/** For a method call: what it is called on, and the method's name. */
export function methodOf(node: MaybeNode) {
  const callee = isA(node, "call_expression") ? fieldOf(node, "function") : null
  const access = isA(callee, "generic_function") ? fieldOf(callee, "function") : callee
  const [receiver, name] = [fieldOf(access, "value"), fieldOf(access, "field")]
  return receiver && name ? { receiver, name } : null
}

export const argumentsOf = (node: MaybeNode) => childrenOf(fieldOf(node, "arguments"))

/** The call of which `node` is an argument. */
export const callAround = (node: SyntaxNode) => (isA(node.parent, "arguments") ? node.parent?.parent : null)

export function attributesOf(node: SyntaxNode) {
  const found = isA(node, "match_arm") ? childrenOf(node).filter((child) => isA(child, "attribute_item")) : []
  for (let above = node.previousNamedSibling; above; above = above.previousNamedSibling) {
    if (isA(above, "attribute_item")) found.unshift(above)
    else if (!above.isExtra) break
  }
  return found
}

export const statementsOf = (block: MaybeNode) =>
  childrenOf(block).filter((child) => !isA(child, "attribute_item", "inner_attribute_item", "empty_statement", "label"))

/** What a statement computes. */
export const expressionOf = (node: SyntaxNode) => (isA(node, "expression_statement") && childrenOf(node)[0]) || node

/** Whether it is worked out by the compiler, where no probe can run. */
export function isConstant(node: SyntaxNode) {
  let inner = node
  for (const above of ancestorsOf(node)) {
    if (isA(above, "closure_expression")) return false
    if (isA(above, "function_item"))
      return childrenOf(above).some((child) => isA(child, "function_modifiers") && /\bconst\b/.test(child.text))
    if (isA(above, "const_block", "const_item", "static_item") || isField(inner, "length")) return true
    inner = above
  }
  return true
}
