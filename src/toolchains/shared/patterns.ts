import { escapeRegExp } from "es-toolkit"

/** With no pattern, it matches nothing. */
export const anyOf = (...patterns: RegExp[]) =>
  new RegExp(patterns.map(({ source }) => `(?:${source})`).join("|") || "(?!)")

/** Matches a path that leads through a folder with one of these names. */
export const inFolderNamed = (names: string[]) => new RegExp(`(^|/)(${names.map(escapeRegExp).join("|")})/`)
