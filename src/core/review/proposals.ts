import { join } from "node:path"
import { parsePatch } from "diff"
import { readText } from "../../base/files/files"
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { sameEntry } from "../../protocol/content"
import type { Params, Result } from "../../protocol/requests"
import type { ProposedEdit } from "../../protocol/review"
import { parseConfig } from "../config/parse"
import { matchesAny } from "../gate/patterns"
import { locate } from "../gate/targets"
import type { Workspace } from "../journal/workspace"
import { configInForce } from "../tracking/config-in-force"
import { unsavedPaths } from "../write/unsaved-paths"

export const confirmPatternsOf = async (workspace: Workspace) =>
  parseConfig(await configInForce(workspace)).config?.confirmPatterns ?? []

/** Has the editor show an edit that OpenCode asks about. Null leaves the question to OpenCode's own prompt. */
export async function confirmEdit(
  workspace: Workspace,
  { files }: Params<"confirmEdit">,
  signal: AbortSignal,
): Promise<Result<"confirmEdit">> {
  const { root, store, options } = workspace
  const patterns = await confirmPatternsOf(workspace)
  const targets = await Promise.all(files.map(async (file) => ({ ...file, ...(await locate(workspace, file.path)) })))
  const isOurs = targets.some(({ path, asked }) => matchesAny(path, patterns) || matchesAny(asked, patterns))
  if (!options.askAboutEdit || !isOurs) return null

  const inside = pathsOf(targets.filter(({ place }) => place === "inside"))
  const versions = () => Promise.all(inside.map((path) => store.capture(path)))
  const shown = await versions()
  const edits = await Promise.all(
    targets.map(async ({ place, path, patch }): Promise<ProposedEdit> => {
      const before = ((await readText(place === "inside" ? join(root, path) : path)) ?? "").replace(/^\uFEFF/, "")
      return { path, before, after: patched(before, patch), patch }
    }),
  )
  const answer = await options.askAboutEdit(edits, signal)
  if (!answer?.approved) return answer
  // OpenCode worked out the whole new text before it asked, and would write that over whatever came since.
  const [now, unsaved] = await Promise.all([versions(), unsavedPaths(workspace)])
  const changed = inside.filter((path, at) => unsaved.has(path) || !sameEntry(shown[at] ?? null, now[at] ?? null))
  if (changed.length === 0) return answer
  return { approved: false, reason: `I edited ${some(changed)} while this waited. Read it again, and repeat the edit.` }
}

/** The text after a patch of OpenCode's, which has its common indent removed. Null if it does not fit. */
export function patched(text: string, patch: string): string | null {
  const lines = text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []
  let hunks
  try {
    hunks = parsePatch(patch.replaceAll("\r\n", "\n"))[0]?.hunks ?? []
  } catch {
    return null
  }
  const result: (string | { added: string })[] = []
  let at = 0
  let indent: string | undefined
  for (const hunk of hunks) {
    for (; at < hunk.oldStart - 1 && at < lines.length; at++) result.push(lines[at] ?? "")
    for (const row of hunk.lines.filter((one) => !one.startsWith("\\"))) {
      const shown = row.slice(1).replace(/^\uFEFF/, "")
      if (row.startsWith("+")) {
        result.push({ added: shown })
        continue
      }
      const line = lines[at++]
      if (line === undefined || line.trim() !== shown.trim()) return null
      if (shown.trim() && !row.startsWith("---")) indent ??= line.slice(0, line.length - shown.length)
      if (!row.startsWith("-")) result.push(line)
    }
  }
  if (hunks.length === 0) return null
  const indented = (line: string) => (line === "" || line.startsWith("++") ? line : (indent ?? "") + line)
  const all = [...result.map((one) => (typeof one === "string" ? one : indented(one.added))), ...lines.slice(at)]
  return all.map((line) => `${line}\n`).join("")
}
