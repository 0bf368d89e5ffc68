import type { Location } from "../shared/place"

/** The frames of a Python traceback, in the interpreter's or pytest's form, from the innermost outwards. */
export function pythonFrames(lines: string[]): Location[] {
  return lines.toReversed().flatMap((line) => {
    const match = /^E? +File "([^"]+)", line (\d+)/.exec(line) ?? /^([^\s>][^:]*(?::[^:]+)?\.py):(\d+):/.exec(line)
    return match ? [{ file: match[1], line: Number(match[2]) }] : []
  })
}
