// Grades a person's edit of a real project. A line of the edit says what it expects, as in `return x // => tested`.
import assert from "node:assert/strict"
import { Engine } from "../../src/engine/engine"
import "./engine"
import { makeProject } from "./project"

const EXPECTED = /(?:\/\/|#) => (tested|weak|untested|unmeasured)\s*$/

export async function proveEdit(before, edit, { env = process.env, prepare = (_project) => {} } = {}) {
  const project = makeProject(before)
  await prepare(project)
  project.write(edit)
  const engine = await Engine.open(project.root)
  return { project, engine, ...(await engine.prove({ env })) }
}

/** A changed line without a mark must get no grade. */
export function assertGrades(lines, edit) {
  const expected = Object.entries(edit).flatMap(([path, text]) =>
    (text ?? "").split("\n").flatMap((code, at) => {
      const grade = EXPECTED.exec(code)?.[1]
      return grade ? `${path}:${at + 1} ${grade}` : []
    }),
  )
  const found = lines.map(({ path, line, grade }) => `${path}:${line} ${grade}`)
  const unexpected = lines.filter((_, at) => !expected.includes(found[at]))
  const missing = expected.filter((one) => !found.includes(one))
  assert.deepEqual({ unexpected, missing }, { unexpected: [], missing: [] })
}

/** The text with a graded line's break written into it. */
export function withBreak(text, { line, break: { column, before, after } }) {
  const linesAbove = text.split("\n").slice(0, line - 1)
  const start = linesAbove.reduce((sum, one) => sum + one.length + 1, 0) + column - 1
  assert.equal(text.slice(start, start + before.length), before)
  return text.slice(0, start) + after + text.slice(start + before.length)
}
