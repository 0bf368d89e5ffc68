/** Points findings at a line, and puts a run's failure in a few words. */
import { type Check, type CheckRun, commandLine, type TestCase } from "../../protocol/checks"
import type { FileEdit } from "../../protocol/content"
import { isTestFile } from "../checks/file-kinds"
import { hunksOf, textOf } from "./content"
import type { Inquiry } from "./inquiry"
import { failureOf, titleOf } from "./names"

export function clip(text: string, length = 160) {
  const line = text.replace(/\s+/g, " ").trim().replace(/[.:]$/, "")
  return line.length > length ? `${line.slice(0, length - 1)}…` : line
}

export const nameOfCheck = (check: Check) =>
  `\`${clip(commandLine(check), 60)}\`${check.dir === "." ? "" : ` in ${check.dir}`}`

export function listed(items: string[]) {
  return items.length > 2 ? `${items.slice(0, 2).join(", ")} and ${items.length - 2} more` : items.join(" and ")
}

export const nameOfTests = (tests: TestCase[]) => listed(tests.map((test) => `"${clip(test.name, 70)}"`))

export function whyItFailed(run: CheckRun, test?: TestCase) {
  const failure = (test && failureOf(run, test)) ?? run.failures[0]
  const lines = run.output.split("\n").filter((line) => line.trim())
  const telling = lines.find((line) => /\berror\b|Error\b|\bfail/i.test(line)) ?? lines.at(-1)
  return clip(run.reason ?? failure?.message ?? telling ?? `exit code ${run.exitCode}`)
}

/** The changed line of the present file that is nearest to a line of the original. */
export async function changedLine({ context }: Inquiry, edit: FileEdit, near?: number) {
  if (!edit.after) return { line: undefined, text: undefined }
  const after = await textOf(context.store, edit.after)
  const hunks = hunksOf(await textOf(context.store, edit.before), after)
  const distance = ({ oldLine, removed }: (typeof hunks)[number]) =>
    near === undefined
      ? Number(removed.length === 0)
      : Math.max(oldLine - near, near - oldLine - removed.length + 0.5, 0)
  const [hunk] = hunks.sort((a, b) => distance(a) - distance(b))
  if (!hunk) return { line: 1, text: undefined }
  const offset = Math.max(0, Math.min((near ?? 0) - hunk.oldLine, hunk.added.length - 1))
  const line = Math.min(hunk.newLine + offset, after.trimEnd().split("\n").length)
  return { line, text: hunk.removed.length > 0 ? hunk.added[offset] : undefined }
}

/** The line on which `text` defines a test, or 0. */
export function lineOfTest(text: string, test: TestCase) {
  const title = titleOf(test)
  const identifier = title.replace(/\[.*/, "")
  const spellings = [...`'"\``].map((quote) => quote + title + quote)
  spellings.push(...["def", "fn", "func", "void"].map((keyword) => `${keyword} ${identifier}(`))
  const at = spellings.map((spelling) => text.indexOf(spelling)).find((index) => index >= 0)
  return at === undefined ? 0 : text.slice(0, at).split("\n").length
}

const MAX_FILES_SEARCHED = 500

/** Finds the file in which the baseline defines a test, where the reporter does not say. */
export async function testFinder({ context: { store }, baseline, edits }: Inquiry) {
  const entries = await store.list(baseline.tree)
  const changed = new Set(edits.map((edit) => edit.path))
  const paths = [...entries.keys()]
    .filter((path) => (isTestFile(path) && /\.(py|go|java|kt|cs|[cm]?[jt]sx?)$/.test(path)) || path.endsWith(".rs"))
    .sort((a, b) => Number(changed.has(b)) - Number(changed.has(a)))
    .slice(0, MAX_FILES_SEARCHED)
  const texts = new Map<string, string>()
  return async (test: TestCase) => {
    if (test.file && entries.has(test.file)) return test.file
    for (const path of paths) {
      const text = texts.get(path) ?? (await textOf(store, entries.get(path)))
      texts.set(path, text)
      if (lineOfTest(text, test)) return path
    }
    return undefined
  }
}
