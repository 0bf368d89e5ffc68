import { posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { stringsOf, tableOf } from "../shared/manifests"
import { readText, upFrom } from "../shared/packages"
import type { Project, ProjectFiles } from "../toolchain"
import { discover, managerOfFolder } from "./discover"
import { readPackageJson } from "./manifest"

export const BUILD_SCRIPTS = ["build", "compile"]
const GENERATOR = /^(generate|gen|codegen)(:[\w-]+)?$/

const manifestIn = async (files: ProjectFiles, dir: string) =>
  readPackageJson(await readText(files, dir, "package.json"))

export async function scriptStep(project: Project, dir: string, script: string): Promise<Check> {
  const command = await managerOfFolder(project, dir)
  return { id: `${dir}:${script}`, command, args: ["run", script], dir, ecosystem: "node", runsTests: false }
}

/** The scripts of the packages around `paths` that generate code, or else build. */
export async function generators(paths: string[], project: Project) {
  const steps: Check[] = []
  for (const dir of new Set(paths.flatMap((path) => upFrom(posix.dirname(path))))) {
    const scripts = Object.keys(tableOf((await manifestIn(project, dir)).scripts))
    const generating = scripts.filter((name) => GENERATOR.test(name))
    const names = generating.length > 0 ? generating : scripts.filter((name) => BUILD_SCRIPTS.includes(name))
    for (const name of names) steps.push(await scriptStep(project, dir, name))
  }
  return steps
}

/** The names of the packages that the `built` folders belong to. */
export async function packageNames(built: string[], files: ProjectFiles) {
  const manifests = await Promise.all(built.map((folder) => manifestIn(files, posix.dirname(folder))))
  return stringsOf(manifests.map(({ name }) => name)).map((name) => posix.basename(name))
}

/** The scripts that make the `built` folders: for each, the outermost one, which knows the order of its workspace. */
export async function buildSteps(built: string[], project: Project): Promise<Check[]> {
  const scripts = new Map<string, string>()
  for (const folder of built) {
    for (const dir of upFrom(posix.dirname(folder)).reverse()) {
      const declared = tableOf((await manifestIn(project, dir)).scripts)
      const script = BUILD_SCRIPTS.find((name) => declared[name])
      if (!script) continue
      scripts.set(dir, script)
      break
    }
  }
  const packages = await discover(project)
  const steps: Check[] = []
  const visited = new Set<string>()
  async function visit(dir: string) {
    if (visited.has(dir)) return
    visited.add(dir)
    for (const used of packages.find((pkg) => pkg.dir === dir)?.dependsOn ?? []) await visit(used)
    const script = scripts.get(dir)
    if (!script) return
    steps.push(await scriptStep(project, dir, script))
  }
  for (const dir of scripts.keys()) await visit(dir)
  return steps
}
