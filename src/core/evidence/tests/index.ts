/** What a change does to the tests, going by their syntax trees. */
import { posix } from "node:path"
import { type Entry, type FileEdit, NOT_STORED, sameEntry } from "../../../protocol/content"
import { fileKind, inFixtureFolder, languageOf, mayHaveInlineTests } from "../../../toolchains/file-kinds"
import { isBlank } from "../../../toolchains/shared/text"
import type { SnapshotStore } from "../../snapshots/store"
import { isTooLarge, textOf } from "../content"
import type { Split } from "../split"
import { compareFiles, type Comparison } from "./compare"
import { type Difference, differenceOfLines } from "./differences"
import { marksTestsInSource, readTests, type TestFile } from "./read"
import { declaredIn, renamingInSource, without } from "./renames"

export interface TestComparison extends Comparison {
  /** The changed files of test code, as they are now. */
  files: TestFile[]
}

/** One file's two versions. Null where it does not exist. */
export interface Versions {
  path: string
  before: string | null
  after: string | null
}

const ABOUT_TESTS = /(^|\/)(README[^/]*|\.git(ignore|attributes|keep)|\.(editorconfig|eslintrc[^/]*))$/

const stepsOf = (path: string) => [...posix.dirname(path).split("/"), posix.parse(path).name]

function whatSourceDid(source: Versions[]) {
  const texts = (side: "before" | "after") => source.map((file) => file[side] ?? "")
  const leftItsFile = source.flatMap(({ before, after }) => [
    ...without(declaredIn(before ?? ""), declaredIn(after ?? "")),
  ])
  const stepsIn = (files: Versions[]) => new Set(files.flatMap(({ path }) => stepsOf(path)))
  const [removed, added] = [
    source.filter(({ after }) => after === null),
    source.filter(({ before }) => before === null),
  ]
  const { gone, fresh } = renamingInSource(texts("before"), texts("after"))
  return {
    // A module goes by the name of its file or folder.
    gone: new Set([...gone, ...without(stepsIn(removed), stepsIn(added))]),
    fresh: new Set([...fresh, ...without(stepsIn(added), stepsIn(removed))]),
    moved: new Set([...leftItsFile, ...stepsIn(removed)]),
    added: new Set(added.map(({ path }) => posix.parse(path).name)),
  }
}

/** `tests` may include source files that hold tests. Pure, but for loading its parsers. */
export async function compareVersions(tests: Versions[], source: Versions[]): Promise<TestComparison> {
  const [old, files]: [TestFile[], TestFile[]] = [[], []]
  const ofData: Difference[] = []
  for (const { path, before, after } of tests) {
    const isSource = source.some((file) => file.path === path)
    const read = (text: string | null) => (inFixtureFolder(path) ? null : readTests(path, text ?? "", { isSource }))
    const [had, has] = [await read(before), await read(after)]
    if (had && has) {
      if (before !== null) old.push(had)
      if (after !== null) files.push(has)
    } else if (before !== null) {
      const difference = differenceOfLines(path, before, after, languageOf(path) !== null)
      if (difference) ofData.push(difference)
    }
  }
  const helpers = new Set(tests.flatMap(({ path, before }) => (before === null ? posix.parse(path).name : [])))
  const comparison = compareFiles(old, files, { ...whatSourceDid(source), helpers })
  return { ...comparison, files, differences: [...comparison.differences, ...ofData] }
}

/** What cannot be shown stands for itself by its hash. */
async function shownText(store: SnapshotStore, entry: Entry | null) {
  if (!entry) return null
  const text = await textOf(store, entry)
  const isOpaque =
    entry.mode === NOT_STORED ||
    text.includes("\0") ||
    text.includes("\ufffd") ||
    (text === "" && (await isTooLarge(store, entry)))
  return isOpaque ? `(no text: ${entry.blob.slice(0, 12)})\n` : text.replace(/^\ufeff/, "")
}

/** The lines of a source file that belong to none of the tests that can be parsed in it. */
async function besideTests(store: SnapshotStore, path: string, entry: Entry | null) {
  const text = await textOf(store, entry)
  const file = mayHaveInlineTests(path) ? await readTests(path, text, { isSource: true }) : null
  if (!file) return text
  const parsed = [...[...file.tests, ...file.shared].map(({ statement }) => statement), ...file.imports]
  const isParsed = (number: number) => parsed.some(({ line, endLine }) => line <= number && number <= endLine)
  return text
    .split("\n")
    .map((line, index) => (isParsed(index + 1) ? "" : line))
    .join("\n")
}

export async function compareTests(store: SnapshotStore, { edits, testEdits, oldCode }: Split) {
  const versionsOf = async (path: string, before: Entry | null, after: Entry | null): Promise<Versions> => ({
    path,
    before: await shownText(store, before),
    after: await shownText(store, after),
  })
  const ofTests = testEdits.filter(({ role, path }) => role === "test" && !ABOUT_TESTS.test(path))
  const ofSource = edits.filter(({ path }) => oldCode.has(path) && fileKind(path) === "source")
  const withInlineTests: FileEdit[] = []
  for (const edit of ofSource.filter(({ before }) => before)) {
    const isUnsplit = mayHaveInlineTests(edit.path) ? !edit.after : marksTestsInSource(await textOf(store, edit.before))
    if (isUnsplit) withInlineTests.push(edit)
  }
  if (ofTests.length + withInlineTests.length === 0) return compareVersions([], [])

  const isMovedData = ({ path, before, after }: FileEdit) =>
    !after && languageOf(path) === null && ofTests.some((other) => !other.before && sameEntry(other.after, before))
  const [tests, source]: [Versions[], Versions[]] = [[], []]
  const isParsed = ({ path }: FileEdit) => !oldCode.has(path) || mayHaveInlineTests(path)
  for (const edit of [...ofTests.filter(isParsed), ...withInlineTests])
    if (!isMovedData(edit)) tests.push(await versionsOf(edit.path, edit.before, edit.after))
  for (const { path, before, after } of ofSource) source.push(await versionsOf(path, before, after))
  const comparison = await compareVersions(tests, source)
  const isSaid = (path: string) => comparison.differences.some(({ files }) => files.includes(path))
  for (const { path, original, after } of ofTests.filter((edit) => oldCode.has(edit.path) && !isSaid(edit.path))) {
    // Its original is the present file with the examples of its documentation as they were.
    const [had, has] = [await besideTests(store, path, original), await besideTests(store, path, after)]
    const examples = differenceOfLines(path, had, has, false)
    if (examples?.before.some((line) => !isBlank(line)))
      comparison.differences.push({ ...examples, isSure: !mayHaveInlineTests(path) })
  }
  return comparison
}
