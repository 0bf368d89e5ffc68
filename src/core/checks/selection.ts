import { posix } from "node:path"
import { isWithin } from "../../base/files/paths"
import type { Check } from "../../protocol/checks"
import { inFixtureFolder, inTestFolder, isProgram, languageOf } from "../../toolchains/file-kinds"
import { upFrom } from "../../toolchains/shared/packages"
import type { Package } from "../../toolchains/toolchain"

const hasCheck = (pkg: Package) => pkg.checks.length > 0
const runsTests = (pkg: Package) => pkg.checks.some((check) => check.runsTests)
const isTaskFile = (pkg: Package) => pkg.languages === "any"

/** Those of `packages` in the nearest folder at or above `dir` that has any. */
function nearest(packages: Package[], dir: string) {
  for (const folder of upFrom(dir)) {
    const found = packages.filter((pkg) => pkg.dir === folder)
    if (found.length > 0) return found
  }
  return []
}

/** Task runners step back where a language's own tests run in the same folder. */
const preferLanguages = (packages: Package[]) =>
  packages.filter(
    (pkg) => !isTaskFile(pkg) || !packages.some((own) => own.dir === pkg.dir && !isTaskFile(own) && runsTests(own)),
  )

function dependentsOf(start: Package[], all: Package[]) {
  const users = new Map(all.map((pkg): [string, Package[]] => [pkg.dir, []]))
  for (const pkg of all) for (const dir of pkg.dependsOn ?? []) users.get(dir)?.push(pkg)
  const found = new Set(start)
  for (const used of found) {
    for (const pkg of users.get(used.dir) ?? []) if (pkg.ecosystem === used.ecosystem) found.add(pkg)
  }
  return [...found].filter((pkg) => !start.includes(pkg))
}

/** The checks of outer packages, whose tests may exercise an inner one. */
function outerChecks(inner: Package, all: Package[]) {
  return all
    .filter((pkg) => pkg.dir !== inner.dir && pkg.ecosystem === inner.ecosystem && isWithin(pkg.dir, inner.dir))
    .flatMap((pkg) => pkg.checks.filter((check) => !pkg.fanOut?.includes(check)))
}

function checksAround(chosen: Package[], owners: Package[], all: Package[]) {
  const dependents = dependentsOf([...chosen, ...owners], all)
  return [...[...chosen, ...dependents].flatMap((pkg) => pkg.checks), ...chosen.flatMap((pkg) => outerChecks(pkg, all))]
}

/** The checks that stand for a whole folder: its own, or with none there, those of the top-most packages below. */
export function checksForFolder(dir: string, all: Package[]): Check[] {
  const inside = all.filter((pkg) => hasCheck(pkg) && isWithin(dir, pkg.dir))
  const tops = inside.filter((pkg) => !inside.some((outer) => outer.dir !== pkg.dir && isWithin(outer.dir, pkg.dir)))
  const chosen = preferLanguages(tops)
  const untested = chosen.filter((pkg) => !runsTests(pkg))
  // A package that only compiles must not hide the tests of its workspace.
  const members = inside.filter((pkg) =>
    untested.some((top) => top.ecosystem === pkg.ecosystem && top.members?.includes(pkg.dir)),
  )
  return [...chosen, ...[...members, ...dependentsOf(untested, all)].filter(runsTests)].flatMap((pkg) => pkg.checks)
}

/** The task runners' checks that stepped back for `chosen`. */
export function reserveOf(chosen: Check[], all: Package[]): Check[] {
  const tasks = all.filter(isTaskFile)
  const near = new Set(chosen.flatMap(({ dir }) => nearest(tasks, dir)).flatMap((pkg) => pkg.checks))
  return [...near].filter(({ id }) => !chosen.some((check) => check.id === id))
}

/** One of the project's `tests` that it falls to this check to run, or that no check runs. */
export function testFileFor(check: Check, tests: string[], all: Package[]) {
  const own = all.find((pkg) => pkg.checks.some(({ id }) => id === check.id))
  const speaks = (pkg: Package, path: string) =>
    pkg.languages === "any" || pkg.languages.includes(languageOf(path) ?? "")
  const testers = all.filter((pkg) => runsTests(pkg) && (!check.runsTests || !isWithin(pkg.dir, check.dir)))
  return tests.find(
    (path) =>
      isWithin(check.dir, path) &&
      (!own || speaks(own, path)) &&
      !testers.some((pkg) => isWithin(pkg.dir, path) && speaks(pkg, path)),
  )
}

/** For a file of no package's language. It can still break the nearest package. */
function checksNear(dir: string, all: Package[]) {
  const owners = nearest(all, dir)
  const chosen = preferLanguages(nearest(all.filter(hasCheck), dir))
  if (chosen.length > 0) return checksAround(chosen, owners, all)
  const below = upFrom(dir).find((folder) => all.some((pkg) => hasCheck(pkg) && isWithin(folder, pkg.dir)))
  return [...checksAround([], owners, all), ...checksForFolder(below ?? ".", all)]
}

/** The checks that a changed file calls for, and whether any of them can vouch for its language. */
export function checksForFile(path: string, all: Package[]): { checks: Check[]; covered: boolean } {
  const dir = posix.dirname(path)
  const language = languageOf(path)
  const tasks = nearest(all.filter(isTaskFile), dir)
  const taskChecks = tasks.flatMap((pkg) => pkg.checks)
  if (!language || !isProgram(path) || (inFixtureFolder(path) && inTestFolder(path)))
    return { checks: [...checksNear(dir, all), ...(language === "shell" ? taskChecks : [])], covered: true }

  const speakers = all.filter((pkg) => pkg.languages !== "any" && pkg.languages.includes(language))
  const owners = nearest(speakers, dir)
  const chosen = nearest(speakers.filter(hasCheck), dir)
  const checks = checksAround(chosen, owners, all)
  const vouches = (pkg: Package) => owners.includes(pkg) || !pkg.onlyDelegates
  const covered =
    !owners.some((pkg) => pkg.broken) && (chosen.some(vouches) || dependentsOf(owners, all).some(hasCheck))
  if (covered && checks.some((check) => check.runsTests)) return { checks, covered }

  checks.push(...taskChecks)
  if (checks.length > 0) return { checks, covered: covered || tasks.length > 0 }
  const others = preferLanguages(nearest(all.filter(hasCheck), dir))
  return { checks: others.flatMap((pkg) => pkg.checks), covered: false }
}
