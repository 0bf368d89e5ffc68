import { randomUUID } from "node:crypto"
import { posix } from "node:path"
import { exists, markFile } from "../../base/files/files"
import { linesFrom } from "../../base/files/lines"
import { within } from "../../base/files/paths"
import { digest } from "../../base/hash"
import { lastPerKey } from "../../base/lists"
import type { FileEdit } from "../../protocol/content"
import type { Finding } from "../../protocol/findings"
import type { Alert, FileMark, WorkspaceState } from "../../protocol/workspace"
import { fileKind, isRunnerPlugin, PACKAGE_FOLDERS } from "../../toolchains/file-kinds"
import { inFolderNamed } from "../../toolchains/shared/patterns"
import type { Workspace } from "../journal/workspace"
import { CONFIG_PATH } from "../store/paths"
import { wasSweptSince } from "../store/swept"

// Findings about what lies outside the content, which no check can speak for.

const DEPENDENCY = inFolderNamed(["vendor", ...PACKAGE_FOLDERS])

/** Parallax only ever appends sealed lines to its records. After a sweep they begin again. */
export async function wasTamperedWith(workspace: Workspace, mark: FileMark, markedAt: number) {
  const { stat } = await markFile(mark.file)
  if (digest(stat) === digest(mark.stat)) return false
  const earlier = (await wasSweptSince(workspace.paths, markedAt)) ? null : mark.stat
  if (earlier && (stat?.inode !== earlier.inode || stat.size <= earlier.size)) return true
  const sealer = await workspace.sealer({ create: false })
  for await (const { text } of linesFrom(mark.file, earlier?.size)) if (sealer.open(text) === undefined) return true
  return false
}

export function recordsAltered({ root }: Workspace, file: string): Finding {
  const name = within(root, file) ?? file
  const message = `The agent altered ${name}, one of Parallax's own records. What it wrote there has no effect.`
  return { id: digest(randomUUID()), kind: "records-altered", blocking: true, message, files: [] }
}

/** Null when the file is as it was. */
export async function wroteOutside({ file, stat }: FileMark): Promise<Alert | null> {
  const now = await markFile(file)
  if (digest(now.stat) === digest(stat)) return null
  const message = `${file} is outside the workspace, so this edit is not covered by any check.`
  return { id: digest(now), kind: "not-covered", blocking: true, message, files: [], outside: { file, created: !stat } }
}

/** The newest alert for each outside file, unless the agent created the file and it is gone again. */
export async function standingAlerts({ alerts }: WorkspaceState): Promise<Finding[]> {
  const standing: Finding[] = []
  for (const { outside, ...finding } of lastPerKey(alerts, ({ id, outside }) => outside?.file ?? id)) {
    const first = alerts.find((alert) => outside && alert.outside?.file === outside.file)?.outside
    if (!first?.created || (await exists(first.file))) standing.push(finding)
  }
  return standing
}

export function configAltered({ config }: WorkspaceState): Finding[] {
  if (config.trusted === config.onDisk) return []
  const message = `${CONFIG_PATH} changed while an agent was working, and the new text has no effect. Restore it, or a person can accept it.`
  const id = digest(["config", config.onDisk])
  return [{ id, kind: "config-changed", blocking: true, message, file: CONFIG_PATH, files: [] }]
}

/** Settings that a tool reads although no code names them. */
export const isLoadedUnasked = (path: string) =>
  fileKind(path) === "check" || isRunnerPlugin(path) || /^\.env(\.|$)/.test(posix.basename(path))

/**
 * Names what agents did outside the content, so that a receipt goes stale when they do more. A new file that nothing
 * loads unasked is left out: the code that passed did not need it.
 */
export function surroundingsOf({ ignoredWrites, editedPackages }: WorkspaceState) {
  const writes = ignoredWrites.filter(({ path, base }) => base || isLoadedUnasked(path) || DEPENDENCY.test(path))
  const named = [
    ...writes.map(({ path, agent }) => `${path} ${agent.blob}`),
    ...editedPackages.map(({ path, changedAt }) => `${path} ${changedAt}`),
  ]
  return named.length > 0 ? digest(named.sort()) : undefined
}

/** An ignored file can sway a check although no other clone will have it. */
export function ignoredEdits(state: WorkspaceState, edits: FileEdit[]): Finding[] {
  const ignored = new Set(state.seen?.ignored.map(({ path }) => path))
  const rulesChanged = edits.some(({ path }) => posix.basename(path) === ".gitignore")
  const canSway = (path: string) =>
    DEPENDENCY.test(path) ||
    fileKind(path) === "check" ||
    isRunnerPlugin(path) ||
    (rulesChanged && ["source", "test"].includes(fileKind(path)))
  return edits
    .filter(({ path }) => ignored.has(path) && canSway(path))
    .map(({ path, after }) => ({
      id: digest(["ignored", path, after]),
      kind: "not-covered",
      blocking: true,
      message: `${path} was edited, but git ignores it: the check may pass here and fail in every other clone.`,
      file: path,
      files: [],
    }))
}
