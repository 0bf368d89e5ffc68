/** Finds data that belongs to the tests, though its path does not say so. */
import { posix } from "node:path"
import { fileKind, isTestFile, isThirdParty, listsDependencies } from "../../../toolchains/file-kinds"
import type { ProjectFiles } from "../../../toolchains/toolchain"

// @cutoff: Test files, and source files, searched for the name of changed data
const MOST_FILES = 3000

async function namedIn(files: ProjectFiles, readers: string[], candidates: string[]) {
  const named = new Set<string>()
  for (const reader of candidates.length > 0 ? readers.slice(0, MOST_FILES) : []) {
    const text = (await files.read(reader)) ?? ""
    for (const path of candidates) if (text.includes(posix.basename(path))) named.add(path)
  }
  return named
}

/** Those of `changed` that a test names, and that no code or build names or lies beside. */
export async function dataOfTests(files: ProjectFiles, changed: string[]) {
  const data = changed.filter((path) => fileKind(path) === "data" && !listsDependencies(path) && /\w\.\w+$/.test(path))
  if (data.length === 0) return []
  const code = files.paths.filter((path) => ["source", "check"].includes(fileKind(path)) && !isThirdParty(path))
  const withCode = new Set(code.map((path) => posix.dirname(path)))
  const apart = data.filter((path) => !withCode.has(posix.dirname(path)))
  const ofTests = [...(await namedIn(files, files.paths.filter(isTestFile), apart))]
  const ofCode = await namedIn(files, code, ofTests)
  return ofTests.filter((path) => !ofCode.has(path))
}
