import { readdir, readFile, stat } from "node:fs/promises"
import { join } from "node:path"
import { PACKAGE_FOLDERS } from "../../toolchains/file-kinds"

const NO_REPORTS_INSIDE = /^(\..*|src|(test-)?classes)$/
// @cutoff bytes: A JUnit report. It is not read, and the printed output counts
const LARGEST_REPORT = 64 * 2 ** 20

const mayHoldReports = (folder: string) => !NO_REPORTS_INSIDE.test(folder) && !PACKAGE_FOLDERS.includes(folder)

/** The XML files at or below `path`, each with a stamp that changes when it is written. */
async function stamps(path: string, found = new Map<string, string>()) {
  const info = await stat(path).catch(() => null)
  if (info?.isFile() && info.size <= LARGEST_REPORT) found.set(path, `${info.mtimeMs} ${info.ctimeMs} ${info.size}`)
  if (!info?.isDirectory()) return found
  for (const entry of await readdir(path, { withFileTypes: true }).catch(() => [])) {
    const wanted = entry.isDirectory() ? mayHoldReports(entry.name) : entry.name.endsWith(".xml")
    if (wanted && !entry.isSymbolicLink()) await stamps(join(path, entry.name), found)
  }
  return found
}

/** Call before a run. The function that it gives reads the reports written since, so an old one is never evidence. */
export async function watchJUnit(path: string) {
  const before = await stamps(path)
  return async () => {
    const texts: string[] = []
    for (const [file, stamp] of await stamps(path)) {
      const text = before.get(file) === stamp ? "" : await readFile(file, "utf8").catch(() => "")
      if (text.includes("<testsuite")) texts.push(text)
    }
    return texts
  }
}
