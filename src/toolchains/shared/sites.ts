/** Finds the statements of a file and the ways to break them. A language gives the rules. */
import { compact } from "es-toolkit"
import { childrenOf, firstErrorIn, lineOf, type MaybeNode, type SyntaxNode } from "../../base/syntax/tree"
import type { BreakKind, PossibleBreak, Span, Statement, Wrap } from "../grading"

export interface SiteRules {
  /** Types of nodes that hold statements. What lies in one, and in none of its statements, gets no grade. */
  blocks: string[]
  /** Nothing in it gets a grade: imports, types, logging, tests, and the text of an error. */
  isLeftOut(node: SyntaxNode): boolean
  /** It is left out, and the grammar may refuse it though the compiler does not. */
  mayNotParse?(node: SyntaxNode): boolean
  /** For a node that counts as a statement, as the body of a lambda can. A function's heading is none. */
  statementAt(node: SyntaxNode): Pick<Statement, "probe" | "isInert" | "builtWith"> | null
  /** Asked of every named node of a statement, itself included. A break belongs to the line on which it begins. */
  breaksAt(node: SyntaxNode): PossibleBreak[]
}

const isArgumentList = (node: MaybeNode) => /^argument(s|_list)$/.test(node?.type ?? "")

export function statementsIn(root: SyntaxNode, rules: SiteRules): Statement[] {
  const error = firstErrorIn(root, (node) => rules.mayNotParse?.(node) ?? false)
  if (error) throw new Error(`line ${lineOf(error)} does not parse`)
  const statements: Statement[] = []
  const waiting: [SyntaxNode, Statement | null][] = [[root, null]]
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const [node, around] = next
    if (rules.isLeftOut(node)) {
      if ([node, node.parent].some(isArgumentList)) around?.ungradedArguments?.push(spanOf(node))
      continue
    }
    const begun = rules.statementAt(node)
    const statement: Statement | null = begun
      ? { ...begun, lines: [lineOf(node)], breaks: [], ungradedArguments: [] }
      : around
    if (begun && statement) statements.push(statement)
    const children = childrenOf(node)
    const isBlock = rules.blocks.includes(node.type)
    if (statement && !isBlock) {
      const breaks = rules.breaksAt(node)
      statement.breaks.push(...breaks)
      const holdsCode = breaks.length > 0 || children.length === 0
      if (holdsCode && !statement.lines.includes(lineOf(node))) statement.lines.push(lineOf(node))
    }
    for (const child of children.reverse()) waiting.push([child, isBlock ? null : statement])
  }
  return statements
}

export const spanOf = (node: SyntaxNode): Span => ({ start: node.startIndex, end: node.endIndex })

export const wrapping = (node: SyntaxNode, around: Wrap["around"]): Wrap => ({ ...spanOf(node), around })

/** The text of `node`, with `text` in place of a node inside it. */
export const replacing = (node: SyntaxNode, part: SyntaxNode, text: string) =>
  node.text.slice(0, part.startIndex - node.startIndex) + text + node.text.slice(part.endIndex - node.startIndex)

const pairs = (list: string) => new Map(list.split(", ").map((pair) => pair.split(" ") as [string, string]))

/** Each keeps its precedence, so the changed text means what the switch does. */
const OPPOSITES = pairs("+ -, - +, * /, / *, % *, // *, << >>, >> <<, == !=, != ==, === !==, !== ===")
const REVERSED = pairs("< >=, <= >, > <=, >= <")
const BOUNDARIES = pairs("< <=, <= <, > >=, >= >")
const LOGICAL = ["&&", "||", "??", "and", "or"]

export interface TextChange {
  kind: BreakKind
  replacement: string
}

/** The ways to break a binary expression, each as the text for all of it. */
export function binaryChanges(node: SyntaxNode): TextChange[] {
  const [left, operator, right, ...more] = compact(node.children).filter((child) => !child.isExtra)
  if (!left || !operator || !right || more.length > 0) return []
  if (LOGICAL.includes(operator.text)) return [left, right].map(({ text }) => ({ kind: "operand", replacement: text }))
  const others: [BreakKind, string | undefined][] = [
    ["operator", OPPOSITES.get(operator.text) ?? REVERSED.get(operator.text)],
    ["boundary", BOUNDARIES.get(operator.text)],
  ]
  // `a-+b` must not become `a++b`.
  const gap = operator.endIndex === right.startIndex && /^[-+*/]/.test(right.text) ? " " : ""
  return others.flatMap(([kind, other]) => (other ? { kind, replacement: replacing(node, operator, other + gap) } : []))
}

const LOGGER = /(^|[.:])_?(console|s?log(ger|ging)?|tracing|warnings)(\(\))?(\.|::)\w+!?$/i
const LOG_LEVEL = /(^|[.:])(log|trace|debug|info|warn(ing)?|error|exception|critical|fine\w*|severe|print)(f|ln)?!?$/i

/** Whether a call of `callee`, such as `this.logger.info`, only writes a log. */
export const isLogging = (callee: string) => LOGGER.test(callee) && LOG_LEVEL.test(callee)
