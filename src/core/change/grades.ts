/** Finds the line grades that speak for the present content. */
import { digest } from "../../base/hash"
import { isAlive } from "../../base/process/owner"
import { GradedLines, type Grades, type GradingRecord } from "../../protocol/grades"
import type { WorkspaceState } from "../../protocol/workspace"
import type { SnapshotStore } from "../snapshots/store"

export const scopeOf = (basis: string[]) => digest(basis.toSorted())

export const isUnderWay = ({ owner }: GradingRecord) => owner !== null && isAlive(owner)

export async function readGrades(store: SnapshotStore, record: GradingRecord): Promise<Grades> {
  const stored = await store.readRecord(record.lines, GradedLines)
  return { lines: [], earlier: [], complete: false, ...stored, running: isUnderWay(record) }
}

export interface PresentGrades {
  newest: Grades | null
  byChange: Map<string, Grades>
}

export async function presentGrades(store: SnapshotStore, state: WorkspaceState, trees: Set<string>, basis: string[]) {
  const found: PresentGrades = { newest: null, byChange: new Map() }
  for (const record of state.gradings.filter((one) => trees.has(one.tree) && (one.lines ?? isUnderWay(one)))) {
    found.newest = await readGrades(store, record)
    // `prove` may have graded these very lines before any change was opened for them.
    const change = record.change ?? (record.scope === scopeOf(basis) ? state.changes.at(-1)?.id : undefined)
    if (change) found.byChange.set(change, found.newest)
  }
  return found
}
