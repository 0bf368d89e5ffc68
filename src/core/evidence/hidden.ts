import { posix } from "node:path"
import { minimatch } from "minimatch"
import { isWithin } from "../../base/files/paths"
import type { Entry } from "../../protocol/content"
import { hunksOf, textOf } from "./content"
import { ScratchRuns } from "./scratch-runs"
import type { EvidenceContext } from "./types"

/** The present content, with the tests and runner config that the change itself told git to ignore. */
export async function withHiddenSettings(context: EvidenceContext, from: string, to: string) {
  const { store } = context
  const rules: { dir: string; pattern: string }[] = []
  for (const { path, before, after } of await store.diff(from, to)) {
    if (posix.basename(path) !== ".gitignore") continue
    const lines = hunksOf(await textOf(store, before), await textOf(store, after)).flatMap((hunk) => hunk.added)
    rules.push(...lines.map((line) => ({ dir: posix.dirname(path), pattern: line.trim() })))
  }
  if (rules.length === 0) return to
  const revealed = new Map<string, Entry | null>()
  const { hidden, ignoredCode } = await new ScratchRuns(context, [from, to]).installed()
  for (const path of [...hidden, ...ignoredCode]) {
    const isNewlyIgnored = rules.some(({ dir, pattern }) => {
      const options = { dot: true, nonegate: true, matchBase: !pattern.includes("/") }
      return isWithin(dir, path) && minimatch(posix.relative(dir, path), pattern.replace(/^\//, ""), options)
    })
    if (isNewlyIgnored) revealed.set(path, await store.capture(path))
  }
  return store.overlay(to, revealed)
}
