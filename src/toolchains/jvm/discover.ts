import { posix } from "node:path"
import { isWithin } from "../../base/files/paths"
import type { Check } from "../../protocol/checks"
import { dirsOf, joinDir, upFrom } from "../shared/packages"
import type { Package, Project } from "../toolchain"

export const LANGUAGES = {
  java: ["java"],
  kotlin: ["kt", "kts"],
  scala: ["scala"],
  groovy: ["groovy"],
  clojure: ["clj", "cljs", "cljc"],
}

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
export function discover(project: Project): Package[] {
  return BUILD_TOOLS.flatMap(({ ecosystem, manifest, program, wrapper, args, reports }) => {
    const dirs = dirsOf(project.own(manifest)).filter((dir) => !project.isSample(dir))
    const tops = dirs.filter((dir) => !dirs.some((other) => other !== dir && isWithin(other, dir)))
    return tops.map((dir) => {
      const levelsUp = upFrom(dir).findIndex((folder) => project.paths.includes(joinDir(folder, wrapper)))
      const hasModules = dirs.some((other) => other !== dir && isWithin(dir, other))
      const isTest = (path: string) => isWithin(dir, path) && /(^|\/)(tests?|\w+Test)\//.test(posix.dirname(path) + "/")
      const check: Check = {
        id: `${dir}:${ecosystem}:test`,
        command: levelsUp < 0 ? program : `${"../".repeat(levelsUp) || "./"}${wrapper}`,
        args: [...args],
        dir,
        ecosystem,
        runsTests: project.paths.some(isTest),
        junit: hasModules ? "." : reports,
      }
      return { dir, ecosystem, languages: Object.keys(LANGUAGES), checks: [check] }
    })
  })
}
