import { posix } from "node:path"
import { isWithin } from "../../base/files/paths"
import type { Check } from "../../protocol/checks"
import { dirsOf, NATIVE_LANGUAGES, readText, upFrom } from "../shared/packages"
import type { Package, Project } from "../toolchain"
import { commandsIn } from "./commands"

const ADDS_TESTS = /^(add_test|gtest_add_tests|\w+_discover_tests|\w+_add_test)$/

async function hasTests(project: Project, dir: string) {
  for (const path of project.own(/(^|\/)CMakeLists\.txt$|\.cmake$/).filter((one) => isWithin(dir, one))) {
    if (commandsIn((await project.read(path)) ?? "").some(({ name }) => ADDS_TESTS.test(name))) return true
  }
  return false
}

/** A test folder that is a project of its own, and takes in the code above it. */
async function standsApart(project: Project, dir: string) {
  const name = posix.basename(dir)
  if (!/^tests?$/.test(name)) return false
  const above = commandsIn(await readText(project, posix.dirname(dir), "CMakeLists.txt"))
  const own = commandsIn(await readText(project, dir, "CMakeLists.txt"))
  const projectName = above.find((command) => command.name === "project")?.args[0]
  // One that only looks for the project tests an installed copy of it.
  const needsInstall =
    own.some((command) => command.name === "find_package" && command.args[0] === projectName) &&
    !own.some((command) => command.name === "add_subdirectory")
  return (
    !needsInstall && !above.some((command) => command.name === "add_subdirectory" && command.args[0]?.includes(name))
  )
}

export async function discover(project: Project): Promise<Package[]> {
  const dirs = new Set(dirsOf(project.own(/(^|\/)CMakeLists\.txt$/)))
  if (dirs.size === 0) return []
  const otherPackages = new Set(dirsOf(project.paths.filter((path) => project.isPackageManifest(path))))
  const packages: Package[] = []
  for (const dir of dirs) {
    const [, ...parents] = upFrom(dir)
    const top = parents.findLast((parent) => dirs.has(parent))
    const isOwnProject =
      top === undefined ? !project.isSample(dir) : top === parents[0] && (await standsApart(project, dir))
    if (!isOwnProject) continue
    if (!commandsIn(await readText(project, dir, "CMakeLists.txt")).some(({ name }) => name === "project")) continue
    const runsTests = await hasTests(project, dir)
    // The native part of another ecosystem's package is built by that ecosystem, and often cannot be built alone.
    if (!runsTests && upFrom(dir).some((folder) => otherPackages.has(folder))) continue
    const check: Check = runsTests
      ? { id: `${dir}:cmake:test`, command: "ctest", args: ["--output-on-failure"], dir, ecosystem: "cmake", runsTests }
      : { id: `${dir}:cmake:build`, command: "cmake", args: ["--build"], dir, ecosystem: "cmake", runsTests }
    packages.push({
      dir,
      ecosystem: "cmake",
      languages: NATIVE_LANGUAGES,
      checks: [check],
      dependsOn: top ? [top] : [],
    })
  }
  return packages
}
