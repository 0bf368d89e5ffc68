import { orderBy } from "es-toolkit"
import { byPath, pathsOf } from "../../base/lists"
import type { ChangedFile, Pending, Review, ReviewFile } from "../../protocol/review"
import type { Status } from "../../protocol/status"
import type { WorkspaceState } from "../../protocol/workspace"
import { parseConfig } from "../config/parse"
import { isHighRisk } from "../gate/patterns"
import { type Described, describeFiles } from "../hunks/describe"
import type { Workspace } from "../journal/workspace"
import { placeComments } from "./comments"
import { gradedFiles, gradesByPath, needOfReading, withGrades } from "./grades"

/** `newest` is only what the last change to edit anything did. */
export type Scope = "all" | "newest"

export const layerIn = (pending: Pending, scope: Scope) => (scope === "newest" && pending.latest) || pending.all

function layersIn({ review }: WorkspaceState, scope: Scope) {
  return review.pending
    .filter(({ work }) => scope === "all" || work === null || work === review.newestWork)
    .filter(({ work, all }) => scope === "all" || work !== null || all.author === "unknown")
    .map((pending) => ({ path: pending.path, layer: layerIn(pending, scope) }))
}

/** `state` and `status` come from one look at the disk. */
export async function reviewOf(
  workspace: Workspace,
  state: WorkspaceState,
  status: Status,
  { scope, known }: { scope: Scope; known?: Described },
): Promise<Review> {
  const { store } = workspace
  const { config } = parseConfig(state.config.trusted)
  const coverageOf = coverage(state, status)
  const pending = byPath(state.review.pending)
  const confidential = new Set(state.review.confidential)
  const mayBeYours = ({ kind, path }: ChangedFile) =>
    kind === "added" || (kind === "modified" && confidential.has(path))
  const findings = status.changes[0]?.findings ?? []
  const grades = gradesByPath(state, status)
  const files = (await describeFiles(store, layersIn(state, scope), known)).map((file): ReviewFile => {
    const paths = file.from ? [file.path, file.from] : [file.path]
    const own = findings.filter((one) => (one.file ? [one.file] : one.files).some((path) => paths.includes(path)))
    return {
      ...file,
      hunks: withGrades(file, grades.get(file.path)),
      highRisk: config !== null && paths.some((path) => isHighRisk(path, config)),
      mayBeYours: mayBeYours(file) && pending.get(file.path)?.origin !== "tool",
      findings: own,
      coverage: own.some(({ kind }) => kind === "not-covered") ? "not covered" : coverageOf(file),
    }
  })
  const isFlagged = (file: ReviewFile) => Number(file.findings.some(({ blocking }) => blocking))
  const need = (file: ReviewFile) => Math.max(0, ...new Set(file.hunks.map(needOfReading)))
  return {
    format: 1,
    files: orderBy(files, [isFlagged, need, ({ highRisk }) => Number(highRisk)], ["desc"]),
    graded: await gradedFiles(workspace, state, status, files),
    comments: await placeComments(store, state),
    checkpoints: state.review.checkpoints.map(({ details: _details, ...checkpoint }) => checkpoint).reverse(),
    reversals: state.review.reversals.map(({ id, at, kind, files }) => ({ id, at, kind, files })).reverse(),
    unfinished: state.review.unfinished,
  }
}

/** A run picks its checks by the files of its change. It speaks for an earlier change's files if it ran their checks too. */
function coverage(state: WorkspaceState, status: Status) {
  const ignored = new Set([...pathsOf(state.seen?.ignored ?? []), ...state.review.confidential])
  const current = status.changes.flatMap(({ receipt }) => receipt ?? []).sort((a, b) => b.at.localeCompare(a.at))[0]
  const ran = new Set(current?.runs.map(({ check }) => check.id))
  const covered = new Set(current?.files)
  for (const { runs, files, verdict, findings } of state.changes.flatMap(({ receipts }) => receipts)) {
    if (verdict !== "pass" || !runs.every(({ check }) => ran.has(check.id))) continue
    const uncovered = new Set(findings.filter(({ kind }) => kind === "not-covered").map(({ file }) => file))
    for (const path of files) if (!uncovered.has(path)) covered.add(path)
  }
  return ({ path }: ChangedFile): ReviewFile["coverage"] => {
    if (!covered.has(path)) return ignored.has(path) ? "not covered" : "not checked"
    return current?.verdict === "pass" ? "passed" : current?.verdict === "fail" ? "failed" : "not checked"
  }
}
