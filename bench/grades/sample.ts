// The weak lines that are to be labelled, and their labels.
import { createHash } from "node:crypto"
import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { sortBy } from "es-toolkit"
import writeFileAtomic from "write-file-atomic"
import * as z from "zod"
import { ParallaxError } from "../../src/base/errors"

export const SAMPLE_SIZE = 50
const LABELS = "weak-labels.json"

const hashOf = (...parts) => createHash("sha1").update(JSON.stringify(parts)).digest("hex").slice(0, 10)

/** A label's `key` includes the break, so it is not carried over to another break of the same line. */
export function sampleOf(results, seed) {
  const weak = results.flatMap(({ project, id, lines = [] }) =>
    lines
      .filter(({ grade }) => grade === "weak")
      .map((one) => ({ ...one, project, id, key: hashOf(id, one.path, one.line, one.break) })),
  )
  return sortBy(weak, [({ id, path, line }) => hashOf(seed, id, path, line)]).slice(0, SAMPLE_SIZE)
}

const describe = ({ key, project, id, path, line, around, break: shown, tests = [], outcome }) => `
== ${key}: ${project} ${id.slice(0, 8)} ${path}:${line}
${around}
Break: ${shown?.before}
   to: ${shown?.after}
Run by: ${tests.join("; ") || "no named test"}
With the break, the whole suite: ${outcome}
`

export async function writeSample(sample, out) {
  const file = join(out, "weak-sample.txt")
  const task = `Is a test really missing: does the break change behaviour that a sensible test would hold?
Answer in ${LABELS}, beside this file, as { "KEY": true, "KEY": false }.
`
  await writeFileAtomic(file, task + sample.map(describe).join(""))
  return file
}

/** For each line of the sample, whether a test is really missing. Undefined where it has no label. */
export async function labelsIn(out, sample) {
  const file = join(out, LABELS)
  try {
    const labels = existsSync(file)
      ? z.record(z.string(), z.boolean()).parse(JSON.parse(await readFile(file, "utf8")))
      : {}
    return sample.map(({ key }) => labels[key])
  } catch (error) {
    throw new ParallaxError(`${file} must give true or false for each key.\n${error.message}`)
  }
}
