/** Sorts what became of the test code into what asks for the same, and what may ask for less. Pure. */
import type { Statement } from "../../../base/syntax/statements"
import { isRunnerPlugin } from "../../../toolchains/file-kinds"
import { bareCode, patchesShared } from "../split/patches"
import { changedLines, type Difference, differenceOf } from "./differences"
import { Fit, isAssertion, letsOff, overrides, replacesMethod, runsAlone, skips, stubs, worstOf } from "./fit"
import { fitOfImports, type Modules } from "./imports"
import { fingerprintOf, nameDeclaredBy, type Pairing, pairShared, pairTests } from "./pairing"
import { isSwitchedOff, type Piece, type TestFile, withNested } from "./read"
import { type Renaming, renamingWithin, wordsIn } from "./renames"

export interface Comparison {
  differences: Difference[]
  added: Piece[]
  /** The new title of each test that has another. */
  retitled: Map<string, string>
  /** Files whose tests follow a rename or a move in the source. */
  following: Set<string>
  /** Files whose syntax shows that their old tests ask for all that they did. That counts only where no run can tell. */
  intact: Set<string>
  /** Those that follow, and the files in which old tests were moved, renamed or reformatted. */
  rearranged: Set<string>
}

const textOf = (pieces: { text: string }[]) => pieces.map(({ text }) => text).join("\n")
const namesIn = (pieces: { text: string }[]) => wordsIn(pieces.map(({ text }) => bareCode(text)).join(" "))

const isInScopeOf = (piece: Piece, { file, around }: Piece) =>
  piece.file === file && around.every((suite) => piece.around.includes(suite))

/** `users` are the old tests and shared code in its scope. */
function fitOfAddedCode({ statement }: Piece, users: Statement[], oldFile: TestFile): Fit {
  if (users.length === 0) return Fit.kept
  const name = nameDeclaredBy(statement)
  const isNewName = name !== undefined && !namesIn([oldFile]).has(name)
  const isFunction = statement.parts.some(({ isList }) => !isList)
  // A runner may call a marked function, or a method of a test's class, unasked.
  if (isNewName && isFunction) {
    if (/^set_?up/i.test(name)) return skips(statement) ? Fit.changed : Fit.doubtful
    return statement.marks.length > 0 ? Fit.doubtful : Fit.kept
  }
  const hidesName = name !== undefined && !isNewName && namesIn(users).has(name)
  if (hidesName || skips(statement) || letsOff(statement) || overrides(statement, users)) return Fit.changed
  return isAssertion(statement) || (isNewName && !statement.code.includes("(")) ? Fit.kept : Fit.doubtful
}

/** A new test can replace an old one of its name, or leave something changed for those after it. */
function fitOfAddedTest({ file, title, around, statement }: Piece, oldTests: Piece[]): Fit {
  const inFile = oldTests.filter((test) => test.file === file)
  const isFunction = title !== "" && !statement.code.includes('"')
  const isTwin = (old: Piece) =>
    old.title === title && old.around.at(-1) === around.at(-1) && old.statement.code === statement.code
  if (isFunction && inFile.some(isTwin)) return Fit.changed
  // A runner may take a file's own tests before those of its suites.
  const mayRunFirst = inFile.some((old) => old.statement.line > statement.line || old.around.length > around.length)
  return mayRunFirst && patchesShared(statement.text, file.path) ? Fit.doubtful : Fit.kept
}

/** What a runner loads unasked reaches every test, though it stands in a new file. */
function fitOfAddedPlugin({ statement }: Piece): Fit {
  const isFunction = statement.parts.some(({ isList }) => !isList) && nameDeclaredBy(statement) !== undefined
  const alwaysRuns = !isFunction || statement.marks.some(({ code }) => code.includes("autouse=True"))
  return alwaysRuns && withNested(statement).some((one) => stubs(one) || replacesMethod(one)) ? Fit.changed : Fit.kept
}

