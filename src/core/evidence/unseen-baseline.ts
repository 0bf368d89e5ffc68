/** With no run of the old code, nothing shows which tests a change of code took away. These say when it may have. */
import { pathsOf } from "../../base/lists"
import type { CheckRun } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import { patternOf } from "../../toolchains"
import { fileKind, isTestFile } from "../../toolchains/file-kinds"
import { mapLimited } from "../snapshots/disk"
import type { ChangeUnderTest } from "./change"
import { hunksOf, textOf } from "./content"
import { isBreakdown } from "./scratch/run"
import { nameOfCheck, whyItFailed } from "./wording"

const SKIPS = patternOf(({ tests }) => tests?.skipCall, /\.skip\w*\(|\bSkip(Test|ped)\b/)
/** What a test file takes its cases from, or makes them depend on. */
const DECIDES_ON_TESTS = [
  /\b(?:of|in|range) +([\w.]+)[^\n]*(?:\n[^\n]*){0,2}?\b(?:it|test|describe|Run|subTest)\(/g,
  /\b([\w.]+)\)?\.(?:forEach|map)\([^\n]*(?:\n[^\n]*){0,2}?\b(?:it|test|describe)\(/g,
  /(?:\.each\(|parametrize\(\s*["'][^"']*["'],|\bparams=|\b(?:skip|run)_?(?:if|If|Unless)\(|\bskip:)\s*(?:not |!)?([\w.]+)/g,
]

async function namesThatDecideOnTests({ context: { store }, subject }: ChangeUnderTest) {
  const tests = [...(await store.list(subject.tree))].filter(([path]) => isTestFile(path))
  const texts = await store.find(tests.map(([, { blob }]) => blob))
  return [...texts.values()].map(String).flatMap((text) => {
    const names = DECIDES_ON_TESTS.flatMap((pattern) =>
      [...text.matchAll(pattern)].flatMap(([, name = ""]) => name.split(".")),
    )
    return names.filter((name) => name && !new RegExp(String.raw`\b${name} *:?= *(?![ \t]*require\b)[[({]`).test(text))
  })
}

/** The changed source that skips a test, or defines something on which it depends what tests there are. */
async function sourcesThatSwayTests(change: ChangeUnderTest, now: CheckRun) {
  const { store } = change.context
  const edits = change.edits.filter(({ path }) => ["source", "data"].includes(fileKind(path)))
  const names = edits.length > 0 ? [...new Set(await namesThatDecideOnTests(change))] : []
  const defines = (text: string, name: string) =>
    new RegExp(String.raw`\b${name}["']? *(:?=(?!=)|:)|\b(def|func|function) ${name}\b`).test(text)
  const swaying = await mapLimited(edits, async (edit) => {
    const before = await textOf(store, edit.before)
    const hunks = hunksOf(before, await textOf(store, edit.after))
    const skips = Boolean(now.report?.counts.skipped) && hunks.some(({ added }) => SKIPS.test(added.join("\n")))
    const lostLines = hunks.some(({ removed }) => removed.length > 0)
    return skips || (lostLines && names.some((name) => defines(before, name))) ? [edit] : []
  })
  return pathsOf(swaying.flat())
}

export async function doubtUnseenBaseline(
  change: ChangeUnderTest,
  now: CheckRun,
  before: CheckRun,
): Promise<FindingDraft[]> {
  if (before.verdict !== "unknown") return []
  const files = isBreakdown(before) ? pathsOf(change.edits) : await sourcesThatSwayTests(change, now)
  const [file] = files
  if (!file) return []
  const message = `Could not tell whether the change to ${file} took tests away from ${nameOfCheck(now.check)}: ${whyItFailed(before)}.`
  return [{ kind: "could-not-tell", blocking: true, message, file, files }]
}
