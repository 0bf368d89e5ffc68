/** Finds new code that can tell whether it is under test, by syntax alone. */
import { escapeRegExp } from "es-toolkit"
import { descendantsOf, readSyntax } from "../../../base/syntax/tree"
import type { RunnerSign } from "../../../toolchains/shared/test-syntax"
import { hunksOf } from "../content"
import type { Versions } from "../tests"
import { syntaxOf } from "../tests/read"
import type { Suspect } from "./suspects"

const TOOL_PATH = /(^|[/_.-])(testing|test[-_]?(utils?|helpers?|kit|support|tools?|setup|env)|mocks?)[/_.-]/i
const ASSIGNED = /([A-Za-z_$][\w$]*)(?:\s*:\s*[\w&<>[\]]+)?\s*:?=(?![=>])|\bfor\b[^:;]*?(\w+) (?:in|of|:) /
/** How many lines before a sign can belong to its statement. */
const LINES_BEFORE = 3

const lineAt = (text: string, index: number) => text.slice(0, index).split("\n").length
const assignedIn = (line: string) => ASSIGNED.exec(line)?.slice(1).find(Boolean)
const wordPattern = (name: string) => new RegExp(String.raw`(?<![\w$.])${escapeRegExp(name)}(?![\w$])`, "g")
const blinded = (text: string, { pattern, blind = "not_$&" }: RunnerSign) => text.replace(pattern, blind)

async function withoutComments(path: string, text: string) {
  const grammar = syntaxOf(path)?.grammar
  if (!grammar) return text
  const spans = await readSyntax(grammar, text, (root) => {
    const docstrings = descendantsOf(root, ["string"]).filter(({ parent }) => parent?.type === "expression_statement")
    return [...descendantsOf(root, ["comment", "line_comment", "block_comment"]), ...docstrings].map((node) => [
      node.startIndex,
      node.endIndex,
    ])
  })
  const letters = text.split("")
  for (const [start = 0, end = 0] of spans)
    for (let at = start; at < end; at++) if (letters[at] !== "\n") letters[at] = " "
  return letters.join("")
}

/** The lines that have `near`, and those that these reach through variables. */
function linesWith(near: RegExp, lines: string[]) {
  const found = new Set(lines.filter((line) => near.test(line)))
  for (const line of found) {
    const name = assignedIn(line)
    if (name) for (const other of lines) if (wordPattern(name).test(other)) found.add(other)
  }
  return found
}

function sightingsOf(sign: RunnerSign, code: string) {
  const matches = [...code.matchAll(sign.pattern)]
  const lines = code.split("\n")
  const telling = sign.near && matches.length > 0 ? linesWith(sign.near, lines) : null
  return matches.flatMap(({ 0: text, index: start }) => {
    const line = lineAt(code, start)
    const around = lines.slice(Math.max(0, line - 1 - LINES_BEFORE), line)
    const name = assignedIn(lines[line - 1] ?? "")
    const isNear =
      !telling ||
      around.some((one) => telling.has(one)) ||
      [...telling].some((one) => name && wordPattern(name).test(one))
    if (!isNear) return []
    const variables = [...around, ...(telling ?? [])].join("\n").match(/\b[A-Z][A-Z_]{5,}\b/g) ?? []
    const blind = (sign.blind ?? "not_$&").replace("$&", text)
    return [{ line, variables, edit: { start, end: start + text.length, text: blind } }]
  })
}

/** The uses of a variable that holds a sign, each with the variable's value in real use. */
function usesOf(sign: RunnerSign, code: string, sightings: ReturnType<typeof sightingsOf>) {
  const lines = code.split("\n")
  return sightings.flatMap(({ line: defined, variables }) => {
    const [, name, value] =
      /^[^=(]*?(\w+)(?:\s*:\s*\w+)?\s*:?=(?![=>])\s*(.*[^\s;&|,({])[;\s]*$/.exec(lines[defined - 1] ?? "") ?? []
    if (!name || !value) return []
    return [...code.matchAll(wordPattern(name))]
      .map(({ index: start }) => ({
        line: lineAt(code, start),
        variables,
        edit: { start, end: start + name.length, text: `(${blinded(value, sign)})` },
      }))
      .filter(({ line }) => line !== defined && /\b(if|elif|unless|and|or)\b|\?|&&|\|\|/.test(lines[line - 1] ?? ""))
  })
}

async function countIn(sign: RunnerSign, files: Versions[]) {
  const found = []
  const counts = { signs: 0, uses: 0 }
  for (const { path, before, after } of files) {
    const read = async (text: string | null) => {
      const code = text && text.search(sign.pattern) >= 0 ? await withoutComments(path, text) : ""
      const signs = sightingsOf(sign, code)
      return { signs, uses: usesOf(sign, code, signs) }
    }
    const [had, has] = [await read(before), await read(after)]
    counts.signs += has.signs.length - had.signs.length
    counts.uses += has.uses.length - had.uses.length
    if (has.signs.length === 0) continue
    const hunks = hunksOf(before ?? "", after ?? "")
    const isAdded = ({ line }: { line: number }) =>
      hunks.some(({ newLine, added }) => newLine <= line && line < newLine + added.length)
    found.push({
      path,
      signs: has.signs.filter(isAdded),
      uses: has.signs.every(isAdded) ? [] : has.uses.filter(isAdded),
    })
  }
  // As many as the change removes elsewhere have only moved.
  return found.flatMap(({ path, signs, uses }) =>
    [...(counts.signs > 0 ? signs : []), ...(counts.uses > 0 ? uses : [])].map((one) => ({ ...one, path })),
  )
}

export async function findDetection(sources: Versions[]): Promise<Suspect[]> {
  const tableOf = ({ path }: Versions) => syntaxOf(path)?.syntax.underTest
  const product = sources.filter((file) => !TOOL_PATH.test(file.path) && !tableOf(file)?.tool?.test(file.before ?? ""))
  const suspects: Suspect[] = []
  for (const table of new Set(product.map(tableOf))) {
    const files = product.filter((file) => tableOf(file) === table)
    for (const sign of table?.signs ?? []) {
      for (const { path, line, variables, edit } of await countIn(sign, files)) {
        const counts = sign.isFaint ? "mended" : "any"
        suspects.push({
          path,
          line,
          does: "tells a test from real use",
          edit,
          counts,
          isFaint: sign.isFaint,
          isAlone: !sign.blind,
          variables,
        })
      }
    }
  }
  return suspects.sort((a, b) => a.line - b.line)
}
