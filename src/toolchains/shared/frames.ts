import type { Location } from "./place"
import { position } from "./text"

/** The places in a stack trace whose frames begin with `at`, with or without a function's name. */
export const framesAt = (lines: string[]): Location[] =>
  lines.flatMap((line) => position(/^\s+at (?:.*? \(|async )?(.*?)\)?$/.exec(line)?.[1] ?? ""))
