import { posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { JSON_FORMAT, readTable, tableOf } from "../shared/manifests"
import { dirsOf, groupByOwner, MOST_FILES_READ, readText, upFrom } from "../shared/packages"
import type { Package, Project, Toolchain } from "../toolchain"
import { ci } from "./ci"
import { bunTest } from "./output"

const TEST_FILE = /[._](test|spec)\.[cm]?[jt]sx?$/

async function hasTestScript(project: Project, dir: string) {
  const { test, verify } = tableOf(readTable(JSON_FORMAT, await readText(project, dir, "package.json")).scripts)
  return [test, verify].some((script) => typeof script === "string" && !/no tests? specified/.test(script))
}

/** Its tests may also use globals alone, so a lockfile and no other runner's import count too. */
async function usesBun(project: Project, tests: string[], isInstalledByBun: boolean) {
  let text = ""
  for (const path of tests.slice(0, MOST_FILES_READ)) text += (await project.read(path)) ?? ""
  const importsOther = /["'](node:test|vitest|ava|@jest\/globals|@playwright\/test)["']/.test(text)
  return /["']bun:test["']/.test(text) || (isInstalledByBun && tests.length > 0 && !importsOther)
}

/** Only where no script says how to test. Scripts are the package manager's, whichever runner they call. */
async function discover(project: Project): Promise<Package[]> {
  const marked = dirsOf(project.own(/(^|\/)(bun\.lockb?|bunfig\.toml)$/))
  const manifests = dirsOf(project.own(/(^|\/)package\.json$/))
  const dirs = [...new Set([".", ...marked, ...manifests])].filter((dir) => !project.isSample(dir))
  const packages: Package[] = []
  for (const [dir, tests] of groupByOwner(dirs, project.own(TEST_FILE))) {
    if (tests.length === 0) continue
    const scripted = await Promise.all(upFrom(dir).map((folder) => hasTestScript(project, folder)))
    const isInstalledByBun = upFrom(dir).some((folder) => marked.includes(folder))
    if (scripted.includes(true) || !(await usesBun(project, tests, isInstalledByBun))) continue
    const check: Check = {
      id: `${dir}:bun-test`,
      command: "bun",
      args: ["test"],
      dir,
      ecosystem: "bun",
      runsTests: true,
    }
    packages.push({ dir, ecosystem: "bun", languages: ["javascript", "typescript"], checks: [check] })
  }
  // The packages of a workspace may use each other, by names that only the package manager resolves.
  const workspaceOf = (dir: string) => upFrom(dir).find((folder) => marked.includes(folder)) ?? posix.dirname(dir)
  return packages.map((pkg) => ({ ...pkg, dependsOn: dirs.filter((dir) => workspaceOf(dir) === workspaceOf(pkg.dir)) }))
}

export const bun: Toolchain = {
  name: "bun",
  ecosystems: ["bun"],
  files: { checkNames: [/^bunfig\.toml$/], testNames: /_spec\.[cm]?[jt]sx?$/ },
  discover,
  ci,
  run: {
    runners: ["bun test"],
    // With it, Bun takes itself to be run by an agent and names only the tests that fail.
    removedVariables: [/^REPL_ID$/],
  },
  output: {
    readers: [{ read: bunTest, looseness: 0 }],
    failure: /^error: expect\(|^\(fail\) |^# Unhandled error/,
    noise: [/^\(pass\) /],
  },
  definition: { loadingOptions: /^--preload$/, configNames: /^bunfig\.toml$/ },
}
