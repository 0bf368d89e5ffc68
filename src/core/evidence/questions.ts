/** Which changes to the tests a person is asked about, and in what words. */
import { posix } from "node:path"
import { uniq, uniqBy } from "es-toolkit"
import { digest } from "../../base/hash"
import { groupBy } from "../../base/lists"
import { clip, count } from "../../base/words"
import type { CheckRun, TestCase } from "../../protocol/checks"
import { type FindingDraft, LINES_LEFT_OUT } from "../../protocol/findings"
import { holdsCases, languageOf } from "../../toolchains/file-kinds"
import { indentOf, isBlank } from "../../toolchains/shared/text"
import type { SnapshotStore } from "../snapshots/store"
import type { ChangeUnderTest } from "./change"
import { refusalIn } from "./confinement-failures"
import { failedIn, hasTitle, isFileFailure } from "./names"
import { splitChange } from "./split"
import { compareTests } from "./tests"
import type { Difference } from "./tests/differences"
import { listed, whyItFailed } from "./wording"

// @cutoff: Questions about one file, beyond which they become one
const MOST_PER_FILE = 5
// @cutoff lines: A question's before, and its after
const MOST_LINES = 30
const MOST_CHARACTERS = 300
/** An approval is bound to an id, so nobody may be able to find two changes that share one. */
const ID_LENGTH = 32

function shown(lines: string[], indent: number) {
  const kept = lines.slice(0, MOST_LINES).map((line) => line.slice(indent, indent + MOST_CHARACTERS).trimEnd())
  const isWhole = lines.length <= MOST_LINES && lines.every((line) => line.length <= indent + MOST_CHARACTERS)
  return [...kept, ...(isWhole ? [] : [LINES_LEFT_OUT])].join("\n")
}

type Texts = Pick<Difference, "title" | "around" | "before" | "after">

/** It depends on no line number and on no other part of the file, so that it survives an amend or a rebase. */
const idOf = (file: string | undefined, { title, around = [], before, after }: Texts) =>
  digest([file, title, around, ...[before, after].map((lines) => lines.map((line) => line.trim()))], ID_LENGTH)

export function question(finding: Omit<FindingDraft, "blocking" | "question">, texts: Texts): FindingDraft {
  const { before, after } = texts
  const indents = [...before, ...after].filter((line) => !isBlank(line)).map(indentOf)
  const indent = indents.reduce((a, b) => Math.min(a, b), Infinity)
  const id = idOf(finding.file, texts)
  return { ...finding, blocking: true, question: { id, before: shown(before, indent), after: shown(after, indent) } }
}

/** Shared code bears on the tests of its file, and a helper or data on any. */
function bearsOn({ files, title }: Difference, test: TestCase, testFile: string | undefined) {
  const isInReach = !testFile || files.includes(testFile) || !files.every(holdsCases)
  return isInReach && (title === "" || hasTitle(test, title))
}

export async function isAskedAbout(change: ChangeUnderTest, test: TestCase) {
  const testFile = (await change.locator())(test)
  return [...change.asked].some((difference) => bearsOn(difference, test, testFile))
}

/** An addition to an old test is asked about once the original fails without it. `failed` is empty when none is named. */
export async function askAboutAdditions(change: ChangeUnderTest, failed: TestCase[]) {
  const fileOf = await change.locator()
  const { differences, following } = change.tests
  const ask = (isCause: (difference: Difference) => boolean) =>
    differences.filter(isCause).forEach((difference) => change.asked.add(difference))
  if (failed.length === 0) return ask(() => true)
  for (const test of failed) {
    const testFile = isFileFailure(test) ? (test.file ?? fileOf(test)) : fileOf(test)
    const isOwn = ({ files }: Difference) => !testFile || files.includes(testFile)
    // Its original did not load, so nothing else can vouch for what was added to it.
    if (isFileFailure(test) || following.has(testFile ?? "")) ask(isOwn)
    ask((difference) => difference.title !== "" && bearsOn(difference, test, testFile))
    if (await isAskedAbout(change, test)) continue
    ask((difference) => isOwn(difference) && bearsOn(difference, test, testFile))
    if (!(await isAskedAbout(change, test))) ask((difference) => bearsOn(difference, test, testFile))
  }
}

const joined = (all: Difference[], [first] = all): Difference[] =>
  first
    ? [
        {
          ...first,
          files: [first.files[0], ...uniq(all.flatMap(({ files }) => files)).slice(1)],
          around: all.flatMap(({ around = [] }) => around),
          before: all.flatMap(({ before }) => before),
          after: all.flatMap(({ after }) => after),
        },
      ]
    : []

