/** The test files that a change most likely bears on. */
import { posix } from "node:path"
import { escapeRegExp, sumBy, uniq } from "es-toolkit"
import { isWithin } from "../../base/files/paths"
import type { Check, TestCase } from "../../protocol/checks"
import { fileKind, holdsCases, isTestFile, isThirdParty, languageOf } from "../../toolchains/file-kinds"
import type { SnapshotStore } from "../snapshots/store"
import { textOf } from "./content"
import { holdsTests } from "./split/reach"
import { locateTests } from "./test-locations"

const MOST_FILES_READ = 3000
/** Of the text of all tests, which stands in for their time. */
export const NEAREST_SHARE = 0.25
const TEST_AFFIX = /^test[_-]?|[._-]?(tests?|spec)$/gi
const NAMED_BY_FOLDER = /^(index|mod|lib|main|__init__)$/

export interface Concern {
  tree: string
  check: Check
  changed: string[]
  /** Tests that failed during this work, or before it. */
  failed: TestCase[]
}

function moduleOf(path: string) {
  const { name, dir } = posix.parse(path)
  return (NAMED_BY_FOLDER.test(name) ? posix.basename(dir) : name.replace(TEST_AFFIX, "")).toLowerCase()
}

async function testTextsOf(store: SnapshotStore, { tree, check }: Concern) {
  const files = [...(await store.list(tree))].filter(
    ([path]) => isWithin(check.dir, path) && holdsCases(path) && !isThirdParty(path),
  )
  const texts = new Map<string, string>()
  for (const [path, entry] of files.slice(0, MOST_FILES_READ)) {
    const text = await textOf(store, entry)
    if (isTestFile(path) || holdsTests(text, path)) texts.set(path, text)
  }
  return texts
}

/** Those named after a changed module, and then those that import one. */
function filesNear(texts: Map<string, string>, changed: string[]) {
  const sources = changed.filter((path) => fileKind(path) === "source" && languageOf(path) !== null)
  const modules = uniq(sources.map(moduleOf)).filter(Boolean)
  if (modules.length === 0) return []
  const imports = new RegExp(
    String.raw`\b(import|require|from|use)\b.*\b(${modules.map(escapeRegExp).join("|")})\b`,
    "i",
  )
  const paths = [...texts.keys()]
  return [
    ...paths.filter((path) => modules.includes(moduleOf(path))),
    ...paths.filter((path) => imports.test(texts.get(path) ?? "")),
  ]
}

/** The files of failed tests and those that changed, and then near ones while their `share` stays small. */
export async function testFilesConcerned(store: SnapshotStore, concern: Concern) {
  const { tree, changed, failed } = concern
  const texts = await testTextsOf(store, concern)
  const shareOf = (paths: Iterable<string>) =>
    sumBy([...paths], (path) => texts.get(path)?.length ?? 0) / sumBy([...texts.values()], ({ length }) => length)
  const ofFailed = failed.length > 0 ? failed.map(await locateTests(store, tree, changed)) : []
  const files = new Set([...ofFailed, ...changed].filter((path): path is string => texts.has(path ?? "")))
  for (const path of filesNear(texts, changed)) {
    if (files.has(path)) continue
    if (shareOf([...files, path]) > NEAREST_SHARE) break
    files.add(path)
  }
  return { files: [...files].sort(), share: shareOf(files) }
}
