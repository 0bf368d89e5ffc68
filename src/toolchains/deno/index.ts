import { posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { valueAt } from "../shared/manifests"
import { dirsOf, groupByOwner, MOST_FILES_READ, readText, upFrom } from "../shared/packages"
import { anyOf } from "../shared/patterns"
import type { Package, Project, Toolchain } from "../toolchain"
import { ci } from "./ci"
import { denoJson, readDenoJson, readTasks } from "./manifest"
import { output } from "./output"

const TEST_FILE = /(^|[/._])test\.[cm]?[jt]sx?$|(^|\/)__tests__\/.*\.[cm]?[jt]sx?$/
const DENO_TEST = /\bDeno\.test\b|@std\/testing|deno\.land\/std/

const configIn = async (project: Project, dir: string) =>
  (await readText(project, dir, "deno.json")) || (await readText(project, dir, "deno.jsonc"))

async function argumentsFor(project: Project, config: string, tests: string[]) {
  if (readTasks(config).commands.has("test")) return ["task", "test"]
  let text = ""
  for (const path of tests.slice(0, MOST_FILES_READ)) text += (await project.read(path)) ?? ""
  // Many packages have a deno.json only to be published, and are tested by another runner.
  if (!DENO_TEST.test(text)) return null
  // Tests get the rights that those of any other runner have, unless the project lists what they need.
  return ["test", valueAt(readDenoJson(config), "test.permissions") ? "--permission-set" : "--allow-all"]
}

async function discover(project: Project): Promise<Package[]> {
  const marked = dirsOf(project.own(/(^|\/)deno\.jsonc?$/)).filter((dir) => !project.isSample(dir))
  const configs = new Map<string, string>()
  for (const dir of new Set([".", ...marked])) configs.set(dir, await configIn(project, dir))
  // A workspace's root tests its members too.
  const isMember = (dir: string) =>
    upFrom(dir).some((above) => above !== dir && readDenoJson(configs.get(above) ?? "").workspace)
  const dirs = [...configs.keys()].filter((dir) => !isMember(dir) || denoJson.startsPackage?.(configs.get(dir) ?? ""))

  const packages: Package[] = []
  for (const [dir, tests] of groupByOwner(dirs, project.own(TEST_FILE))) {
    const hasOtherManifest = () =>
      project.paths.some(
        (path) =>
          posix.dirname(path) === dir && project.isPackageManifest(path) && !denoJson.name.test(posix.basename(path)),
      )
    if (!marked.includes(dir) && (tests.length === 0 || hasOtherManifest())) continue
    const testing = await argumentsFor(project, configs.get(dir) ?? "", tests)
    if (!testing && (!marked.includes(dir) || hasOtherManifest())) continue
    const [name, args] = testing ? ["test", testing] : ["check", ["check", "."]]
    const check: Check = {
      id: `${dir}:deno:${name}`,
      command: "deno",
      args,
      dir,
      ecosystem: "deno",
      runsTests: !!testing,
    }
    const dependsOn = isMember(dir) ? dirs : []
    packages.push({ dir, ecosystem: "deno", languages: ["javascript", "typescript"], checks: [check], dependsOn })
  }
  return packages
}

export const deno: Toolchain = {
  name: "deno",
  ecosystems: ["deno"],
  files: { lockfiles: ["deno.lock"], checkNames: [denoJson.name] },
  discover,
  ci,
  manifests: [denoJson],
  run: { runners: ["deno test"], variables: { DENO_NO_UPDATE_CHECK: "1" } },
  output,
  tests: {
    holds: /\bDeno\.test\b/,
    skips: [/\bDeno\.test\.ignore\(|\bignore: true\b/],
    exit: /\bDeno\.exit\(\s*(?:0\s*)?\)/,
    keepsFilesApart: (runner) => runner === "deno",
  },
  definition: {
    taskRunners: /\bdeno task\b/,
    scripts: {
      manifest: "deno.json",
      read: readTasks,
      calledIn: () => [],
      isCalled: (task, words) => words.has(task),
      runsAfter: anyOf(),
    },
    configNames: /^deno\.jsonc$/,
  },
  copy: { cacheVariables: ["DENO_DIR"] },
}
