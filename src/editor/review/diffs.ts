import { posix } from "node:path"
import * as vscode from "vscode"
import * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { leastTestedFirst } from "../../engine/edits"
import { type Entry, type FileEdit, NOT_STORED, SYMLINK } from "../../protocol/content"
import type { ReviewFile } from "../../protocol/review"
import type { ProjectCall } from "../app"
import { serveFiles } from "../documents/providers"
import { blobUri } from "../documents/uris"
import { notify } from "../notify"
import { closeTabs, type FileDiff, showDiffs } from "../tabs"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"

export const BASE_SCHEME = "parallax-review"
export const BaseQuery = z.object({ project: z.string(), path: z.string() })

export const pendingFile = (project: Project, path: string) =>
  project.view.review?.files.find((file) => file.path === path)

/** A file without its pending hunks. It names no version, so an open diff follows Keep and Undo. */
const baseUri = (project: Project, { path, from }: ReviewFile) =>
  vscode.Uri.from({
    scheme: BASE_SCHEME,
    path: project.uriOf(from ?? path).path,
    query: JSON.stringify({ project: project.key, path }),
  })

export function serveReviewBases(projects: Projects): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>()
  const served = new Map<string, { uri: vscode.Uri; version: string; mtime: number }>()
  const versionOf = (uri: vscode.Uri) => {
    const query = BaseQuery.parse(JSON.parse(uri.query))
    const project = projects.all.find(({ key }) => key === query.project)
    const file = project && pendingFile(project, query.path)
    return file ? (file.before?.blob ?? "none") : `as on disk ${project?.view.status?.currentTrees[0]}`
  }
  async function read(uri: vscode.Uri): Promise<Uint8Array> {
    const { project: key, path } = BaseQuery.parse(JSON.parse(uri.query))
    const project = await projects.get(key)
    if (!project.view.review) await project.refresh()
    if (!served.has(uri.toString())) served.set(uri.toString(), { uri, version: versionOf(uri), mtime: Date.now() })
    const file = pendingFile(project, path)
    if (file) return file.before ? project.engine.readBlob(file.before.blob) : new Uint8Array()
    return vscode.workspace.fs.readFile(project.uriOf(path)).then(undefined, () => new Uint8Array())
  }
  const listener = projects.onDidChange(() => {
    const moved = [...served.values()].filter(({ uri, version }) => version !== versionOf(uri))
    for (const one of moved) Object.assign(one, { version: versionOf(one.uri), mtime: Date.now() })
    if (moved.length > 0) changed.fire(moved.map(({ uri }) => ({ type: vscode.FileChangeType.Changed, uri })))
  })
  return vscode.Disposable.from(
    changed,
    listener,
    vscode.workspace.onDidCloseTextDocument(({ uri }) => served.delete(uri.toString())),
    serveFiles(BASE_SCHEME, { read, mtime: (uri) => served.get(uri.toString())?.mtime, onDidChange: changed.event }),
  )
}

export const storedUri = (project: Project, path: string, entry: Entry | null) =>
  blobUri(project.key, project.uriOf(path), entry?.blob ?? null)

/** A link's content is where it points, which the editor would follow. */
export const presentUri = (project: Project, path: string, entry: Entry | null) =>
  entry && entry.mode !== SYMLINK ? project.uriOf(path) : storedUri(project, path, entry)

export const canShow = ({ before, after }: Pick<ReviewFile, "before" | "after">) =>
  before?.mode !== NOT_STORED && after?.mode !== NOT_STORED

/** Shows any edits in one diff, against the files as they are. */
export async function showEdits(project: Project, title: string, edits: FileEdit[]): Promise<void> {
  const large = pathsOf(edits.filter((edit) => !canShow(edit)))
  if (large.length > 0) notify.info(`Changed too, and too large to compare: ${some(large)}.`)
  const diffs = edits
    .filter(canShow)
    .map(({ path, before, after }): FileDiff => [
      project.uriOf(path),
      before ? storedUri(project, path, before) : undefined,
      after ? presentUri(project, path, after) : undefined,
    ])
  if (diffs.length > 0) await showDiffs(title, diffs)
}

const REVIEW_TAB = "Review Changes"

const isReviewTab = ({ label, input }: vscode.Tab) =>
  label.startsWith(`${REVIEW_TAB} (`) && !(input instanceof vscode.TabInputText)

/** How many files the diff of all that waits has, if it is the active tab. Its label is all that VS Code tells of it. */
export function filesInReviewTab() {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab
  return tab && isReviewTab(tab) ? Number(/\d+/.exec(tab.label)?.[0] ?? 1) : 0
}

/** False if there is nothing to show. */
export async function showReviewTab(project: Project): Promise<boolean> {
  await project.refresh()
  const files = project.view.review?.files ?? []
  if (files.length === 0) notify.info("Nothing waits for review.")
  const shown = files.filter((file) => canShow(file) && !["too large", "no longer stored"].includes(file.opaque ?? ""))
  if (shown.length < files.length) notify.info("Files that are too large to compare are only in the Changes view.")
  const diffs = shown.map((file): FileDiff => {
    const { path, before, after } = file
    return [
      project.uriOf(path),
      before ? baseUri(project, file) : undefined,
      after ? presentUri(project, path, after) : undefined,
    ]
  })
  if (diffs.length === 0) return false
  await closeTabs(isReviewTab)
  await showDiffs(REVIEW_TAB, diffs)
  return true
}

let lastShown: { project: Project; path: string; title: string } | undefined

/** The pending file whose diff is the active tab. An image or a binary file has no text editor that could tell. */
export function pendingInActiveDiff() {
  if (!lastShown || vscode.window.tabGroups.activeTabGroup.activeTab?.label !== lastShown.title) return undefined
  const file = pendingFile(lastShown.project, lastShown.path)
  return file && { project: lastShown.project, file }
}

export async function showChange(project: Project, file: ReviewFile): Promise<void> {
  const { path, after } = file
  if (!canShow(file)) throw new ParallaxError(`${path} is too large to store, so its change cannot be shown.`)
  const line = leastTestedFirst(file.hunks)[0]?.start ?? 0
  const title = `${posix.basename(path)} (Review)`
  lastShown = { project, path, title }
  await vscode.commands.executeCommand("vscode.diff", baseUri(project, file), presentUri(project, path, after), title, {
    selection: new vscode.Range(line, 0, line, 0),
  })
}

export async function openChange({ project, target }: ProjectCall): Promise<void> {
  const file = pendingFile(project, target.review?.selections?.[0]?.path ?? "")
  if (!file) throw new ParallaxError("That no longer waits for review.")
  await showChange(project, file)
}
