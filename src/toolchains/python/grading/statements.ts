/** Python's statements: where their probes go, and how each can be broken as a whole. */
import { childrenOf, descendantsOf, fieldOf, type MaybeNode, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak, Statement, Wrap } from "../../grading"
import { type SiteRules, spanOf, wrapping } from "../../shared/sites"
import { expressionBreaks, isMisread } from "./expression-breaks"
import { isForTypeChecker, isInert, isLeftOut } from "./left-out"
import {
  calleeOf,
  decoratorsOf,
  enclosing,
  endsBody,
  expressionOf,
  holds,
  isField,
  lineBefore,
  LOOPS,
  shapesScope,
} from "./nodes"
import { on } from "./runtime"
import { changing, insertion, removing } from "./switches"

const SIMPLE = /^(expression|return|raise|delete|pass|break|continue|print|type_alias)_statement$/
/** Such a function is compiled to something other than Python, where no probe could be called. */
const COMPILES = /^@([\w.]*\.)?(n?jit|(gu)?vectorize|cfunc|script|kernel)\b/
const NO_CONTEXT = '__import__("contextlib").nullcontext()'

/** The first expression that `node` evaluates, without the name that it gives to it. */
function unnamed(node: MaybeNode): MaybeNode {
  const isWrapper = /^(with_clause|with_item|as_pattern)$/.test(node?.type ?? "")
  return node && (isWrapper || holds(node, ["as_pattern"])) ? unnamed(childrenOf(node)[0]) : node
}

/** What the heading of a compound statement evaluates first. */
function headOf(node: SyntaxNode): MaybeNode {
  switch (node.type) {
    case "if_statement":
    case "elif_clause":
    case "while_statement":
      return isForTypeChecker(node) ? null : fieldOf(node, "condition")
    case "for_statement":
      return fieldOf(node, "right")
    case "match_statement":
      return fieldOf(node, "subject")
    case "except_clause":
      return unnamed(fieldOf(node, "value"))
    case "with_statement": {
      const first = unnamed(childrenOf(node)[0])
      // In `a if b else c as d`, the condition comes first.
      return first?.parent && isMisread(first.parent) ? childrenOf(first.parent)[1] : first
    }
    default:
      return node.parent?.type === "lambda" && isField(node, "body") ? node : null
  }
}

const patternsOf = (clause: SyntaxNode) => childrenOf(clause).filter(({ type }) => type === "case_pattern")

function probeOf(node: SyntaxNode, text: string): Wrap | null {
  if (SIMPLE.test(node.type)) return wrapping(node, (id) => [`${on(id)}; `, ""])
  // A case that never matches goes first, so that a pattern counts as run when it is tried.
  if (node.type === "case_clause" && !/^case\s+_\s*:/.test(node.text))
    return insertion(node.startIndex, (id) => `case _ if ${on(id)}: pass\n${lineBefore(node, text)}`)
  const head = headOf(node)
  return head ? wrapping(head, (id) => [`(${on(id)} or (`, "))"]) : null
}

function caseBreaks(clause: SyntaxNode): PossibleBreak[] {
  const last = clause.children.find((child) => child?.type === ":")?.previousSibling
  const [first] = patternsOf(clause)
  if (!first || !last || fieldOf(clause, "guard")) return []
  const span = { start: first.startIndex, end: last.endIndex }
  const patterns = clause.text.slice(span.start - clause.startIndex, span.end - clause.startIndex)
  const around = insertion(span.end, (id) => ` if not ${on(id)}`)
  return [{ ...span, kind: "condition", replacement: `${patterns} if False`, switch: around }]
}

function withBreaks(item: SyntaxNode, text: string) {
  const context = unnamed(item)
  if (!context?.parent || isMisread(context.parent) || shapesScope(context)) return []
  const isAsync = enclosing(item, ["with_statement"])?.text.startsWith("async")
  return [changing(context, "value", isAsync || holds(item, ["as_pattern"]) ? "None" : NO_CONTEXT, text)]
}

/** Whether the loop around `statement` might never end without it. */
function endsLoop(statement: SyntaxNode) {
  const condition = fieldOf(
    enclosing(statement, statement.type === "break_statement" ? LOOPS : ["while_statement"]),
    "condition",
  )
  if (!condition) return false
  const counter = fieldOf(expressionOf(statement), "left")?.text
  return /^(True|1)$/.test(condition.text)
    ? statement.type === "break_statement"
    : condition.text.includes(counter ?? "\0")
}

/** Leaving out the assignment of a name would only crash, and so would taking the `yield` from a generator. */
function canBeLeftOut(statement: SyntaxNode) {
  if (shapesScope(statement)) return false
  if (statement.type === "return_statement") {
    const isLast = endsBody(statement, fieldOf(enclosing(statement, ["function_definition"]), "body"))
    return !isLast && /^return( None)?$/.test(statement.text)
  }
  const expression = expressionOf(statement)
  if (expression?.type !== "assignment") return true
  const isChained = fieldOf(expression, "right")?.type === "assignment"
  return !isChained && /^(attribute|subscript)$/.test(fieldOf(expression, "left")?.type ?? "")
}

function simpleBreaks(statement: SyntaxNode, text: string): PossibleBreak[] {
  const expression = expressionOf(statement)
  if (expression && calleeOf(expression) && !shapesScope(expression)) {
    const { switch: around } = changing(expression, "removal", "None", text)
    return [{ ...spanOf(statement), kind: "removal", replacement: "pass", switch: around }]
  }
  if (!endsLoop(statement)) return canBeLeftOut(statement) ? removing(statement, text) : []
  if (statement.type !== "break_statement") return []
  const around = insertion(statement.startIndex, (id) => `assert not ${on(id)}; `)
  return [{ ...spanOf(statement), kind: "value", replacement: "assert False", switch: around }]
}

function breaksAt(node: SyntaxNode, text: string): PossibleBreak[] {
  if (SIMPLE.test(node.type)) return simpleBreaks(node, text)
  if (node.type === "case_clause") return caseBreaks(node)
  if (node.type === "with_item") return withBreaks(node, text)
  const caught = node.type === "except_clause" && headOf(node)
  return caught ? [changing(caught, "condition", "()", text)] : expressionBreaks(node, text)
}

export function rulesFor(root: SyntaxNode, text: string): SiteRules {
  const compiled = descendantsOf(root, ["function_definition"])
    .filter((definition) => decoratorsOf(definition).some((decorator) => COMPILES.test(decorator)))
    .map(spanOf)
  const isCompiled = ({ startIndex }: SyntaxNode) =>
    compiled.some(({ start, end }) => start < startIndex && startIndex < end)
  return {
    blocks: ["module", "block"],
    isLeftOut,
    statementAt(node): Pick<Statement, "probe" | "isInert"> | null {
      const probe = probeOf(node, text)
      return probe && { probe: isCompiled(node) ? null : probe, isInert: isInert(node) }
    },
    breaksAt: (node) => (isCompiled(node) ? [] : breaksAt(node, text)),
  }
}
