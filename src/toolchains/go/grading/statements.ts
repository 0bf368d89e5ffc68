/** Which nodes of a file are statements, and where their probes go. */
import { childrenOf, fieldOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { Statement, Wrap } from "../../grading"
import { statementsIn, wrapping } from "../../shared/sites"
import { expressionBreaks } from "./expression-breaks"
import { decidesNothing, isDuration, isLeftOut, isUnseen } from "./left-out"
import { on } from "./runtime"
import { statementBreaks } from "./statement-breaks"
import { isStatement, valuesIn } from "./switches"
import { bodyOf, calleeOf, CASES, closest, endedBy, endsFunction, isA, isField, isZero } from "./syntax"
import { needsItsLabel, resultsAround, SWITCHES } from "./syntax"
import { droppableIn } from "./uses"

const GROUPS = ["var_declaration", "const_declaration", "labeled_statement", "block", "empty_statement"]
/** Declaring one of these only makes room, or names an error. */
const EMPTY_VALUE = /^(nil|&?(\[\])?[\w.]+\{\}|make\(\[\].*, 0(, .*)?\)|new\([\w.]+\))$/

const before = (node: SyntaxNode) => wrapping(node, (id) => [`${on(id)}; `, ""])
const at = (index: number, text: (id: number) => string): Wrap => ({
  start: index,
  end: index,
  around: (id) => [text(id), ""],
})

function probeFor(node: SyntaxNode): Wrap | null {
  if (isA(node, "const_spec")) return null
  if (isA(node, "var_spec")) {
    const declaration = closest(node, ["var_declaration"]) ?? node
    return isStatement(declaration) ? before(declaration) : at(declaration.endIndex, (id) => `; var _ = ${on(id)}`)
  }
  if (isA(node, ...CASES)) {
    const colon = node.children.find((child) => child?.type === ":")
    return colon ? at(colon.endIndex, (id) => ` ${on(id)};`) : null
  }
  if (isField(node, "alternative")) return wrapping(node, (id) => [`{ ${on(id)}; `, " }"])
  return before(node.parent && needsItsLabel(node) ? node.parent : node)
}

/** Whether there is nothing in the statement's own code that a test could hold. */
function isInert(node: SyntaxNode) {
  const parts = childrenOf(node)
  switch (node.type) {
    case "var_spec":
    case "short_var_declaration":
      return childrenOf(valuesIn(node)).every(
        (value) =>
          EMPTY_VALUE.test(value.text) ||
          (isA(value, "func_literal") && isA(closest(node, ["block", "source_file"]), "source_file")) ||
          isDuration(value) ||
          /^(errors\.New|fmt\.Errorf)$/.test(calleeOf(value)),
      )
    case "return_statement":
      if (
        fieldOf(closest(node, ["method_declaration"]), "name")?.text === "Error" &&
        resultsAround(node).join() === "string"
      )
        return true
      return (
        endsFunction(node) && childrenOf(parts[0]).every(({ text }) => isZero(text) && !/^(false|0|"")$/.test(text))
      )
    case "continue_statement":
      return parts.length === 0 && isA(endedBy(node), "for_statement")
    case "break_statement":
      return parts.length === 0 && isA(endedBy(node, ["if_statement"]), ...CASES)
    case "for_statement":
      return (
        decidesNothing(node) ||
        (!isA(parts[0], "range_clause") && !fieldOf(parts[0], "condition") && isA(parts[0], "block", "for_clause"))
      )
    case "if_statement":
      return decidesNothing(node)
    case "communication_case":
      return bodyOf(node).length === 0
    default:
      return isA(node, ...SWITCHES, "default_case", "fallthrough_statement") || isUnseen(node)
  }
}

const isGraded = (node: SyntaxNode) =>
  isA(node, "var_spec", "const_spec", ...CASES) || (isStatement(node) && !isA(node, ...GROUPS))

export function statementsOf(root: SyntaxNode, text: string): Statement[] {
  const source = { text, canDrop: droppableIn(root) }
  const unbreakable = new Set<number>()
  function ownerOf(node: SyntaxNode): SyntaxNode {
    return !node.parent || isGraded(node) ? node : ownerOf(node.parent)
  }
  return statementsIn(root, {
    blocks: ["block", "statement_list"],
    isLeftOut,
    statementAt(node) {
      if (!isGraded(node)) return null
      const statement = { probe: probeFor(node), isInert: isInert(node) }
      if (statement.isInert || !statement.probe) unbreakable.add(node.id)
      return statement
    },
    breaksAt(node) {
      const owner = ownerOf(node)
      if (unbreakable.has(owner.id)) return []
      return owner.id === node.id ? statementBreaks(node, source) : expressionBreaks(node, source)
    },
  })
}
