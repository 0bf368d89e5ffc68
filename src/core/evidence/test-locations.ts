/** Finds where a test is written, since many reporters say so only for those that fail. */
import type { TestCase } from "../../protocol/checks"
import { isTestFile, mayHaveInlineTests } from "../../toolchains/file-kinds"
import type { SnapshotStore } from "../snapshots/store"
import { textOf } from "./content"
import { titleOf } from "./names"

const MAX_FILES = 3000
const DEFINITION =
  /\b(?:it|test|specify|Run)(?:\.\w+)*\(\s*(["'`])((?:(?!\1)[^\\\n]|\\.){1,500})\1|\b(?:def|fn|func|void|fun)\s+(\w+)\s*[(<]/g

/** The line of each title that `text` defines. */
function titlesIn(text: string) {
  const lines = new Map<string, number>()
  let [line, at] = [1, 0]
  for (const match of text.matchAll(DEFINITION)) {
    line += text.slice(at, match.index).split("\n").length - 1
    at = match.index
    const title = match[3] ?? match[2]?.replace(/\\(.)/g, "$1").trim() ?? ""
    if (!lines.has(title)) lines.set(title, line)
  }
  return lines
}

const spellings = (test: TestCase) => [titleOf(test), titleOf(test).replace(/\[.*/, "")]

export function lineOfTest(text: string, test: TestCase) {
  const lines = titlesIn(text)
  return spellings(test)
    .map((title) => lines.get(title))
    .find(Boolean)
}

export type TestLocator = (test: TestCase) => string | undefined

/** Where one title is in several files, a changed one is the likeliest to be meant. */
export async function locateTests(store: SnapshotStore, tree: string, changed: string[]): Promise<TestLocator> {
  const entries = await store.list(tree)
  const isChanged = new Set(changed)
  const paths = [...entries.keys()]
    .filter((path) => isTestFile(path) || mayHaveInlineTests(path))
    .sort((a, b) => Number(isChanged.has(b)) - Number(isChanged.has(a)))
    .slice(0, MAX_FILES)
  const testFiles = new Map<string, string[]>()
  for (const path of paths) {
    for (const title of titlesIn(await textOf(store, entries.get(path))).keys()) {
      testFiles.set(title, [...(testFiles.get(title) ?? []), path])
    }
  }
  return (test) => {
    const found = spellings(test).flatMap((title) => testFiles.get(title) ?? [])
    if (test.file && entries.has(test.file) && (found.includes(test.file) || found.length === 0)) return test.file
    return found[0]
  }
}
