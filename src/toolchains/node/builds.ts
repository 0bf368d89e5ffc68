import { posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { stringsOf, tableOf } from "../shared/manifests"
import { readText, upFrom } from "../shared/packages"
import type { Project, ProjectFiles } from "../toolchain"
import { discover, managerOfFolder } from "./discover"
import { readPackageJson } from "./manifest"

const BUILD_SCRIPTS = ["build", "compile"]

const manifestIn = async (files: ProjectFiles, dir: string) =>
  readPackageJson(await readText(files, dir, "package.json"))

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
    const command = await managerOfFolder(project, dir)
    steps.push({ id: `${dir}:${script}`, command, args: ["run", script], dir, ecosystem: "node", runsTests: false })
  }
  for (const dir of scripts.keys()) await visit(dir)
  return steps
}
