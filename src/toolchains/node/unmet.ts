/** Where a package's manifest, its lockfile, its imports and what is installed disagree. */
import { readdir, readFile, stat } from "node:fs/promises"
import { isBuiltin } from "node:module"
import { dirname, join, posix } from "node:path"
import { satisfies, validRange } from "semver"
import { isReachable } from "../../base/process/programs"
import type { CheckRun } from "../../protocol/checks"
import { type Table, tableOf } from "../shared/manifests"
import { readText, upFrom } from "../shared/packages"
import type { InstallQuestion, Unmet } from "../surroundings"
import type { Project } from "../toolchain"
import { managerOfFolder, membersOf } from "./discover"
import { CODE, codeByPackage, digestAll, importsIn, packageDirs, packageOf } from "./imports"
import { type Lock, LOCKFILE, readLock } from "./lockfiles"
import { readPackageJson } from "./manifest"

const NEEDED = ["dependencies", "devDependencies"]
const DECLARED = [...NEEDED, "optionalDependencies", "peerDependencies"]

const rangesIn = (manifest: Table, fields: string[]) =>
  new Map(
    fields.flatMap((field) => Object.entries(tableOf(manifest[field]))).map(([name, range]) => [name, String(range)]),
  )

const readManifest = async (file: string) => readPackageJson(await readFile(file, "utf8").catch(() => ""))

interface InstalledPackage {
  dir: string
  version: string | null
  installedAt: number
}

/** The package that an import in `dir` would find. */
async function findInstalled(dir: string, name: string): Promise<InstalledPackage | null> {
  const folder = join(dir, "node_modules", name)
  const found = await stat(folder).catch(() => null)
  if (!found) return dirname(dir) === dir ? null : findInstalled(dirname(dir), name)
  const { version } = await readManifest(join(folder, "package.json"))
  return { dir, version: typeof version === "string" ? version : null, installedAt: found.ctimeMs }
}

const NOT_FOUND = /Cannot find (?:module|package) '([^'\n]+)'/

export async function absentPackage({ output, check }: CheckRun, project: Project, root: string) {
  const name = packageOf(NOT_FOUND.exec(output)?.[1] ?? "")
  if (!name) return undefined
  const manifestsIn = (dirs: string[]) =>
    Promise.all(dirs.map(async (dir) => readPackageJson(await readText(project, dir, "package.json"))))
  const isDeclared = (await manifestsIn(upFrom(check.dir))).some((one) => rangesIn(one, DECLARED).has(name))
  const isOwn = (await manifestsIn(packageDirs(project))).some((one) => one.name === name)
  return isDeclared && !isOwn && !(await findInstalled(join(root, check.dir), name)) ? name : undefined
}

interface Subject {
  project: Project
  asked: InstallQuestion
  dir: string
  /** Its own comes first, and then those around it. */
  manifests: Table[]
  lock: Lock | null
}

async function isOverridden({ project, dir, manifests }: Subject, name: string) {
  const settings = await Promise.all(upFrom(dir).map((folder) => readText(project, folder, "pnpm-workspace.yaml")))
  const overrides = manifests.map(({ overrides, resolutions, pnpm }) =>
    JSON.stringify([overrides, resolutions, tableOf(pnpm).overrides]),
  )
  return [...overrides, ...settings.map((text) => text.split(/^overrides:/m)[1] ?? "")].some((text) =>
    text.includes(name),
  )
}

async function notInstalled(subject: Subject) {
  const { asked, dir, manifests, lock } = subject
  const usesNoFolder = await Promise.all(upFrom(dir).map((folder) => isReachable(join(asked.root, folder, ".pnp.cjs"))))
  if (usesNoFolder.includes(true)) return []
  const optional = rangesIn(manifests[0] ?? {}, ["optionalDependencies"])
  const faults: string[] = []
  for (const [name, range] of rangesIn(manifests[0] ?? {}, NEEDED)) {
    const installed = await findInstalled(join(asked.root, dir), name)
    if (!installed && !optional.has(name)) faults.push(`asks for ${name} ${range}, which is not installed`)
    // An install during the change cannot be blamed on the baseline.
    if (!installed?.version || (asked.isBaseline && installed.installedAt >= asked.workBeganAt)) continue
    const wanted = range.replace(/^npm:.+@/, "")
    const locked = lock?.versionOf(name)
    if (validRange(wanted) && wanted !== "*" && !satisfies(installed.version, wanted, { includePrerelease: true })) {
      if (!(await isOverridden(subject, name)))
        faults.push(`asks for ${name} ${range}, but ${installed.version} is installed`)
    } else if (locked && locked !== installed.version) {
      faults.push(`has ${name} locked at ${locked}, but ${installed.version} is installed`)
    }
  }
  return faults
}

