import type { FileEdit } from "../../protocol/content"
import type { Grades } from "../../protocol/grades"
import type { SnapshotStore } from "../snapshots/store"
import { changedSources } from "./changed-lines"

/** The grades of `tree`, cut down to the lines that `edits` changed, in however many changes they were made. */
export async function gradesOfEdits(store: SnapshotStore, grades: Grades | null, tree: string, edits: FileEdit[]) {
  if (!grades) return null
  const base = await store.overlay(tree, new Map(edits.map(({ path, before }) => [path, before])))
  const sources = await changedSources(store, tree, [base])
  const graded = new Map([...grades.lines, ...grades.earlier].map((one) => [`${one.line} ${one.path}`, one]))
  const lines = sources.flatMap(({ path, lines }) => lines.flatMap(({ line }) => graded.get(`${line} ${path}`) ?? []))
  return { ...grades, lines, earlier: [] }
}
