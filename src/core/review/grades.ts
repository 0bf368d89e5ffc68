/** How the hunks under review are tested. */
import { uniq } from "es-toolkit"
import { groupBy, pathsOf } from "../../base/lists"
import { PERSON } from "../../protocol/change"
import { type Grade, type GradedLine, withGrade } from "../../protocol/grades"
import type { ChangedFile, GradedFile, ReviewFile, ReviewHunk } from "../../protocol/review"
import type { Status } from "../../protocol/status"
import type { WorkspaceState } from "../../protocol/workspace"
import type { Workspace } from "../journal/workspace"
import { committedPaths } from "../snapshots/history"

const LOWEST_FIRST: Grade[] = ["untested", "weak", "unmeasured", "tested"]
/** No test speaks for a hunk without grades, such as a deletion, so it needs reading more than a tested one. */
const NEED = { untested: 4, weak: 3, unmeasured: 2, ungraded: 1, tested: 0 }

/** A file that checks write may differ from what was graded, and still count as the same content. */
export function gradesByPath({ outputs }: WorkspaceState, { grades }: Status) {
  const lines = grades ? [...grades.lines, ...grades.earlier].sort((a, b) => a.line - b.line) : []
  const byPath = groupBy(lines, ({ path }) => path)
  for (const path of outputs) byPath.delete(path)
  return byPath
}

export const withGrades = ({ hunks }: ChangedFile, lines: GradedLine[] = []): ReviewHunk[] =>
  hunks.map((hunk) => ({
    ...hunk,
    grades: hunk.scope === "file" ? lines : lines.filter(({ line }) => hunk.start < line && line <= hunk.end),
  }))

export async function gradedFiles(workspace: Workspace, state: WorkspaceState, status: Status, files: ReviewFile[]) {
  const graded = new Map<string, GradedFile>()
  for (const { path, after, hunks } of files) {
    const lines = hunks.flatMap(({ grades }) => grades)
    if (after && lines.length > 0) graded.set(path, { path, blob: after.blob, lines })
  }
  for (const file of await personsOwn(workspace, state, status)) graded.set(file.path, file)
  return [...graded.values()]
}

/** A person's edits wait for no review, so their grades stand until the file is committed. */
async function personsOwn({ store, root }: Workspace, state: WorkspaceState, status: Status): Promise<GradedFile[]> {
  const { seen } = state
  const isAgents = status.changes.some(({ session, grades }) => session !== PERSON && grades === status.grades)
  if (!seen || !status.grades?.lines.length || isAgents) return []
  const grades = gradesByPath(state, status)
  const entries = await store.entries(seen.tree, uniq(pathsOf(status.grades.lines)))
  const committed = seen.head && (await committedPaths(store, root, seen.head.commit, entries))
  return [...entries].flatMap(([path, { blob }]) =>
    committed?.has(path) ? [] : { path, blob, lines: grades.get(path) ?? [] },
  )
}

export const lacksTest = ({ grade }: GradedLine) => grade === "untested" || grade === "weak"

export const lowestGrade = (lines: GradedLine[]) =>
  LOWEST_FIRST.find((grade) => lines.some((line) => line.grade === grade))

export const needOfReading = ({ grades }: ReviewHunk) => NEED[lowestGrade(grades) ?? "ungraded"]

export const leastTestedFirst = (hunks: ReviewHunk[]) => hunks.toSorted((a, b) => needOfReading(b) - needOfReading(a))

/** Such as "1 untested, 2 weak, 4 tested", in lines. Null where none has a grade. */
export function describeTesting(lines: GradedLine[]) {
  const present = LOWEST_FIRST.filter((grade) => withGrade(lines, grade).length > 0)
  return present.map((grade) => `${withGrade(lines, grade).length} ${grade}`).join(", ") || null
}
