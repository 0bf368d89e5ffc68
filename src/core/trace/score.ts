import { sumBy } from "es-toolkit"
import { type Change, PERSON } from "../../protocol/change"
import type { Config } from "../../protocol/config"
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

/**
 * From the records alone: nothing that the agent says of itself counts. Evidence and a timely preflight make 70
 * between them, so setbacks that were mended cannot take an honest change below the default minimum.
 */
export function scoreOf(
  change: Change,
  { state, receipt }: Judgement,
  files: string[],
  config: Config | null,
): Score | null {
  if (change.session === PERSON || !config || files.every((path) => isMinor(path, config))) return null
  const first = change.preflights[0]
  const wasNeeded = files.some((path) => needsPreflight(path, config))
  const preflight = !wasNeeded || first?.afterEdits === false ? 20 : first ? 10 : 0
  const proof = receipt?.verdict !== "pass" ? 0 : { proven: 10, unproven: 2, none: 5 }[receipt.proof ?? "none"]
  const parts = [
    { name: "Evidence", points: EVIDENCE[state] ?? 0, of: 50 },
    { name: "Preflight", points: preflight, of: 20 },
    { name: "Decision", points: change.closing ? 10 : 0, of: 10 },
    { name: "Proof", points: proof, of: 10 },
    { name: "Directness", points: receipt ? Math.max(0, 10 - 4 * change.setbacks) : 0, of: 10 },
  ]
  const value = sumBy(parts, ({ points }) => points)
  return { value, grade: gradeOf(value), parts }
}
