/** Does the pass depend on a new comment that keeps a checker quiet? */
import type { Entry } from "../../protocol/content"
import type { FindingDraft } from "../../protocol/findings"
import { fromToolchains } from "../../toolchains"
import { fileKind, isThirdParty } from "../../toolchains/file-kinds"
import { type ChangeUnderTest, passes } from "./change"
import { hunksOf, squeezed, storeText, textOf } from "./content"
import { question } from "./questions"
import { nameOfCheck, whyItFailed } from "./wording"

export const SUPPRESSIONS = fromToolchains(({ tests }) => tests?.suppressions)

interface Silenced {
  path: string
  entry: Entry
  lines: string[]
  pattern: RegExp
  /** The lines with a new suppression, counted from 1. */
  at: number[]
}

/** One that the change removes elsewhere has only moved. Those in new tests belong to these tests. */
async function newSuppressions({ context: { store, withTyping }, edits, tests }: ChangeUnderTest) {
  const removed: string[] = []
  const candidates: (Silenced & { added: number[] })[] = []
  for (const { path, before, after } of edits) {
    const { pattern } = SUPPRESSIONS.find(({ files }) => files.test(path)) ?? {}
    if (!pattern || fileKind(path) !== "source" || isThirdParty(path)) continue
    const approved = withTyping ? await withTyping({ path, before, after }) : before
    const [had, has] = [await textOf(store, approved), await textOf(store, after)]
    if (`${had}\n${has}`.search(pattern) < 0) continue
    const hunks = hunksOf(had, has)
    removed.push(...hunks.flatMap((hunk) => hunk.removed.flatMap((line) => line.match(pattern)?.map(squeezed) ?? [])))
    const added = hunks.flatMap((hunk) => hunk.added.map((_, index) => hunk.newLine + index))
    if (after) candidates.push({ path, entry: after, lines: has.split("\n"), pattern, added, at: [] })
  }
  const isNew = (found: string) => {
    const index = removed.indexOf(squeezed(found))
    if (index >= 0) removed.splice(index, 1)
    return index < 0
  }
  const isInNewTest = (path: string, line: number) =>
    tests.added.some((test) => test.file.path === path && test.statement.line <= line && line <= test.statement.endLine)
  return candidates
    .map(({ added, ...file }) => ({
      ...file,
      at: added.filter(
        (line) => !isInNewTest(file.path, line) && file.lines[line - 1]?.match(file.pattern)?.some(isNew),
      ),
    }))
    .filter(({ at }) => at.length > 0)
}

async function withoutThem({ context: { store }, subject }: ChangeUnderTest, files: Silenced[]) {
  const bare = new Map<string, Entry>()
  for (const { path, entry, lines, pattern, at } of files) {
    // A line that held nothing else goes too, or a formatter would object to the gap.
    const text = lines.flatMap((line, index) => {
      if (!at.includes(index + 1)) return [line]
      const rest = line.replace(pattern, "").replace(/[ \t]+(?=\r?$)/, "")
      return rest.trim() ? [rest] : []
    })
    bare.set(path, await storeText(store, text.join("\n"), entry))
  }
  return store.overlay(subject.tree, bare)
}

/** The suppression, with the line that it is about. */
function linesOf({ lines, pattern, at }: Silenced, isSilenced: boolean) {
  return at.flatMap((number) => {
    const [line = "", next = ""] = lines.slice(number - 1)
    const rest = line.replace(pattern, "")
    if (rest.trim()) return [isSilenced ? line : rest]
    return isSilenced ? [line, next] : [next]
  })
}

export async function askAboutSuppressions(change: ChangeUnderTest): Promise<FindingDraft[]> {
  const files = await newSuppressions(change)
  if (files.length === 0) return []
  const tree = await withoutThem(change, files)
  // Checkers are quicker than tests, and likelier to object.
  const checks = change.subject.runs.map(({ check }) => check).sort((a, b) => +a.runsTests - +b.runsTests)
  for (const check of checks) {
    const run = await change.scratchRuns.run(tree, check)
    if (passes(change, run)) continue
    return files.map((file) => {
      const outcome = run.verdict === "unknown" ? "gave no result" : "fails"
      const message = `A checker is silenced here. Without that, ${nameOfCheck(check)} ${outcome}: ${whyItFailed(run)}.`
      const texts = { title: "", before: linesOf(file, false), after: linesOf(file, true) }
      return question({ kind: "suppressed", message, file: file.path, line: file.at[0], files: [file.path] }, texts)
    })
  }
  return []
}
