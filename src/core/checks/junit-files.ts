/** The JUnit reports that a check writes into the project. */
import { createReadStream } from "node:fs"
import { readdir, readFile, stat } from "node:fs/promises"
import { posix, resolve } from "node:path"
import { buffer } from "node:stream/consumers"
import { messageOf } from "../../base/errors"
import { decode } from "../../base/files/decode"
import type { Check } from "../../protocol/checks"
import { patternOf, toolchainOf } from "../../toolchains"
import { PACKAGE_FOLDERS } from "../../toolchains/file-kinds"
import { inFolderNamed } from "../../toolchains/shared/patterns"
import { Tally } from "../../toolchains/shared/tally"
import type { Reading, Where } from "./reports"
import { addJUnit } from "./reports/junit"
import { placeAt } from "./reports/place"

export interface Written {
  reading: Reading | null
  /** Why a report cannot be read, or is not there. */
  fault?: string
}

const NO_REPORTS_INSIDE = patternOf(
  ({ output }) => output?.junit?.noReportsIn,
  inFolderNamed(PACKAGE_FOLDERS),
  /(^|\/)\.[^/]+\/$/,
)
// @cutoff bytes: A JUnit report. A check that passes with a larger one is inconclusive
const LARGEST_REPORT = 64 * 2 ** 20
const OPENING_BYTES = 8192

/** The XML files at or below `top`, by their paths from it, each with a stamp that changes when it is written. */
async function stamps(top: string, path = ".", found = new Map<string, string>()) {
  const info = await stat(resolve(top, path)).catch(() => null)
  if (info?.isFile()) found.set(path, `${info.mtimeMs} ${info.ctimeMs} ${info.size}`)
  if (!info?.isDirectory()) return found
  for (const entry of await readdir(resolve(top, path), { withFileTypes: true }).catch(() => [])) {
    const inner = posix.join(path, entry.name)
    const wanted = entry.isDirectory() ? !NO_REPORTS_INSIDE.test(`${inner}/`) : entry.name.endsWith(".xml")
    if (wanted && !entry.isSymbolicLink()) await stamps(top, inner, found)
  }
  return found
}

/** Null for the other XML in a folder, such as a coverage report. */
async function readReport(file: string, isNamed: boolean) {
  const opening = decode(await buffer(createReadStream(file, { end: OPENING_BYTES })))
  if (!isNamed && !/(^|[\\/])TEST-[^\\/]*$/.test(file) && !opening.includes("<testsuite")) return null
  if ((await stat(file)).size > LARGEST_REPORT) throw new Error(`it is over ${LARGEST_REPORT / 2 ** 20} MB`)
  return decode(await readFile(file))
}

/** Call before a run. The function that it gives reads the reports written since, so an old one is never evidence. */
export async function watchJUnit(check: Check, where: Where) {
  const { junit } = check
  if (!junit) return null
  const top = resolve(where.root, check.dir, junit)
  const before = await stamps(top)
  const dialect = toolchainOf(check)?.output?.junit

  return async (hideSecrets: (text: string) => string, exitedWithZero: boolean): Promise<Written> => {
    const place = placeAt(where)
    const tally = new Tally(place)
    let fault: string | undefined
    for (const [inner, stamp] of await stamps(top)) {
      if (before.get(inner) === stamp) continue
      const path = posix.join(junit, inner)
      try {
        const xml = await readReport(resolve(top, inner), inner === ".")
        const module = place.within(dialect?.moduleOf?.(path) ?? ".")
        if (xml !== null && !addJUnit(hideSecrets(xml), tally, module, exitedWithZero))
          throw new Error(xml.trim() ? "it is cut off, or is not JUnit XML" : "it is empty")
      } catch (error) {
        fault ??= `The report ${posix.join(check.dir, path)} cannot be read: ${messageOf(error)}. Mend the reporter that writes it.`
        tally.markIncomplete()
      }
    }
    if (fault) tally.fail(undefined, fault)
    const reading = tally.result()
    if (fault ?? reading.report) return { reading, fault }
    if (check.ecosystem !== "configured") return { reading: null }
    const wayOut = `Have its command write one, or correct "junit" in .parallax/config.json.`
    return { reading: null, fault: `The check wrote no JUnit report at ${posix.join(check.dir, junit)}. ${wayOut}` }
  }
}
