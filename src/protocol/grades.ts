import * as z from "zod"
import { ObjectId, StoredRecord } from "./content"
import { Owner } from "./owner"

export const Grade = z.enum([
  "tested", // Parallax broke this line, and a test failed because of it
  "weak", // It runs, and no test noticed it being broken
  "untested", // No test runs it
  "unmeasured", // Time ran out, or the line could not be watched or broken
])
export type Grade = z.infer<typeof Grade>

/** `after` in place of `before`, which begins on the graded line and may go on below it. Columns start at 1. */
export const Break = z.object({ column: z.int(), before: z.string(), after: z.string() })
export type Break = z.infer<typeof Break>

export const GradedLine = z.object({
  path: z.string(),
  line: z.int(),
  grade: Grade,
  /** Whether any test runs it. Missing where that is not known. */
  runs: z.boolean().optional(),
  break: Break.optional(),
  /** For `tested`, tests that failed. For `weak`, some of those that run it. */
  tests: z.array(z.string()).optional(),
  /** Why it is `unmeasured`. */
  reason: z.string().optional(),
})
export type GradedLine = z.infer<typeof GradedLine>

export const GradedLines = z.object({
  /** Those that a check of the change judges, by path and line. */
  lines: z.array(GradedLine),
  /** Those of earlier changes that still wait for review. */
  earlier: z.array(GradedLine),
  /** False while grading goes on, and when it was stopped or ran out of time. */
  complete: z.boolean(),
})
export type GradedLines = z.infer<typeof GradedLines>

/** The grades of the present content. */
export interface Grades extends GradedLines {
  running: boolean
}

/** One grading of one content, as the journal has it. */
export const GradingRecord = z.object({
  id: z.string(),
  /** Null for `prove` outside any change. */
  change: z.string().nullable(),
  tree: ObjectId,
  /** A hash of the originals from which its lines differ. */
  scope: z.string(),
  /** A hash of the checks and the installed packages. Under others, its grades are not reused. */
  setting: z.string().optional(),
  /** Who is at it. Null once it has ended. */
  owner: Owner.nullable(),
  /** A `GradedLines`. Missing until the first are known. */
  lines: StoredRecord.optional(),
})
export type GradingRecord = z.infer<typeof GradingRecord>

/** A change that only adds tests is shown by what they do for the lines that still wait for review. */
export const linesToShow = ({ lines, earlier }: GradedLines) => (lines.length > 0 ? lines : earlier)

export const withGrade = (lines: GradedLine[], grade: Grade) => lines.filter((line) => line.grade === grade)

/** Such as "11 of 14 lines tested". Null where no line has been measured. */
export function headlineOf(grades: GradedLines | null) {
  const lines = grades ? linesToShow(grades) : []
  if (lines.every(({ grade }) => grade === "unmeasured")) return null
  return `${withGrade(lines, "tested").length} of ${lines.length} ${lines.length === 1 ? "line" : "lines"} tested`
}
