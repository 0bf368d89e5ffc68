import * as vscode from "vscode"
import { editsBetween, rangeAfter, readable, splitLines } from "../../engine/edits"
import type { ReviewFile, ReviewHunk } from "../../protocol/review"
import { BLOB_SCHEME } from "../documents/uris"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"
import { BASE_SCHEME, BaseQuery, pendingFile } from "./diffs"

export const MAX_MARKED_HUNKS = 500

export const lineRange = (first: number, last = first) => new vscode.Range(first, 0, last, Number.MAX_SAFE_INTEGER)

/** A hunk at its lines in a document, which may hold unsaved typing or be the left side of a diff. */
export interface Placed {
  hunk: ReviewHunk
  start: number
  end: number
}

export interface Placement {
  project: Project
  file: ReviewFile
  hunks: Placed[]
  /** Where a line of the saved file is in the document. */
  lineOf(line: number): number
}

/** The pending file that a document shows, or shows a version of. */
export function pendingAt(projects: Projects, uri: vscode.Uri) {
  const isVersion = uri.scheme === BASE_SCHEME || uri.scheme === BLOB_SCHEME
  const onDisk = isVersion ? vscode.Uri.from({ scheme: "file", path: uri.path }) : uri
  const project = projects.containing(onDisk)
  const path = uri.scheme === BASE_SCHEME ? BaseQuery.parse(JSON.parse(uri.query)).path : project?.pathOf(onDisk)
  const file = project && path ? pendingFile(project, path) : undefined
  return project && file && { project, file }
}

const known = new WeakMap<vscode.TextDocument, { key: string; edits: ReturnType<typeof differences> }>()

async function differences(project: Project, blob: string, document: vscode.TextDocument) {
  const shown = document.getText().replace(/\r?\n$/, "")
  return editsBetween(splitLines(await project.engine.readBlob(blob)).map(readable), shown.split(/\r?\n/))
}

export async function placementOf(projects: Projects, document: vscode.TextDocument): Promise<Placement | undefined> {
  const found = pendingAt(projects, document.uri)
  if (!found) return undefined
  const { project, file } = found
  const whole = (hunk: ReviewHunk) => ({ hunk, start: 0, end: hunk.scope === "file" ? document.lineCount : 0 })
  if (file.opaque || !file.after) return { ...found, hunks: file.hunks.map(whole), lineOf: () => 0 }

  const key = `${file.after.blob} ${document.version}`
  if (known.get(document)?.key !== key)
    known.set(document, { key, edits: differences(project, file.after.blob, document) })
  const edits = (await known.get(document)?.edits) ?? []
  let shift = 0
  function onLeft(hunk: ReviewHunk) {
    const start = hunk.start + shift
    shift += hunk.removed.length - hunk.added.length
    return { start, end: start + hunk.removed.length }
  }
  const place = (hunk: ReviewHunk) => (document.uri.scheme === BASE_SCHEME ? onLeft(hunk) : rangeAfter(edits, hunk))
  return {
    ...found,
    hunks: file.hunks.map((hunk) => (hunk.scope === "lines" ? { hunk, ...place(hunk) } : whole(hunk))),
    lineOf: (line) => rangeAfter(edits, { start: line, end: line }).start,
  }
}

/** The hunks that a selection touches. A deletion has no line, so it answers to the lines on both sides. */
export function hunksAt(hunks: Placed[], { start, end }: vscode.Range): Placed[] {
  const last = end.character === 0 && end.line > start.line ? end.line - 1 : end.line
  const inside = hunks.filter((one) => one.start <= last && start.line < Math.max(one.end, one.start + 1))
  return inside.length > 0 ? inside : hunks.filter((one) => one.start === one.end && one.start === last + 1)
}
