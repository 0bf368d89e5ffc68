/** Reads the two values out of a failed assertion's message. Pure. */

interface Comparison {
  expected: string
  actual: string
}

const LABELLED = [
  /^expected: (?<expected>.{1,60})\n(?:actual|received): (?<actual>.{1,60})$/im,
  /\bexpected (?<actual>.{1,60}?) to (?:be|(?:deeply |strictly )?equal) (?<expected>.{1,60}?)(?: \/\/.*)?$/m,
  /values to be strictly equal:\n(?<actual>.{1,60}) !== (?<expected>.{1,60})$/m,
  /strictly equal:\n\+ actual - expected\n+\+ (?<actual>.{1,60})\n- (?<expected>.{1,60})$/m,
  /\bgot (?<actual>.{1,60}), want (?<expected>.{1,60})$/m,
]

/** Only where the runner says which value is which. */
export function comparisonIn(message: string): Comparison | null {
  const { expected, actual } = LABELLED.map((pattern) => pattern.exec(message)?.groups).find(Boolean) ?? {}
  return expected && actual ? { expected, actual } : null
}

export const describeComparison = ({ expected, actual }: Comparison) => `expected ${expected}, got ${actual}`
