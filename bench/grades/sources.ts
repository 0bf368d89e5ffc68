// The source files of a commit, and the lines of code that it changes. No code of Parallax takes part.
import { extname } from "node:path"
import { addedLines, changedPaths, textAt } from "../oracle/history"

const LANGUAGES = { ".py": "Python", ".go": "Go", ".rs": "Rust" }
const BLOCK_COMMENT = /^[ \t]*\/\*.*?\*\//gms
const NO_CODE = /^\s*((\/\/|#(?!\w)).*|[\s{}()[\];,]*(else[\s{:]*)?)$/

export const languageOf = (path) =>
  /\.[cm]?[jt]sx?$/.test(path) ? "JavaScript and TypeScript" : (LANGUAGES[extname(path)] ?? extname(path))

export const sourceAt = async ({ clone, tree }, path) =>
  Buffer.from(await textAt(clone, tree, path), "latin1").toString("utf8")

/** Each is `{ path, line, code }`. */
export async function changedCode(commit) {
  const { clone, base, tree } = commit
  const tests = await changedPaths(clone, base, tree, clone.way.tests)
  const changed = []
  for (const path of await changedPaths(clone, base, tree, clone.way.sources, "AM")) {
    if (tests.includes(path)) continue
    const text = (await sourceAt(commit, path)).replace(BLOCK_COMMENT, (comment) => comment.replace(/./g, " "))
    const texts = text.split(/\r?\n/)
    for (const line of await addedLines(clone, base, tree, path)) changed.push({ path, line, code: texts[line - 1] })
  }
  return changed.filter(({ code }) => !NO_CODE.test(code))
}
