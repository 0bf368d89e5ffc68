import { mkdir, readdir } from "node:fs/promises"
import { join } from "node:path"
import { parseJson, readJson, readText, unlessMissing } from "../../base/files/files"
import { writeWhole } from "../../base/files/write-whole"
import { driftFolder, fileNameFor } from "../../engine/paths"
import { DriftReport } from "../../protocol/doctor"

/** The versions of OpenCode that this release's own tests ran the self-test on. */
export const TESTED_VERSIONS = ["1.18.33", "1.19.5", "2.2.5"]

export const reportFile = (version: string) => join(driftFolder(), `${fileNameFor(version)}.json`)

/** The report that stands for a version of OpenCode. One that cannot be read may have been a failure. */
export async function readReport(version: string): Promise<DriftReport | null> {
  const file = reportFile(version)
  const text = await readText(file)
  if (text === null) return null
  return (
    DriftReport.safeParse(parseJson(text)).data ?? {
      ...{ format: 1, opencode: version, parallax: "", at: new Date(0).toISOString(), probes: [], output: "" },
      outcome: "unknown",
      summary: `The self-test's report ${file} cannot be read.`,
    }
  )
}

/** Whether any version has a report that is not clean. If none has, nobody need ask OpenCode for its version. */
export async function hasOpenReports() {
  const names = ((await unlessMissing(readdir(driftFolder()))) ?? []).filter((name) => name.endsWith(".json"))
  const reports = await Promise.all(names.map((name) => readJson(join(driftFolder(), name))))
  return reports.some((report) => DriftReport.safeParse(report).data?.outcome !== "clean")
}

/** A run that could not finish does not resolve a failure. */
export async function saveReport(report: DriftReport) {
  const earlier = await readReport(report.opencode)
  if (report.outcome === "unknown" && earlier?.outcome === "failed") return
  await mkdir(driftFolder(), { recursive: true, mode: 0o700 })
  await writeWhole(reportFile(report.opencode), `${JSON.stringify(report, null, 2)}\n`)
}
