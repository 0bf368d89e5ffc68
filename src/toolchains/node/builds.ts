/** Some checks need output that a separate build made. The user's is of other code, so a copy builds its own. */
import { posix } from "node:path"
import type { Check, CheckRun } from "../../protocol/checks"
import type { ProjectFiles } from "../../core/checks/discover"
import { managerOfFolder, nodePackages } from "./discover"
import { upFrom } from "../shared/packages"
import { countRan } from "../../core/evidence/names"
import { readManifest, tableOf } from "../../core/evidence/split/manifests"

const BUILD_SCRIPTS = ["build", "compile"]
const SOMETHING_IS_MISSING =
  /Cannot find (module|package)|Could not (find|resolve)|Failed to (resolve|load)|ENOENT|No such file|TS6305|No tests? (files )?found/i

async function manifestIn(files: ProjectFiles, dir: string) {
  const path = posix.join(dir, "package.json")
  return readManifest(path, await files.read(path))
}

/** Whether a run in a copy seems to have lacked one of the `built` folders, by its path or by its package's name. */
export async function lacksBuild(run: CheckRun, built: string[], files: ProjectFiles) {
  if (run.report && countRan(run) === 0 && run.verdict === "pass") return true
  if (run.verdict !== "fail" || !SOMETHING_IS_MISSING.test(run.output)) return false
  if (countRan(run) === 0) return true
  const words = new Set(run.output.split(/[\s"'`\\/]+/))
  for (const folder of built) {
    const { name } = await manifestIn(files, posix.dirname(folder))
    if (words.has(posix.basename(folder)) || (typeof name === "string" && words.has(posix.basename(name)))) return true
  }
  return false
}

/** The scripts that make the `built` folders: for each, the outermost one, which knows the order of its workspace. */
export async function buildSteps(built: string[], files: ProjectFiles): Promise<Check[]> {
  const scripts = new Map<string, string>()
  for (const folder of built) {
    for (const dir of upFrom(posix.dirname(folder)).reverse()) {
      const declared = tableOf((await manifestIn(files, dir)).scripts)
      const script = BUILD_SCRIPTS.find((name) => declared[name])
      if (!script) continue
      scripts.set(dir, script)
      break
    }
  }
  const packages = await nodePackages(files)
  const steps: Check[] = []
  const visited = new Set<string>()
  async function visit(dir: string) {
    if (visited.has(dir)) return
    visited.add(dir)
    for (const used of packages.find((pkg) => pkg.dir === dir)?.dependsOn ?? []) await visit(used)
    const script = scripts.get(dir)
    if (!script) return
    const command = await managerOfFolder(files, dir)
    steps.push({ id: `${dir}:${script}`, command, args: ["run", script], dir, ecosystem: "node", runsTests: false })
  }
  for (const dir of scripts.keys()) await visit(dir)
  return steps
}
