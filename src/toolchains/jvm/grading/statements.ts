/** Which code counts as a statement, where its probe goes, and how it can be broken as a whole. */
import { partition } from "es-toolkit"
import { sortedIndex } from "es-toolkit/compat"
import { childrenOf, fieldOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak, Statement, Wrap } from "../../grading"
import { statementsIn, wrapping } from "../../shared/sites"
import { constantsOf, isPinned } from "./constants"
import { expressionBreaks, steersFlow } from "./expressions"
import { isLeftOut } from "./left-out"
import { mayBeCaught, STATEMENT_LISTS, type Switches, withLabels } from "./switches"
import { assignsFirst, canStandAlone, choiceServedBy, closest, FIELDS, givesValue, hasModifier, isAt } from "./types"
import { resultOfLambda, textAt, TYPE_BODIES, variableOf } from "./types"

const PLAIN =
  /^(expression|return|throw|yield|break|continue|if|while|do|for|enhanced_for|try_with_resources)_statement$/
const DECLARATIONS = [...FIELDS, "local_variable_declaration"]
const LOOPS = ["while_statement", "do_statement", "for_statement", "enhanced_for_statement"]

const isLambdaBody = (node: SyntaxNode) =>
  node.parent?.type === "lambda_expression" && isAt(node, "body") && node.type !== "block"

/** Both sides are the same, so the type stays whatever it is. */
function probeAround(value: SyntaxNode, { call }: Switches): Wrap {
  const { text } = value
  return wrapping(value, (id) => [`(${call(id)} ? (${text}) : (`, "))"])
}

/** For a call before which no statement can stand. The probe goes into what it works out first. */
function probeInside(call: SyntaxNode, to: Switches): Wrap | null {
  const receiver = fieldOf(call, "object")
  const inReceiver = receiver && canStandAlone(receiver) ? probeInside(receiver, to) : null
  if (inReceiver) return inReceiver
  const { owner } = to
  if (receiver && variableOf(receiver)) return wrapping(receiver, (id) => [`${owner}.passing(${id}, `, ")"])
  const [first] = childrenOf(fieldOf(call, "arguments"))
  return first ? probeAround(first, to) : null
}

function probeInLambda(body: SyntaxNode, lambda: SyntaxNode, to: Switches) {
  const result = resultOfLambda(lambda)
  if (result === null && canStandAlone(body)) return probeInside(body, to)
  return wrapping(body, (id) => [`{ ${to.call(id)}; ${result === "void" ? "" : "return "}`, "; }"])
}

function probeOfField(field: SyntaxNode, to: Switches) {
  const value = fieldOf(fieldOf(field, "declarator"), "value")
  // Code reads a constant without loading its class, so the probe has to make it a variable.
  if (constantsOf(field).length > 0)
    return value && field.childrenForFieldName("declarator").length === 1 ? probeAround(value, to) : null
  if (field.type === "constant_declaration")
    return value && value.type !== "array_initializer" ? probeAround(value, to) : null
  const modifier = hasModifier(field, "static") ? "static " : ""
  return wrapping(field, (id) => [`${modifier}{ ${to.call(id)}; } `, ""])
}

function probeBefore(statement: SyntaxNode, { call }: Switches) {
  const whole = withLabels(statement)
  if (STATEMENT_LISTS.includes(whole.parent?.type ?? "")) return wrapping(whole, (id) => [`${call(id)}; `, ""])
  const verb = choiceServedBy(statement) ? "yield " : ""
  return wrapping(whole, (id) => [`{ ${call(id)}; ${verb}`, " }"])
}

/** Undefined for what is no statement. */
function probeOf(node: SyntaxNode, to: Switches): Wrap | null | undefined {
  const { type, parent } = node
  if (parent && isLambdaBody(node)) return probeInLambda(node, parent, to) ?? undefined
  if (type === "explicit_constructor_invocation" || type === "enum_constant") {
    const [first] = childrenOf(fieldOf(node, "arguments"))
    return first && probeAround(first, to)
  }
  if (FIELDS.includes(type)) {
    const hasValue = node.childrenForFieldName("declarator").some((one) => fieldOf(one, "value"))
    return hasValue ? probeOfField(node, to) : undefined
  }
  if (type === "local_variable_declaration") return parent?.type === "for_statement" ? undefined : probeBefore(node, to)
  const isChoice = type === "switch_expression" && parent?.type !== "expression_statement" && !givesValue(node)
  return isChoice || PLAIN.test(type) ? probeBefore(node, to) : undefined
}