function differencesOfShared(shared: Pairing, tests: Pairing, before: TestFile[], after: TestFile[]) {
  const kept = [...tests.pairs, ...shared.pairs]
  const ofAdded = shared.added.flatMap((now) => {
    const oldFile = before.find(({ path }) => path === now.file.path)
    const users = kept.filter((pair) => isInScopeOf(pair.now, now)).map((pair) => pair.now.statement)
    const fits = [
      oldFile ? fitOfAddedCode(now, users, oldFile) : Fit.kept,
      isRunnerPlugin(now.file.path) ? fitOfAddedPlugin(now) : Fit.kept,
    ]
    return differenceOf(null, now, worstOf(fits))
  })

  const mentioned = namesIn(after)
  const everywhere = new Set(after.flatMap((file) => file.shared.map(fingerprintOf)))
  function fitOfRemoved(old: Piece): Fit {
    const name = nameDeclaredBy(old.statement)
    if (isSwitchedOff(old) || skips(old.statement) || letsOff(old.statement)) return Fit.kept
    if (name !== undefined && !mentioned.has(name) && old.statement.marks.length === 0) return Fit.doubtful
    if (name === undefined && withNested(old.statement).some(isAssertion)) return Fit.changed
    // Several files may have repeated what one now holds for all.
    if (everywhere.has(fingerprintOf(old))) return Fit.kept
    const servesOldTests = old.file.tests.length === 0 || tests.pairs.some((pair) => isInScopeOf(pair.old, old))
    return servesOldTests ? Fit.changed : Fit.doubtful
  }
  return [
    ...shared.pairs.flatMap(({ old, now, fit }) => differenceOf(old, now, fit)),
    ...ofAdded,
    ...shared.removed.flatMap((old) => differenceOf(old, null, fitOfRemoved(old), placeOfRemoved(old, kept, after))),
  ]
}

/** The line that now follows what stood before it. Undefined when its file is gone. */
function placeOfRemoved({ file: { path }, statement }: Piece, kept: Pairing["pairs"], after: TestFile[]) {
  const file = after.find((other) => other.path === path)
  const ends = kept
    .filter(({ old, now }) => now.file === file && old.file.path === path && old.statement.line < statement.line)
    .map(({ now }) => now.statement.endLine + 1)
  return file && Math.min(ends.length > 0 ? Math.max(...ends) : statement.line, file.text.trimEnd().split("\n").length)
}

function differenceOfImports(old: Statement[], { path, imports }: TestFile, fit: Fit): Difference[] {
  if (fit === Fit.kept) return []
  const lines = changedLines(textOf(old), { text: textOf(imports), line: imports[0]?.line ?? 1 })
  return [{ ...lines, kind: "test-changed", files: [path], title: "", isSure: fit === Fit.changed }]
}

export function compareFiles(before: TestFile[], after: TestFile[], source: Renaming & Modules): Comparison {
  const renamings = { source, tests: renamingWithin(textOf(before), textOf(after)) }
  const tests = pairTests(
    before.flatMap((file) => file.tests),
    after.flatMap((file) => file.tests),
    renamings,
  )
  const shared = pairShared(
    before.flatMap((file) => file.shared),
    after.flatMap((file) => file.shared),
    renamings,
  )
  const kept = [...tests.pairs, ...shared.pairs]
  const following = new Set(kept.flatMap(({ now, followsSource }) => (followsSource ? now.file.path : [])))
  const differences = [
    ...tests.pairs.flatMap(({ old, now, fit }) => (isSwitchedOff(old) ? [] : differenceOf(old, now, fit))),
    ...tests.removed.flatMap((old) =>
      isSwitchedOff(old) ? [] : differenceOf(old, null, Fit.changed, placeOfRemoved(old, kept, after)),
    ),
    ...differencesOfShared(shared, tests, before, after),
  ]
  for (const file of after) {
    const old = before.find(({ path }) => path === file.path)?.imports
    if (!old) continue
    const { fit, followsSource } = fitOfImports(old, file.imports, source)
    differences.push(...differenceOfImports(old, file, fit))
    if (followsSource) following.add(file.path)
  }
  const oldTests = tests.pairs.map(({ now }) => now)
  for (const test of tests.added)
    differences.push(...differenceOf(null, { ...test, title: "" }, fitOfAddedTest(test, oldTests)))
  const inDoubt = new Set([
    ...differences.flatMap(({ files }) => files),
    // The names of the tests that ran will tell.
    ...tests.added
      .filter(({ statement, around }) => [...around, statement].some(runsAlone))
      .map(({ file }) => file.path),
  ])

  const isRearranged = ({ old, now }: (typeof kept)[number]) =>
    old.title !== now.title ||
    old.file.path !== now.file.path ||
    (old.statement.text !== now.statement.text && fingerprintOf(old) === fingerprintOf(now))
  return {
    differences,
    added: tests.added,
    retitled: new Map(tests.pairs.flatMap(({ old, now }) => (old.title === now.title ? [] : [[old.title, now.title]]))),
    following,
    intact: new Set(after.map(({ path }) => path).filter((path) => !inDoubt.has(path))),
    rearranged: new Set([...following, ...kept.filter(isRearranged).map(({ now }) => now.file.path)]),
  }
}
