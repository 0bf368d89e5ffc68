// One JSON line for each result, written as it comes. A later line for the same commit and kind replaces an earlier one.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs"
import { dirname } from "node:path"
import writeFileAtomic from "write-file-atomic"

export function openResults(file, { keep }) {
  const text = keep && existsSync(file) ? readFileSync(file, "utf8") : ""
  // What follows the last line break was cut off by a kill.
  const whole = text.slice(0, text.lastIndexOf("\n") + 1)
  mkdirSync(dirname(file), { recursive: true })
  writeFileAtomic.sync(file, whole)
  const earlier = whole.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []))
  return {
    find: (wanted) => earlier.findLast((result) => Object.keys(wanted).every((key) => result[key] === wanted[key])),
    add: (result) => appendFileSync(file, `${JSON.stringify(result)}\n`),
  }
}