/** Whether it ends an `if` that the compiler lets the code go past anyway. */
function endsGuard(jump: SyntaxNode) {
  const branch = jump.parent?.type === "block" ? jump.parent : jump
  const guard = branch.parent
  const condition = fieldOf(guard, "condition")
  if (guard?.type !== "if_statement" || !condition || fieldOf(guard, "alternative") || steersFlow(condition))
    return false
  // In a chain, the other branches may all assign a variable or return.
  const isChained = guard.parent?.type === "if_statement"
  return !isChained && !assignsFirst(branch)
}

function canBeLeftOut(node: SyntaxNode) {
  const [inner] = childrenOf(node)
  switch (node.type) {
    case "expression_statement":
      if (!inner || choiceServedBy(node) || inner.type === "switch_expression") return false
      return !assignsFirst(inner)
    case "return_statement":
      return (!inner || inner.type === "null_literal") && endsGuard(node)
    case "break_statement":
      return endsGuard(node) && closest(node, [...LOOPS, "switch_expression"])?.type !== "switch_expression"
    case "throw_statement":
    case "continue_statement":
      return endsGuard(node)
    default:
      return node.type === "enhanced_for_statement" || (isLambdaBody(node) && isVoid(node))
  }
}

const isVoid = ({ parent }: SyntaxNode) => parent !== null && resultOfLambda(parent) === "void"

function statementBreaks(node: SyntaxNode, to: Switches): PossibleBreak[] {
  if (canBeLeftOut(node)) return [to.removal(node)]
  const [thrown] = childrenOf(node)
  if (node.type !== "throw_statement" || !thrown) return []
  const other = `new ${textAt(thrown, "type") === "RuntimeException" ? "AssertionError" : "RuntimeException"}()`
  const replacement = mayBeCaught(node) ? `{ if (false) ${node.text} throw ${other}; }` : `throw ${other};`
  const wrap = wrapping(node, (id) => [`if (${to.call(id)}) throw ${other}; else `, ""])
  return [{ start: wrap.start, end: wrap.end, kind: "value", replacement, switch: wrap }]
}

/** A wrong guess costs a build, so a line keeps its guesses only where it has nothing else. */
function withoutNeedlessGuesses(statements: Statement[], lineAt: (index: number) => number) {
  const sure = statements.flatMap(({ breaks }) => breaks.filter(({ isGuess, kind }) => !isGuess && kind !== "boundary"))
  const served = new Set(sure.map(({ start }) => lineAt(start)))
  return statements.map((statement) => ({
    ...statement,
    breaks: statement.breaks.filter(({ isGuess, start }) => !isGuess || !served.has(lineAt(start))),
  }))
}

/** Every value has a break, so a line without one holds only the likes of `do {`, `.build()`, `break;` and `null`. */
function withInertLines(statement: Statement, lineAt: (index: number) => number): Statement[] {
  const broken = new Set(statement.breaks.map(({ start }) => lineAt(start)))
  const inert = statement.lines.filter((line) => !broken.has(line))
  const parts = [
    { ...statement, lines: [...broken] },
    { ...statement, lines: inert, breaks: [], isInert: true },
  ]
  return parts.filter(({ lines }) => lines.length > 0)
}

export function statementsOf(root: SyntaxNode, text: string, to: Switches, neededConstants: Set<string>) {
  const isFixed = (node: SyntaxNode) => DECLARATIONS.includes(node.type) && isPinned(node, neededConstants)
  // Any hash code is a right one.
  const isFree = (node: SyntaxNode) => textAt(closest(node, ["method_declaration"]), "name") === "hashCode"
  const found = statementsIn(root, {
    blocks: [...STATEMENT_LISTS, ...TYPE_BODIES, "switch_block"],
    isLeftOut: (node) => isLeftOut(node) || (node.type === "variable_declarator" && isFixed(node.parent ?? node)),
    statementAt(node) {
      if (FIELDS.includes(node.type) && isFixed(node)) return { probe: null }
      const probe = probeOf(node, to)
      return probe === undefined ? null : { probe }
    },
    breaksAt: (node) => (isFree(node) ? [] : [...statementBreaks(node, to), ...expressionBreaks(node, to)]),
  })
  const lineEnds = [...text.matchAll(/\n/g)].map(({ index }) => index)
  const lineAt = (index: number) => sortedIndex(lineEnds, index) + 1
  const [unwatched, watched] = partition(found, ({ probe }) => probe === null)
  const parts = watched.flatMap((statement) => withInertLines(statement, lineAt))
  return [...unwatched, ...withoutNeedlessGuesses(parts, lineAt)]
}
