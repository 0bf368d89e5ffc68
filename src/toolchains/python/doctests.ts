/** Where a project runs doctests, the examples in docstrings and documents are tests too. */
import type { FileKind, Project } from "../toolchain"

const DOCSTRING = /("""|''')[^]*?\1/g
const OWNER = /^[ \t]*(?:async )?(?:def|class) (\w+)/gm
const EXAMPLE = /^[ \t]*>>> .*(?:\r?\n(?![ \t]*(?:>>>|"""|'''|```))[ \t]*\S.*)*/gm
const MOST_FILES_READ = 300

export const examplesOf = (text: string) => (text.match(EXAMPLE) ?? []).map((one) => one.replace(/\s+/g, " ").trim())

/** Each docstring that has examples, keyed by what it documents. */
function docstringsIn(text: string) {
  const found = new Map<string, { start: number; docstring: string }>()
  const seen = new Map<string, number>()
  let [owner, done] = ["", 0]
  for (const { 0: docstring, index: start } of text.matchAll(DOCSTRING)) {
    owner = [...text.slice(done, start).matchAll(OWNER)].at(-1)?.[1] ?? owner
    done = start + docstring.length
    if (!docstring.includes(">>>")) continue
    seen.set(owner, (seen.get(owner) ?? 0) + 1)
    found.set(`${owner} ${seen.get(owner)}`, { start, docstring })
  }
  return found
}

/** `text` with the examples that it altered put back. A docstring that lost them all shows in the tests' names. */
export function withPythonExamples(text: string, original: string) {
  const originals = docstringsIn(original)
  const present = [...docstringsIn(text)]
  const kept = present.map(([, { docstring }]) => examplesOf(docstring).join("\n"))
  for (const [key, { start, docstring }] of present.reverse()) {
    const before = originals.get(key)?.docstring
    if (before && !kept.includes(examplesOf(before).join("\n")))
      text = text.slice(0, start) + before + text.slice(start + docstring.length)
  }
  return text
}

const LOADS_DOCTESTS = /--doctest-|-m doctest|\b(import|from) (doctest|sybil)\b|--xdoctest/

/** A change can hold many files with examples, so each baseline is searched once. */
const searched = new WeakMap<Project, Promise<boolean>>()

async function loadsDoctests(project: Project) {
  const candidates = project.own(/\.(py|toml|ini|cfg)$/)
  const among = (kind: FileKind) => candidates.filter((path) => project.kindOf(path) === kind)
  for (const path of [...among("check"), ...among("test")].slice(0, MOST_FILES_READ)) {
    if (LOADS_DOCTESTS.test((await project.read(path)) ?? "")) return true
  }
  return false
}

/** `commands` is the text of the check's definition. Settings or a test module may load doctests as well. */
export async function runsDoctests(project: Project, commands: string) {
  if (LOADS_DOCTESTS.test(commands)) return true
  const answer = searched.get(project) ?? loadsDoctests(project)
  searched.set(project, answer)
  return answer
}
