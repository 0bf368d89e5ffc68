// What a coverage tool says of a clean checkout. No code of Parallax takes part.
//
// A reference takes `{ path, line, code }`. It gives `{ statement, ran }` for the statement that holds that line,
// where `statement` is its first line, and nothing where the tool knows of none.
import { readFile } from "node:fs/promises"
import { join, posix } from "node:path"
import { maxBy } from "es-toolkit"
import { ParallaxError } from "../../src/base/errors"
import { cached, inFreshCheckout, runStep, whyItFails } from "../oracle/truth"
import { sourceAt } from "./sources"

const REPORT = "coverage.out"

/** c8 takes each line for a statement. */
function fromIstanbul(files, root) {
  return ({ path, line }) => {
    const { statementMap = {}, s: counts } = files[join(root, path)] ?? {}
    const id = Object.keys(statementMap).findLast((key) => statementMap[key].start.line === line)
    return id && { statement: line, ran: counts[id] > 0 }
  }
}

/** It lists the first line of each statement, so any other line goes with the nearest one above it. */
function fromCoveragePy({ files }) {
  return ({ path, line }) => {
    const { executed_lines: executed = [], missing_lines: missing = [] } = files[path] ?? {}
    const above = [...executed, ...missing].filter((first) => first <= line)
    const statement = maxBy(above, (first) => first)
    return statement && { statement, ran: executed.includes(statement) }
  }
}

/** A line goes with the block in which its code begins. Each test binary lists every block. */
function fromGoProfile(profile, module) {
  const blocks = [...profile.matchAll(/^(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ (\d+)$/gm)].map(([, file, ...numbers]) => {
    const [firstLine, firstColumn, lastLine, endColumn, count] = numbers.map(Number)
    return { file, firstLine, firstColumn, lastLine, endColumn, count }
  })
  return ({ path, line, code }) => {
    const column = /^\s*(\}\s*else\s+)?/.exec(code)[0].length + 1
    const around = blocks.filter(
      (block) =>
        block.file === posix.join(module, path) &&
        (line - block.firstLine || column - block.firstColumn) >= 0 &&
        (line - block.lastLine || column - block.endColumn) < 0,
    )
    return around.length > 0 ? { statement: line, ran: around.some(({ count }) => count > 0) } : undefined
  }
}

async function cover({ clone, id }, root) {
  for (const step of ["setup", "coverage"]) {
    const run = await runStep(clone, step, root)
    if (!run.passed)
      throw new ParallaxError(`${clone.name} ${id} passes its tests, but ${whyItFails({ ...run, step })}`)
  }
  const report = await readFile(join(root, REPORT), "utf8").catch(() => {
    throw new ParallaxError(`The oracle.coverage of ${clone.path} must write its report to ${REPORT}.`)
  })
  return { root, report }
}

/** Undefined for a clone that names no coverage tool. */
export async function referenceOf(commit, cache) {
  const { clone, tree } = commit
  const { setup, coverage } = clone.way
  if (!coverage) return undefined
  const { root, report } = await cached(cache, [tree, setup, coverage], () =>
    inFreshCheckout(clone, commit, (folder) => cover(commit, folder)),
  )
  if (report.startsWith("mode:"))
    return fromGoProfile(report, /^module (\S+)/m.exec(await sourceAt(commit, "go.mod"))[1])
  const json = JSON.parse(report)
  return json.meta ? fromCoveragePy(json) : fromIstanbul(json, root)
}
