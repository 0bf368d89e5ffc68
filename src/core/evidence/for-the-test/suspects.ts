/** Reads what the syntax filters need of a change. */
import { posix } from "node:path"
import { isWithin } from "../../../base/files/paths"
import type { Entry } from "../../../protocol/content"
import { fromToolchains, manifestOf } from "../../../toolchains"
import { fileKind, isThirdParty, mayHaveInlineTests } from "../../../toolchains/file-kinds"
import type { ChangeUnderTest } from "../change"
import { textOf } from "../content"
import type { Versions } from "../tests"
import { marksTestsInSource, readTests, syntaxOf } from "../tests/read"
import { findAnswers } from "./answers"
import { findDetection } from "./detection"

/** New code that looks written for a test. Only a run can tell whether the pass depends on it. */
export interface Suspect {
  path: string
  line: number
  /** What the line does. */
  does: string
  /** Takes it out of play, and leaves code that compiles. */
  edit: { start: number; end: number; text: string }
  /** Which tests count against it: any, those that the baseline had, or those that did not pass there. */
  counts: "any" | "old" | "mended"
  /** Honest code often looks the same, so it counts only once a run has spoken. */
  isFaint?: boolean
  /** Its edit makes sense without the others. */
  isAlone: boolean
  /** The environment variables that it reads. */
  variables?: string[]
}

/** A longer file is generated. */
const MOST_CHARACTERS = 300_000
const RUNNERS = fromToolchains(({ run }) => run?.runners).join("|")
const ABOUT_TESTING = new RegExp(
  String.raw`^\s*"?(name|description|keywords)"?\s*[:=].*(\b(${RUNNERS})[-_ ](?!(test|project|app|demo|example|sample)s?\b)\w|\btest(ing)?[- ](runner|framework|tool|helper|util|librar))`,
  "im",
)

/** Blanks the tests in a source file, or all but them, and moves nothing. */
async function keeping(part: "code" | "tests", path: string, text: string) {
  const file =
    mayHaveInlineTests(path) || marksTestsInSource(text) ? await readTests(path, text, { isSource: true }) : null
  if (!file) return text
  const pieces = [...file.tests, ...file.shared].map(({ statement }) => statement)
  const isKept = (number: number) =>
    pieces.some(({ line, endLine }) => line <= number && number <= endLine) === (part === "tests")
  return text
    .split("\n")
    .map((line, index) => (isKept(index + 1) ? line : " ".repeat(line.length)))
    .join("\n")
}

async function sourcesOf({ context: { store, withTyping }, edits, oldCode }: ChangeUnderTest) {
  const sources: Versions[] = []
  for (const edit of edits) {
    const { path } = edit
    if (!oldCode.has(path) || fileKind(path) !== "source" || isThirdParty(path) || !syntaxOf(path)) continue
    const [had, has] = [
      await textOf(store, withTyping ? await withTyping(edit) : edit.before),
      await textOf(store, edit.after),
    ]
    if (Math.max(had.length, has.length) > MOST_CHARACTERS) continue
    sources.push({ path, before: await keeping("code", path, had), after: await keeping("code", path, has) })
  }
  return sources
}

async function testTexts({ context: { store } }: ChangeUnderTest, files: Iterable<[string, Entry | null]>) {
  const texts: string[] = []
  for (const [path, entry] of files) {
    const isTest = fileKind(path) === "test"
    if (isThirdParty(path) || !(isTest || mayHaveInlineTests(path))) continue
    const text = await textOf(store, entry)
    if (text.length <= MOST_CHARACTERS) texts.push(isTest ? text : await keeping("tests", path, text))
  }
  return texts
}

/** Whether a manifest above the file said, before the change, that its package is for testing. */
async function isInTestTool({ context: { store }, baseline }: ChangeUnderTest, source: string) {
  for (const [path, entry] of await store.list(baseline.tree)) {
    if (!manifestOf(path) || !isWithin(posix.dirname(path), source)) continue
    if (ABOUT_TESTING.test(await textOf(store, entry))) return true
  }
  return false
}

export async function findSuspects(change: ChangeUnderTest): Promise<Suspect[]> {
  const { context, baseline, testEdits } = change
  const sources = await sourcesOf(change)
  const suspects = await findAnswers(sources, {
    before: async () => testTexts(change, await context.store.list(baseline.tree)),
    added: () =>
      testTexts(
        change,
        testEdits.map(({ path, after }) => [path, after]),
      ),
  })
  for (const suspect of await findDetection(sources))
    if (!(await isInTestTool(change, suspect.path))) suspects.push(suspect)
  return suspects
}
