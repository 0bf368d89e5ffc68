/**
 * A comment that takes a whole file out of a checker's sight does what an `exclude` in its config would.
 * Gives `text` without those that the original lacked. `optOut` matches whole lines, and is global.
 */
export const withoutNewOptOuts = (optOut: RegExp, text: string, original: string) =>
  text.replace(optOut, (line) => (original.includes(line.trim()) ? line : ""))