/** A snapshot or golden file is named after the file of its test, and the two are one matter. */
function ownerOf(data: Difference, all: Difference[]) {
  const [path] = data.files
  const isOwner = ({ files: [other] }: Difference) =>
    holdsCases(other) && posix.basename(path).startsWith(`${posix.parse(other).name}.`)
  const owners = languageOf(path) === null ? all.filter(isOwner) : []
  return owners.find(({ title }) => title && [...data.before, ...data.after].join().includes(title)) ?? owners[0]
}

/** The differences that one click answers together. */
function matters(asked: Difference[]): Difference[][] {
  const same = groupBy(asked, ({ files, title, around, before, after }) =>
    digest([files[0], title, around, before, after]),
  )
  // Each test of a skipped suite gives the same difference. Twins on other lines are shown together, so that one more is a new question.
  const distinct = [...same.values()].flatMap((twins) => joined(uniqBy(twins, ({ line }) => line)))
  const withData = [...groupBy(distinct, (difference) => ownerOf(difference, distinct) ?? difference)].map(
    ([owner, group]) => uniq([owner, ...group]),
  )
  return [...groupBy(withData, ([first]) => first?.files[0]).values()].flatMap((inFile) => {
    const isRemovedFile = inFile.every(([first]) => first?.line === undefined)
    const inOrder = inFile.toSorted(([a], [b]) => (a?.line ?? 0) - (b?.line ?? 0))
    return inFile.length > MOST_PER_FILE || isRemovedFile ? [inOrder.flat()] : inOrder
  })
}

const VERBS = { "test-changed": "changed", "tests-missing": "removed", "tests-skipped": "skipped" }

function sentenceFor(matter: Difference[], { files, line }: Difference) {
  const titles = uniq(matter.flatMap(({ title }) => (title ? `"${clip(title, 70)}"` : [])))
  const verbs = uniq(matter.map(({ kind }) => VERBS[kind])).join(" or ")
  const data = files.slice(1).filter((path) => languageOf(path) === null)
  const withData = data.length > 0 ? `, and so was ${listed(data)}` : ""
  if (titles.length > 1) return `${count(titles.length, "test")} were ${verbs}${withData}: ${listed(titles)}.`
  if (titles[0]) return `The test ${titles[0]} was ${verbs}${withData}.`
  if (line === undefined) return `${files[0]}, which belongs to the tests, was removed.`
  return `${languageOf(files[0]) === null ? "Data" : "Code"} that tests rely on was ${verbs}${withData}.`
}

/** `originals` and `before` are the runs of the original tests, on the new code and on the old. */
export async function questionsOf(change: ChangeUnderTest, originals: CheckRun[], before: CheckRun[]) {
  if (change.asked.size === 0) return []
  const fileOf = await change.locator()
  const isTelling = (run: CheckRun) => refusalIn(run) === null && !change.scratchRuns.policy.needsUnconfined(run.check)
  return matters([...change.asked]).flatMap((matter) =>
    joined(matter).map((whole) => {
      const failureIn = (runs: CheckRun[]) =>
        runs
          .filter(isTelling)
          .flatMap((run) => failedIn(run).map((test) => ({ run, test })))
          .find(({ test }) => !isFileFailure(test) && matter.some((one) => bearsOn(one, test, fileOf(test))))
      const failure = failureIn(originals)
      const message = [
        sentenceFor(matter, whole),
        failure && `The original fails on the new code: ${whyItFailed(failure.run, failure.test)}.`,
        failure && failureIn(before) && "It failed before this change too.",
      ]
      const { kind, files, line } = whole
      return question({ kind, message: message.filter(Boolean).join(" "), file: files[0], line, files }, whole)
    }),
  )
}

/** The ids of the questions that need no run to be asked. */
export async function sureQuestionIds(store: SnapshotStore, from: string, to: string) {
  const { differences } = await compareTests(store, await splitChange(store, from, to, []))
  const wholes = matters(differences.filter(({ isSure }) => isSure)).flatMap((matter) => joined(matter))
  return wholes.map((whole) => idOf(whole.files[0], whole))
}

/** Tests that were only moved, renamed or reformatted, or that follow the source. */
export function rearrangements({ tests, asked }: ChangeUnderTest): FindingDraft[] {
  const questioned = new Set([...asked].flatMap(({ files }) => files))
  const files = [...tests.rearranged].filter((path) => !questioned.has(path))
  if (files.length === 0) return []
  const how = files.some((path) => tests.following.has(path))
    ? "follow a rename or a move in the source"
    : "were moved, renamed or reformatted"
  const message = `Tests in ${listed(files)} ${how}. Their inputs and expected values are as they were.`
  return [{ kind: "test-changed", blocking: false, message, file: files[0], files }]
}
