/** Reads a Python file for grading. */
import { union } from "es-toolkit"
import { childrenOf, descendantsOf, fieldOf, readSyntax, type SyntaxNode } from "../../../base/syntax/tree"
import type { ReadSource, Statement } from "../../grading"
import { statementsIn } from "../../shared/sites"
import { decoratorsOf, holds, isDocstring } from "./nodes"
import { bootOf } from "./runtime"
import { rulesFor } from "./statements"

/** A linter that a check runs beside its tests would stop at the probes. */
const NO_LINT = "\n# flake8: noqa\n# pylint: skip-file\n# mypy: ignore-errors\n# isort: skip_file\n"

/** The docstring and `from __future__` stay first. Where it can, the boot shares a line, so that lines keep their numbers. */
function placeOfBoot(root: SyntaxNode) {
  const statements = childrenOf(root)
  const staysFirst = (one: SyntaxNode, at: number) =>
    one.type === "future_import_statement" || (at === 0 && isDocstring(one))
  const last = statements.findLast(staysFirst)
  if (last) return { at: last.endIndex, before: "; ", after: "" }
  const [first] = statements
  const sharesLine = first?.type.startsWith("import_") === true
  return { at: first?.startIndex ?? root.endIndex, before: "", after: sharesLine ? "; " : "\n" }
}

const remembers = (definition: SyntaxNode) =>
  holds(definition, ["global_statement"]) || decoratorsOf(definition).some((one) => /cache|memo|once/i.test(one))

/** No node begins on the inner lines of a string, but their breaks do. */
const linesOfText = ({ breaks }: Statement, text: string) =>
  breaks.flatMap(({ start, replacement }) => (replacement ? [] : text.slice(0, start).split("\n").length))

export const read = (_path: string, text: string) =>
  readSyntax("python", text, (root): ReadSource => {
    const statements = statementsIn(root, rulesFor(root, text))
    for (const statement of statements) statement.lines = union(statement.lines, linesOfText(statement, text))
    const functions = descendantsOf(root, ["function_definition"])
    const remembering = functions.filter(remembers).flatMap((one) => fieldOf(one, "name")?.text ?? [])
    const { at, before, after } = placeOfBoot(root)
    return {
      statements,
      additions: (harness) => [
        { at, text: before + bootOf(harness, remembering) + after },
        { at: text.length, text: NO_LINT },
      ],
    }
  })
