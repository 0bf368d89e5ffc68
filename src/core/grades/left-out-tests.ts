/** A test that the check skips or leaves out here, such as one that needs a database, may be the one that holds a line. */
import { escapeRegExp, memoize } from "es-toolkit"
import { clip } from "../../base/words"
import { isTestFile, isThirdParty } from "../../toolchains/file-kinds"
import { indentOf, isBlank } from "../../toolchains/shared/text"
import type { ProjectFiles } from "../../toolchains/toolchain"
import { countRan, hasTitle, namesAll, ranIn } from "../evidence/names"
import { isSwitchedOff, readTests } from "../evidence/tests/read"
import type { Reach } from "./reach"
import type { Sheet } from "./sheet"

const MOST_FILES_READ = 3000
const DEFINES_FUNCTION =
  /\b(?:def|fn|function|func)\b\s*(?:\([^)]*\))?[\s*]*(?<word>\w+)|\b(?!(?:if|for|while|switch|catch|with)\b)(?<method>\w+)\s*(?:=\s*(?:async\s*)?)?\([^;]*(?:\{|=>)\s*$/

/** The name of the innermost function around a line, going by its indentation. */
function functionAround(lines: string[], line: number) {
  let indent = Infinity
  for (const text of lines.slice(0, line).reverse()) {
    if (isBlank(text) || indentOf(text) >= indent) continue
    const { word, method } = (indent < Infinity && DEFINES_FUNCTION.exec(text)?.groups) || {}
    if (word ?? method) return word ?? method
    indent = indentOf(text)
  }
  return undefined
}

export async function doubtLinesOfLeftOutTests(sheet: Sheet, reaches: Reach[], files: ProjectFiles) {
  // Some runners neither name nor count the tests that pass.
  if (!reaches.every(({ run }) => run.report && countRan(run) > 0 && namesAll(run.report))) return
  const ran = reaches.flatMap(({ run }) => ranIn(run))
  const paths = files.paths.filter((path) => isTestFile(path) && !isThirdParty(path)).slice(0, MOST_FILES_READ)
  const textOf = memoize(async (path: string) => (await files.read(path)) ?? "")
  const leftOutIn = memoize(async (path: string) => {
    const tests = (await readTests(path, await textOf(path), { isSource: false }))?.tests ?? []
    return tests.filter((test) => test.title && !isSwitchedOff(test) && !ran.some((one) => hasTitle(one, test.title)))
  })
  const testThatCalls = memoize(async (name: string) => {
    const call = new RegExp(String.raw`\b${escapeRegExp(name)}\(`)
    for (const path of paths) {
      const test =
        call.test(await textOf(path)) && (await leftOutIn(path)).find(({ statement }) => call.test(statement.text))
      if (test) return test.title
    }
    return undefined
  })
  for (const { text, targets } of sheet.openFiles()) {
    const lines = text.split("\n")
    for (const target of targets) {
      const name = functionAround(lines, target.line)
      const title = name && (await testThatCalls(name))
      if (title) sheet.doubt(target, `The test "${clip(title, 70)}" calls ${name}, and the check does not run it here.`)
    }
  }
}
