import { minimatch } from "minimatch"
import { isWithin } from "../../base/files/paths"
import type { Check } from "../../protocol/checks"
import { parseToml, stringsOf, tableOf } from "../shared/manifests"
import {
  dirsOf,
  groupByOwner,
  joinDir,
  MOST_FILES_READ,
  NATIVE_LANGUAGES,
  readText,
  relativeTo,
  upFrom,
} from "../shared/packages"
import type { Package, Project } from "../toolchain"

type Manifests = Map<string, Record<string, unknown>>

/** Test attributes of any framework, a test module, or a code block in a doc comment. */
const TEST_CODE = /#\[[^\]\n]{0,500}(test|quickcheck)|^[ \t]*\/\/[/!]\s*```|#!?\[doc\s*=\s*include_str/m

/** A large crate is taken to have tests: `cargo test` is right either way, and reading it all is slow. */
async function hasTests(project: Project, dir: string, sources: string[]) {
  if (sources.length > MOST_FILES_READ || sources.some((path) => isWithin(joinDir(dir, "tests"), path))) return true
  for (const path of sources) if (TEST_CODE.test((await project.read(path)) ?? "")) return true
  return false
}

function dependenciesOf(dir: string, manifests: Manifests) {
  const manifest = manifests.get(dir) ?? {}
  const root = upFrom(dir).find((folder) => manifests.get(folder)?.workspace) ?? dir
  const shared = tableOf(tableOf(manifests.get(root)?.workspace).dependencies)
  return [manifest, ...Object.values(tableOf(manifest.target)).map(tableOf)]
    .flatMap((table) => [table.dependencies, table["dev-dependencies"], table["build-dependencies"]])
    .flatMap((table) => Object.entries(tableOf(table)))
    .flatMap(([name, spec]) => {
      const [base, { path }] = tableOf(spec).workspace ? [root, tableOf(shared[name])] : [dir, tableOf(spec)]
      return typeof path === "string" ? [joinDir(base, path)] : []
    })
}

function isListed(dir: string, manifests: Manifests) {
  return upFrom(dir).some((root) =>
    stringsOf(tableOf(manifests.get(root)?.workspace).members).some((glob) =>
      minimatch(relativeTo(root, dir), joinDir(".", glob)),
    ),
  )
}

export async function discover(project: Project): Promise<Package[]> {
  const manifests: Manifests = new Map()
  const found = dirsOf(project.own(/(^|\/)Cargo\.toml$/)).sort(
    (a, b) => Number(project.isSample(a)) - Number(project.isSample(b)),
  )
  for (const dir of found) {
    if (!project.isSample(dir) || isListed(dir, manifests))
      manifests.set(dir, parseToml(await readText(project, dir, "Cargo.toml")))
  }

  const sources = groupByOwner([...manifests.keys()], manifests.size > 0 ? project.own(/\.rs$/) : [])
  const tested: string[] = []
  for (const [dir, paths] of sources) if (await hasTests(project, dir, paths)) tested.push(dir)

  return [...manifests].map(([dir, manifest]) => {
    const isVirtual = Boolean(manifest.workspace && !manifest.package)
    const runsTests = tested.some((crate) => (isVirtual ? isWithin(dir, crate) : crate === dir))
    const scope = isVirtual && tableOf(manifest.workspace)["default-members"] ? ["--workspace"] : []
    const args = [...(runsTests ? ["test", "--no-fail-fast"] : ["check"]), ...scope]
    const check: Check = { id: `${dir}:cargo:${args[0]}`, command: "cargo", args, dir, ecosystem: "cargo", runsTests }
    const hasBuildScript = tableOf(manifest.package).build || sources.get(dir)?.includes(joinDir(dir, "build.rs"))
    return {
      dir,
      ecosystem: "cargo",
      languages: ["rust", ...(hasBuildScript ? NATIVE_LANGUAGES : [])],
      checks: [check],
      fanOut: isVirtual ? [check] : [],
      dependsOn: dependenciesOf(dir, manifests),
      members: [...manifests.keys()].filter((crate) => isWithin(dir, crate) && isListed(crate, manifests)),
    }
  })
}
