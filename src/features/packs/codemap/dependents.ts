import { uniq, uniqBy } from "es-toolkit"
import { within } from "../../../base/files/paths"
import { count, some } from "../../../base/words"
import type { CodeEntity, IndexReport } from "../../../protocol/codemap"
import { fileKind } from "../../../toolchains/file-kinds"
import { asLine, linesWithin } from "../lines"
import { filesCalled, pathsIn } from "../mentions"
import { ownNameOf } from "./find"
import type { CodeGraph } from "./graph"
import { isMapped } from "./outline"

export const PREFLIGHT_BYTES = 1500
const MOST_FILES = 6
/** A name with more definitions than this points at no file. */
const MOST_DEFINITIONS = 2
const NAME = /(`?)([\p{ID_Start}_$][\p{ID_Continue}$]*(?:\.[\p{ID_Start}_$][\p{ID_Continue}$]*)*)(\(?)/gu

interface Question {
  criteria: string
  /** The rest of the preflight's text. */
  rest: string[]
  touched: string[]
}

/** The files that a preflight names by path or by something that they define, and then those that were touched. */
export function filesInQuestion(graph: CodeGraph, root: string, { criteria, rest, touched }: Question): string[] {
  const text = [criteria, ...rest].join("\n")
  const entities = [...graph.entities.values()]
  const files = entities.filter(({ type }) => type === "module").map(({ file }) => file)
  const byPath = pathsIn(text)
    .map((path) => filesCalled(path.startsWith("/") ? (within(root, path) ?? path) : path, files))
    .filter((found) => found.length <= MOST_DEFINITIONS)

  const names = namesIn(text)
  const wanted = new Set(names.map(({ name }) => name))
  const candidates = entities.filter(
    (one) =>
      one.type !== "module" && (wanted.has(one.name) || wanted.has(ownNameOf(one))) && fileKind(one.file) !== "test",
  )
  const isShared = ({ id }: CodeEntity) => graph.related(id, "imported by").length > 0
  const filesOf = ({ name, isCode }: (typeof names)[number]) => {
    const top = candidates.filter((one) => one.name === name && (isCode || isShared(one)))
    const found = top.length > 0 || !isCode ? top : candidates.filter((one) => ownNameOf(one) === name)
    const definers = uniq(found.map(({ file }) => file))
    return definers.length <= MOST_DEFINITIONS ? definers : []
  }
  const named = [...byPath.flat(), ...names.filter(({ isCode }) => isCode).flatMap(filesOf)]
  // A plain word may be a function's name by chance, so it counts only where nothing else names any source.
  const guessed = named.some((file) => fileKind(file) !== "test") ? [] : namesIn(criteria).flatMap(filesOf)
  return uniq([...named, ...touched.filter((file) => graph.entities.has(file)), ...guessed])
}

/** `isCode`: it is written as code is, such as `roundTax`, `add(` or in backticks. */
function namesIn(text: string) {
  const paths = pathsIn(text).filter((path) => path.includes("/") || isMapped(path))
  const prose = paths.reduce((left, path) => left.replaceAll(path, " "), text)
  return [...prose.matchAll(NAME)].flatMap(([, tick, name = "", bracket]) => {
    const isCode = Boolean(tick || bracket) || /.[\p{Lu}_.]/u.test(name)
    return uniq([name, ...name.split(".")]).map((part) => ({ name: part, isCode }))
  })
}

/** A line for each file, or null when there is nothing to say. */
export function describeDependents(graph: CodeGraph, files: string[], { problems }: IndexReport): string | null {
  const lines = files.slice(0, 10 * MOST_FILES).flatMap((file) => lineFor(graph, file) ?? [])
  if (lines.length === 0) return null
  const gaps = problems.length > 0 ? ` (${count(problems.length, "file")} not fully mapped)` : ""
  const shown = linesWithin([`From the code map${gaps}:`, ...lines.slice(0, MOST_FILES)], PREFLIGHT_BYTES - 50)
  const left = lines.length - (shown.length - 1)
  return [...shown, ...(left > 0 ? [`- ${count(left, "more file")}: ask parallax_code.`] : [])].join("\n")
}

function lineFor(graph: CodeGraph, file: string) {
  const all = graph.walk(file, "imported by", Infinity)
  if (all.length === 0) return fileKind(file) === "test" ? null : asLine(`- ${file}: no mapped file imports it.`, 400)
  const direct = all.filter(({ depth }) => depth === 1).map(({ id }) => id)
  const tests = direct.filter((path) => fileKind(path) === "test")
  const others = direct.filter((path) => fileKind(path) !== "test")
  const further = all.filter(({ depth }) => depth > 1).map(({ id }) => id)
  const subclasses = graph
    .walk(file, "defines", Infinity)
    .flatMap(({ id }) => graph.related(id, "inherited by"))
    .filter((subclass) => subclass.file !== file)
  const parts = [
    others.length > 0 && `imported by ${some(others, 5)}`,
    tests.length > 0 && `tested by ${some(tests, 3)}`,
    subclasses.length > 0 && `inherited by ${some(uniqBy(subclasses, ({ id }) => id).map(({ name }) => name))}`,
    further.length > 0 && `indirectly ${some(further, 2)}`,
  ]
  return asLine(`- ${file}: ${parts.filter(Boolean).join("; ")}.`, 600)
}