async function outOfStep(subject: Subject) {
  const { manifests, lock } = subject
  if (!lock) return []
  const faults: string[] = []
  const declared = rangesIn(manifests[0] ?? {}, DECLARED)
  const needed = rangesIn(manifests[0] ?? {}, NEEDED)
  for (const [name, range] of needed) {
    if (!lock.agrees(name, range) && !(await isOverridden(subject, name)))
      faults.push(`asks for ${name} ${range}, which ${lock.name} does not have`)
  }
  for (const name of lock.direct)
    if (!declared.has(name)) faults.push(`no longer asks for ${name}, which ${lock.name} still has`)
  return faults
}

/** Whether a fresh install would bring it along with another package. */
async function comesWithAnother({ lock }: Subject, modules: string, name: string) {
  if (lock) return lock.has(name)
  const entries = await readdir(modules)
  const scoped = entries
    .filter((entry) => entry.startsWith("@"))
    .map(async (scope) => (await readdir(join(modules, scope))).map((entry) => join(scope, entry)))
  for (const entry of [...entries, ...(await Promise.all(scoped)).flat()]) {
    const manifest = await readManifest(join(modules, entry, "package.json"))
    if (
      rangesIn(
        manifest,
        DECLARED.filter((field) => field !== "devDependencies"),
      ).has(name)
    )
      return true
  }
  return false
}

async function undeclared(subject: Subject, paths: string[], declaredAnywhere: Set<unknown>) {
  const { project, asked, dir } = subject
  const imported = new Set(
    (await digestAll(project, paths, importsIn))
      .flatMap(([, specifiers]) => specifiers)
      .flatMap((specifier) => (isBuiltin(specifier) ? [] : (packageOf(specifier) ?? []))),
  )
  const faults: string[] = []
  for (const name of [...imported].filter((one) => !declaredAnywhere.has(one))) {
    const installed = await findInstalled(join(asked.root, dir), name)
    // What lies above the project may be declared there.
    if (
      !installed?.dir.startsWith(asked.root) ||
      (await comesWithAnother(subject, join(installed.dir, "node_modules"), name))
    )
      continue
    faults.push(`does not list ${name}, which the code imports and only this machine has. Add it there`)
  }
  return faults
}

export async function unmet(project: Project, asked: InstallQuestion): Promise<Unmet[]> {
  const manifests = new Map<string, Table>()
  for (const dir of packageDirs(project))
    manifests.set(dir, readPackageJson(await readText(project, dir, "package.json")))
  const declaredAnywhere = new Set(
    [...manifests.values()].flatMap((one) => [one.name, ...rangesIn(one, DECLARED).keys()]),
  )
  const changed = new Set(asked.changed)
  const code = codeByPackage(project)
  const found: Unmet[] = []
  for (const dir of manifests.keys()) {
    const file = posix.join(dir, "package.json")
    const own = code.get(dir) ?? []
    const isRelocked = asked.changed.some((path) => LOCKFILE.test(path) && upFrom(dir).includes(posix.dirname(path)))
    const edited = own.filter((path) => CODE.test(path) && changed.has(path))
    if (!changed.has(file) && !isRelocked && edited.length === 0) continue
    // A package that no check runs in, such as an example, need not be installed, unless its workspace's is.
    const withMembers = asked.checks.map(async (check) => [check.dir, ...(await membersOf(project, check.dir))])
    const isChecked = (await Promise.all(withMembers)).flat().includes(dir)
    const around = upFrom(dir).map((folder) => manifests.get(folder) ?? {})
    const subject = { project, asked, dir, manifests: around, lock: await readLock(project, dir) }
    const faults = [
      ...(isChecked || subject.lock?.isShared ? await notInstalled(subject) : []),
      ...(await outOfStep(subject)),
      ...(await undeclared(subject, asked.isBaseline || changed.has(file) ? own : edited, declaredAnywhere)),
    ]
    const install = faults.length > 0 && `Run \`${await managerOfFolder(project, dir)} install\`, then verify again.`
    found.push(...faults.map((fault) => ({ file, message: `${file} ${fault}. ${install}` })))
  }
  return found
}
