import { createHash } from "node:crypto"
import { minBy, uniqBy } from "es-toolkit"
import { readSyntax } from "../../../base/syntax/tree"
import type { ReadSource, Statement } from "../../grading"
import { statementsIn } from "../../shared/sites"
import { expressionBreaks } from "./expression-breaks"
import { isLeftOut, TYPE } from "./left-out"
import { definitionOf } from "./runtime"
import { statementBreaks } from "./statement-breaks"
import { BLOCKS, statementAt } from "./statements"
import { type Dialect, subjectOf } from "./switches"

const TYPED = /\.[cm]?tsx?$/

const TYPESCRIPT = { untyped: (code: string) => `${code} as never`, nothing: "undefined!" }
const JAVASCRIPT = { untyped: (code: string) => code, nothing: "undefined" }

/** A line such as `return (` or `name:` only leads up to a value. It gets the break of that, stretched back to it. */
function withLeadingLines(statement: Statement, text: string, starts: number[]): Statement {
  const rangeOf = (line: number) => [starts[line - 1] ?? 0, starts[line] ?? text.length] as const
  // One that goes on after a closing bracket is part of the line on which that opened.
  const lines = statement.lines.filter((line, at) => {
    const [from, to] = rangeOf(line)
    const hasBreak = statement.breaks.some(({ start }) => start >= from && start < to)
    return at === 0 || hasBreak || !/^\s*[)\]}`]/.test(text.slice(from, to))
  })
  const stretched = lines.flatMap((line) => {
    const [from, to] = rangeOf(line)
    const later = statement.breaks.filter(({ start }) => start >= from)
    const next = minBy(later, ({ start }) => start)
    if (!next || next.start < to || next.kind === "removal") return []
    const start = from + text.slice(from, to).search(/\S/)
    return { ...next, start, replacement: text.slice(start, next.start) + next.replacement }
  })
  const breaks = uniqBy([...statement.breaks, ...stretched], ({ start, replacement }) => `${start} ${replacement}`)
  return { ...statement, lines, breaks, isInert: breaks.length === 0 }
}

export async function read(path: string, text: string): Promise<ReadSource> {
  // Scripts that are no modules share one scope.
  const name = `__parallax_${createHash("sha256").update(path).digest("hex").slice(0, 6)}`
  const isTyped = TYPED.test(path)
  const dialect: Dialect = { on: (id) => `${name}(${id})`, ...(isTyped ? TYPESCRIPT : JAVASCRIPT) }
  const grammar = !isTyped ? "javascript" : path.endsWith("x") ? "tsx" : "typescript"
  const statements = await readSyntax(grammar, text, (root) =>
    statementsIn(root, {
      blocks: BLOCKS,
      isLeftOut,
      mayNotParse: (node) =>
        TYPE.test(node.type) || (node.type === "export_statement" && /^export type /.test(node.text)),
      statementAt: (node) => statementAt(node, dialect),
      breaksAt: (node) => [...statementBreaks(node, dialect), ...expressionBreaks(node, dialect)],
    }),
  )
  const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)]
  // A switch around a condition hides what the compiler has learnt from it.
  const unchecked = { at: /^\uFEFF?(#!.*\r?\n)?/.exec(text)?.[0].length ?? 0, text: "// @ts-nocheck\n" }
  return {
    statements: statements.map((statement) => withLeadingLines(statement, text, starts)),
    // At the end it moves no line and comes before no directive. A declaration is hoisted, even in a cycle of imports.
    additions: (harness) => [
      ...(isTyped ? [unchecked] : []),
      { at: text.length, text: `\n;var ${subjectOf(dialect)};${definitionOf(name, harness)}\n` },
    ],
  }
}
