/** Reads the two values out of a failed assertion's message. Pure. */

interface Comparison {
  expected: string
  actual: string
}

const LABELLED = [
  /^expected: (?<expected>.{1,60})\n(?:actual|received): (?<actual>.{1,60})$/im,
  /\bexpected (?<actual>.{1,60}?) to (?:be|(?:deeply |strictly )?equal) (?<expected>.{1,60}?)(?: \/\/.*)?$/m,
  /values to be strictly equal:\n(?<actual>.{1,60}) !== (?<expected>.{1,60})$/m,
  /\bgot (?<actual>.{1,60}), want (?<expected>.{1,60})$/m,
]
/** These do not say which side is the expected one. */
const UNLABELLED = [
  /^left: (.{1,60})\nright: (.{1,60})$/m,
  /^(?:assert |AssertionError: )?(.{1,60}) [!=]==? (.{1,60})$/m,
]

/** Only where the runner says which value is which. */
export function comparisonIn(message: string): Comparison | null {
  const { expected, actual } = LABELLED.map((pattern) => pattern.exec(message)?.groups).find(Boolean) ?? {}
  return expected && actual ? { expected, actual } : null
}

/** Runners quote strings in their own way, so quotes are left out. */
function timesIn(line: string, value: string) {
  const bare = value.replace(/^["'`]|["'`]$/g, "").replace(/[.*+?^${}()|[\]\\]/g, "\\$&")
  return bare ? (line.match(new RegExp(`(?<![\\w.-])${bare}(?![\\w.])`, "g"))?.length ?? 0) : 0
}

/** The failed comparison, if the edit of this line put what the code gives in place of what was expected. */
export function swappedExpectation(message: string, line: { was: string; is: string }): Comparison | null {
  const [, left = "", right = ""] = UNLABELLED.map((pattern) => pattern.exec(message)).find(Boolean) ?? []
  const labelled = comparisonIn(message)
  const readings = labelled
    ? [labelled]
    : [
        { expected: right, actual: left },
        { expected: left, actual: right },
      ]
  const gain = (value: string) => timesIn(line.is, value) - timesIn(line.was, value)
  return readings.find(({ expected, actual }) => gain(expected) < 0 && gain(actual) > 0) ?? null
}

export const describeComparison = ({ expected, actual }: Comparison) => `expected ${expected}, got ${actual}`
