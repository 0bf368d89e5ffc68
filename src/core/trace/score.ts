import { meanBy, sumBy } from "es-toolkit"
import { type Change, PERSON } from "../../protocol/change"
import type { Config } from "../../protocol/config"
import type { Grade, Grades } from "../../protocol/grades"
import type { ReceiptSummary } from "../../protocol/receipts"
import type { Score, State } from "../../protocol/status"
import type { Judgement } from "../change/judge"
import { isMinor, needsPreflight } from "../gate/patterns"

const EVIDENCE: Partial<Record<State, number>> = { verified: 50, accepted: 40, flagged: 20, stale: 20 }

const GRADES = [
  [90, "S"],
  [80, "A"],
  [70, "B"],
  [60, "C"],
  [40, "D"],
] as const

export const gradeOf = (score: number): Score["grade"] => GRADES.find(([least]) => score >= least)?.[1] ?? "F"

const TESTS_POINTS = 20

/** A new test that fails on the old code shows that something is held, but not what, so it counts for little. */
function shareHeld({ proof }: ReceiptSummary, grades: Grades | null) {
  const unknown = proof === "proven" ? 0.25 : 0
  const worth: Record<Grade, number> = { tested: 1, weak: 0.25, untested: 0, unmeasured: unknown }
  if (grades?.complete && grades.lines.length === 0) return 0.25 + unknown
  return grades?.lines.length ? meanBy(grades.lines, ({ grade }) => worth[grade]) : unknown
}

/**
 * From the records alone: nothing that the agent says of itself counts. Evidence and a preflight make 70
 * between them, so setbacks that were mended cannot take an honest change below the default minimum. What the tests hold
 * weighs twice as much as closing and directness together, so that no stub outscores a tested fix.
 */
export function scoreOf(
  change: Change,
  { state, receipt, grades }: Judgement & { grades: Grades | null },
  files: string[],
  config: Config | null,
): Score | null {
  if (change.session === PERSON || !config || files.every((path) => isMinor(path, config))) return null
  const first = change.preflights[0]
  const wasNeeded = files.some((path) => needsPreflight(path, config))
  const isLate = wasNeeded && first?.afterEdits !== false
  const held = receipt?.verdict === "pass" ? shareHeld(receipt, grades) : 0
  const parts = [
    { name: "Evidence", points: EVIDENCE[state] ?? 0, of: 50 },
    { name: "Preflight", points: first || !wasNeeded ? 20 : 0, of: 20 },
    { name: "Decision", points: change.closing ? 5 : 0, of: 5 },
    { name: "Tests", points: Math.round(held * TESTS_POINTS), of: TESTS_POINTS },
    { name: "Directness", points: receipt && !isLate ? Math.max(0, 5 - 2 * change.setbacks) : 0, of: 5 },
  ]
  const value = sumBy(parts, ({ points }) => points)
  return { value, grade: gradeOf(value), parts }
}
