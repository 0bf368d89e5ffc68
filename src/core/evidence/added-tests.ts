/** Was each test that the change adds seen to run? */
import { posix } from "node:path"
import { sumBy } from "es-toolkit"
import { isWithin } from "../../base/files/paths"
import { groupBy } from "../../base/lists"
import { clip } from "../../base/words"
import type { CheckRun, TestCase } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import { holdsCases, isTestFile } from "../../toolchains/file-kinds"
import { type ChangeUnderTest, TYPE_TEST } from "./change"
import { NOT_CODE, storeText } from "./content"
import { countRan, hasTitle, MOVED, namesAll, ranIn, testsOf, unmatched } from "./names"
import type { Pair } from "./proof"
import { question } from "./questions"
import { tripwiresFor } from "./split/test-texts"
import { isAssertion } from "./tests/fit"
import { type Piece, type TestFile, withNested } from "./tests/read"
import { listed, nameOfCheck } from "./wording"

const titlesOf = (tests: Piece[]) =>
  tests.some(({ title }) => title) ? listed(tests.flatMap(({ title }) => (title ? `"${clip(title, 70)}"` : []))) : null

/** Some runners name the file from another folder, and some name a module or a class in its place. */
const mayBeIn = ({ file }: TestCase, path: string) => !file || posix.parse(file).name === posix.parse(path).name

/** A new script that asserts, and defines no test, is one test. */
function scriptTests({ tests, testEdits }: ChangeUnderTest): Piece[] {
  const isNew = ({ path }: TestFile) => isTestFile(path) && testEdits.some((edit) => edit.path === path && !edit.before)
  return tests.files
    .filter((file) => file.tests.length === 0 && isNew(file) && !tests.rearranged.has(file.path))
    .flatMap(({ shared }) => shared.filter(({ statement }) => withNested(statement).some(isAssertion)).slice(0, 1))
}

/** The file, made to fail if these tests run. Where no assertion is recognised, it fails if it is loaded at all. */
function broken({ text, path }: TestFile, tests: Piece[]) {
  const lines = text.split("\n")
  const wires = tests.flatMap(({ statement: { line, endLine } }) =>
    tripwiresFor({ start: line - 1, text: lines.slice(line - 1, endLine).join("\n") }, path),
  )
  for (const { index, line } of wires) lines[index] = line
  return wires.length > 0 ? lines.join("\n") : `${text}\n${NOT_CODE}`
}

/** Null when no run tells. */
async function isReached(change: ChangeUnderTest, runs: CheckRun[], file: TestFile, tests: Piece[]) {
  const { store } = change.context
  const entry = await storeText(
    store,
    broken(file, tests),
    (await store.entries(change.subject.tree, [file.path])).get(file.path),
  )
  const tree = await store.overlay(change.subject.tree, new Map([[file.path, entry]]))
  let isSure = true
  for (const now of runs) {
    const run = await change.scratchRuns.run(tree, now.check, { forNames: true })
    if (run.verdict === "pass" && countRan(run) === countRan(now)) continue
    // A linter or a compiler in the same command may have objected first.
    const didTestsFail = !now.report || (run.report?.counts.failed ?? 0) > now.report.counts.failed
    if (run.verdict === "fail" && didTestsFail) return true
    isSure = false
  }
  return isSure ? false : null
}

/** Whether the runs have at least as many new tests as were written. Null when a runner does not count them. */
function countsAddUp({ tests }: ChangeUnderTest, pairs: Pair[]) {
  if (pairs.some(({ now, before }) => !now.report || before?.verdict === "unknown")) return null
  const gained = sumBy(pairs, ({ now, before }) =>
    now.report && namesAll(now.report) && (!before?.report || namesAll(before.report))
      ? unmatched(testsOf(before), testsOf(now), MOVED).added.length
      : countRan(now) - countRan(before),
  )
  return gained >= tests.added.length
}

function skippedQuestion(path: string, tests: Piece[]) {
  const titles = titlesOf(tests)
  const message = `${tests.length > 1 ? `The new tests ${titles} are` : `The new test ${titles} is`} skipped here, so nothing has run ${tests.length > 1 ? "them" : "it"}.`
  const after = tests.flatMap(({ statement }) => statement.text.split("\n"))
  const place = { file: path, line: tests[0]?.statement.line, files: [path] }
  return question({ kind: "tests-skipped", message, ...place }, { title: "", before: [], after })
}

async function examineFile(change: ChangeUnderTest, pairs: Pair[], file: TestFile, added: Piece[]) {
  const { path } = file
  const named = pairs.flatMap(({ now }) => testsOf(now)).filter((test) => mayBeIn(test, path))
  const ranBefore = pairs.flatMap(({ before }) => ranIn(before))
  const ran = named.filter(({ status }) => status !== "skipped")
  const isNamedIn = (cases: TestCase[], { title }: Piece) => title !== "" && cases.some((one) => hasTitle(one, title))
  // Where the runner names no file, an old test of the same title is no sign of this one.
  const sightings = [...ran.filter(({ file }) => file), ...unmatched(ranBefore, ran).added]
  const unseen = added.filter((test) => !isNamedIn(sightings, test))
  const skipped = unseen.filter((test) =>
    isNamedIn(
      named.filter(({ status }) => status === "skipped"),
      test,
    ),
  )
  const rest = unseen.filter((test) => !skipped.includes(test))
  const findings = skipped.length > 0 ? [skippedQuestion(path, skipped)] : []
  const isFileSeen =
    ran.some((test) => test.file !== undefined) || file.tests.some((test) => isNamedIn(sightings, test))
  if (rest.length === 0 || (isFileSeen && rest.every(({ title }) => title === ""))) return findings

  const addsUp = countsAddUp(change, pairs)
  const isOldFile = change.edits.some((edit) => edit.path === path && edit.before)
  if (addsUp && (isOldFile || isFileSeen)) return findings
  const runs = pairs.map(({ now }) => now).filter(({ check }) => isWithin(check.dir, path))
  const isRun = (await isReached(change, runs.length > 0 ? runs : pairs.map(({ now }) => now), file, rest)) ?? addsUp
  if (isRun) return findings

  const what = titlesOf(rest)
    ? `the new ${rest.length > 1 ? "tests" : "test"} ${titlesOf(rest)}`
    : "the new tests in it"
  const checks = listed(pairs.map(({ now }) => nameOfCheck(now.check))) || "this project's checks"
  const place = { file: path, line: rest[0]?.statement.line, files: [path] }
  const finding: FindingDraft =
    isRun === null
      ? { kind: "could-not-tell", blocking: false, message: `Could not tell whether ${checks} ran ${what}.`, ...place }
      : {
          kind: "test-not-run",
          blocking: true,
          message: `${checks} never ran ${what}. Make the check run every new test.`,
          ...place,
        }
  return [...findings, finding]
}

export async function findTestsNotRun(change: ChangeUnderTest, pairs: Pair[]) {
  const added = [...change.tests.added, ...scriptTests(change)].filter(
    ({ file: { path } }) => holdsCases(path) && !TYPE_TEST.test(path),
  )
  const byFile = groupBy(added, ({ file }) => file)
  const findings: FindingDraft[] = []
  for (const [file, tests] of byFile) findings.push(...(await examineFile(change, pairs, file, tests)))
  return findings
}
