/** For files that cannot take probes: which lines ran, by the coverage reports that the checks write in the copy. */
import { createReadStream } from "node:fs"
import { readdir, stat } from "node:fs/promises"
import { join, posix, relative, resolve, sep } from "node:path"
import { text } from "node:stream/consumers"
import { uniq } from "es-toolkit"
import { isWithin } from "../../base/files/paths"
import { type Check, commandLine } from "../../protocol/checks"
import { toolchainOf } from "../../toolchains"
import { fileKind, isTestFile, languageOf, PACKAGE_FOLDERS } from "../../toolchains/file-kinds"
import { upFrom } from "../../toolchains/shared/packages"
import { setOf } from "../../toolchains/shared/path-index"
import type { ProjectFiles } from "../../toolchains/toolchain"
import { nameOfCheck } from "../evidence/wording"
import { type Coverage, isCoverageReport, readCoverage } from "./coverage-formats"
import type { Sheet } from "./sheet"
import type { Result } from "./trials"

const REPORT_NAME = /\.(info|lcov|xml|dat)$|lcov|cobertura/i
const WRITES_REPORT = /lcov|cobertura|gcovr|XPlat Code Coverage/i
const OPENING_BYTES = 4096
const LARGEST_REPORT = 64 * 2 ** 20
const MOST_SETTINGS_READ = 50

/** Whether the command, or the settings and test helpers near its folder, speak of such a report. */
export async function mayWriteReport(check: Check, files: ProjectFiles) {
  const named = commandLine(check)
    .split(/\s+/)
    .map((word) => posix.join(check.dir, word))
  const isNear = (path: string) => [posix.dirname(path), posix.dirname(posix.dirname(path))].includes(check.dir)
  const sets = (path: string) =>
    fileKind(path) === "check" || /(^|\/)\.\w*cov\w*$/.test(path) || (fileKind(path) === "test" && !isTestFile(path))
  const paths = files.paths.filter((path) => named.includes(path) || (isNear(path) && sets(path)))
  const texts = await Promise.all(paths.slice(0, MOST_SETTINGS_READ).map((path) => files.read(path)))
  return WRITES_REPORT.test([commandLine(check), ...texts].join("\n"))
}

/** Files that could be reports, each with a stamp that changes when it is written. Links lead out of the copy. */
async function stampsIn(top: string, folder = ".", found = new Map<string, string>()) {
  for (const entry of await readdir(join(top, folder), { withFileTypes: true }).catch(() => [])) {
    const path = posix.join(folder, entry.name)
    if (entry.isDirectory() && ![".git", ...PACKAGE_FOLDERS].includes(entry.name)) await stampsIn(top, path, found)
    else if (entry.isFile() && REPORT_NAME.test(entry.name)) {
      const { mtimeMs, size } = await stat(join(top, path))
      found.set(path, `${mtimeMs} ${size}`)
    }
  }
  return found
}

/** A check is taken to run a language unless it is known to be for others. */
function mayRun(check: Check, path: string) {
  const languages = Object.keys(toolchainOf(check)?.files.languages ?? {})
  return languages.length === 0 || languages.includes(languageOf(path) ?? "")
}

export class CoverageReports {
  /** By path and line: whether any report has it run. */
  private readonly ran = new Map<string, Map<number, boolean>>()
  private readonly silent: Check[] = []
  private fault: string | undefined

  constructor(
    private readonly copy: string,
    private readonly files: ProjectFiles,
  ) {}

  /** Reads the reports that `run` writes, so that a committed or an earlier one is never evidence. */
  async watch<T>(check: Check, run: () => Promise<T>) {
    const before = await stampsIn(this.copy)
    const result = await run()
    const written = [...(await stampsIn(this.copy))].filter(([path, stamp]) => before.get(path) !== stamp)
    let hasHits = false
    for (const [path] of written) {
      const coverage = await this.read(path)
      if (coverage) this.add(coverage, path, check)
      hasHits ||= coverage?.files.some(({ lines }) => lines.some(({ runs }) => runs)) ?? false
    }
    if (!hasHits) this.silent.push(check)
    return result
  }

  private async read(path: string) {
    const file = join(this.copy, path)
    if (!isCoverageReport(await text(createReadStream(file, { end: OPENING_BYTES })))) return null
    const coverage = (await stat(file)).size > LARGEST_REPORT ? null : readCoverage(await text(createReadStream(file)))
    if (!coverage) this.fault = `The coverage report ${path} is cut off or too large.`
    return coverage
  }

  private add({ sources, files }: Coverage, report: string, { dir }: Check) {
    const near = uniq([...upFrom(posix.dirname(report)).filter((folder) => isWithin(dir, folder)), dir])
    const declared = sources.flatMap((source) => near.map((folder) => resolve(this.copy, folder, source)))
    for (const { path, lines } of files) {
      const fitting = [declared, near, ["."]].map((starts) => this.filesAt(starts, path))
      const [file, ...others] = fitting.find((found) => found.length > 0) ?? []
      if (others.length > 0) this.fault = `In the coverage report ${report}, ${path} could be several files.`
      if (!file || others.length > 0) continue
      const known = this.ran.get(file) ?? new Map<number, boolean>()
      for (const { line, runs } of lines) known.set(line, runs || known.get(line) === true)
      if (known.size > 0) this.ran.set(file, known)
    }
  }

  private filesAt(starts: string[], path: string) {
    const paths = starts.map((start) => relative(this.copy, resolve(this.copy, start, path)).replaceAll(sep, "/"))
    return uniq(paths).filter((one) => setOf(this.files.paths).has(one))
  }

  /** `doubt` says why tests that did not run in the copy may come to a line. */
  fillIn(sheet: Sheet, doubt?: string | null) {
    for (const { path, lines, reason } of sheet.openOthers()) {
      const ran = this.ran.get(path)
      if (!ran) continue
      const silent = this.silent.find((check) => mayRun(check, path))
      const unsure = doubt ?? this.fault ?? (silent && `${nameOfCheck(silent)} reports no coverage, and may run it.`)
      const neverRuns: Result = unsure ? { grade: "unmeasured", reason: unsure } : { grade: "untested", runs: false }
      const why = `A coverage report shows that it runs. ${reason ?? `Parallax cannot break ${languageOf(path)}.`}`
      for (const { line } of lines) {
        const result: Result = ran.get(line) ? { grade: "unmeasured", runs: true, reason: why } : neverRuns
        sheet.set({ path, line }, ran.has(line) ? result : null)
      }
    }
  }
}
