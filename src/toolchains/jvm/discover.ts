import { posix } from "node:path"
import type { Check } from "../../protocol/checks"
import {
  contains,
  dirsOf,
  isSample,
  joinDir,
  ownFiles,
  type Package,
  type ProjectFiles,
  upFrom,
} from "../shared/packages"

const LANGUAGES = ["java", "kotlin", "scala", "groovy", "clojure"]

const BUILD_TOOLS = [
  {
    ecosystem: "maven",
    manifest: /(^|\/)pom\.xml$/,
    program: "mvn",
    wrapper: "mvnw",
    args: ["--batch-mode", "--fail-at-end", "test"],
    reports: "target/surefire-reports",
  },
  {
    ecosystem: "gradle",
    manifest: /(^|\/)(build|settings)\.gradle(\.kts)?$/,
    program: "gradle",
    wrapper: "gradlew",
    // A test task that is up to date or cached writes no report.
    args: ["cleanTest", "test", "--continue", "--no-build-cache", "--console=plain"],
    reports: "build/test-results",
  },
] as const

/** A build of several modules is one package: only its top knows how to build a module's siblings. */
export function jvmPackages(files: ProjectFiles): Package[] {
  return BUILD_TOOLS.flatMap(({ ecosystem, manifest, program, wrapper, args, reports }) => {
    const dirs = dirsOf(ownFiles(files, manifest)).filter((dir) => !isSample(dir))
    const tops = dirs.filter((dir) => !dirs.some((other) => other !== dir && contains(other, dir)))
    return tops.map((dir) => {
      const levelsUp = upFrom(dir).findIndex((folder) => files.paths.includes(joinDir(folder, wrapper)))
      const hasModules = dirs.some((other) => other !== dir && contains(dir, other))
      const isTest = (path: string) => contains(dir, path) && /(^|\/)(tests?|\w+Test)\//.test(posix.dirname(path) + "/")
      const check: Check = {
        id: `${dir}:${ecosystem}:test`,
        command: levelsUp < 0 ? program : `${"../".repeat(levelsUp) || "./"}${wrapper}`,
        args: [...args],
        dir,
        ecosystem,
        runsTests: files.paths.some(isTest),
        junit: hasModules ? "." : reports,
      }
      return { dir, ecosystem, languages: LANGUAGES, checks: [check] }
    })
  })
}
