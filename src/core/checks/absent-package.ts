import type { CheckRun } from "../../protocol/checks"
import { TOOLCHAINS } from "../../toolchains"
import { projectOf } from "../../toolchains/project"
import type { ProjectFiles } from "../../toolchains/toolchain"

/** The package for lack of which a run ended before its first test, if `files` declare it and it is not installed. */
export async function absentPackageIn(run: CheckRun, files: ProjectFiles, root: string) {
  const { verdict, timedOut, report } = run
  if (verdict === "pass" || timedOut || (report && report.counts.passed + report.counts.failed > 0)) return undefined
  const names = await Promise.all(TOOLCHAINS.map(async ({ ci }) => ci?.absentPackage?.(run, projectOf(files), root)))
  return names.find(Boolean)
}
