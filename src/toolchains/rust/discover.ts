import { minimatch } from "minimatch"
import type { Check } from "../../protocol/checks"
import {
  asRecord,
  asStrings,
  contains,
  dirsOf,
  groupByOwner,
  isSample,
  joinDir,
  NATIVE_LANGUAGES,
  ownFiles,
  type Package,
  parseToml,
  type ProjectFiles,
  readText,
  relativeTo,
  upFrom,
} from "../shared/packages"

type Manifests = Map<string, Record<string, unknown>>

/** Test attributes of any framework, a test module, or a code block in a doc comment. */
const TEST_CODE = /#\[[^\]\n]{0,500}(test|quickcheck)|^[ \t]*\/\/[/!]\s*```|#!?\[doc\s*=\s*include_str/m
/** A larger crate is taken to have tests: `cargo test` is right either way, and reading it all is slow. */
const MOST_FILES_READ = 40

async function hasTests(files: ProjectFiles, dir: string, sources: string[]) {
  if (sources.length > MOST_FILES_READ || sources.some((path) => contains(joinDir(dir, "tests"), path))) return true
  for (const path of sources) if (TEST_CODE.test((await files.read(path)) ?? "")) return true
  return false
}

function dependenciesOf(dir: string, manifests: Manifests) {
  const manifest = manifests.get(dir) ?? {}
  const root = upFrom(dir).find((folder) => manifests.get(folder)?.workspace) ?? dir
  const shared = asRecord(asRecord(manifests.get(root)?.workspace).dependencies)
  return [manifest, ...Object.values(asRecord(manifest.target)).map(asRecord)]
    .flatMap((table) => [table.dependencies, table["dev-dependencies"], table["build-dependencies"]])
    .flatMap((table) => Object.entries(asRecord(table)))
    .flatMap(([name, spec]) => {
      const [base, { path }] = asRecord(spec).workspace ? [root, asRecord(shared[name])] : [dir, asRecord(spec)]
      return typeof path === "string" ? [joinDir(base, path)] : []
    })
}

function isListed(dir: string, manifests: Manifests) {
  return upFrom(dir).some((root) =>
    asStrings(asRecord(manifests.get(root)?.workspace).members).some((glob) =>
      minimatch(relativeTo(root, dir), joinDir(".", glob)),
    ),
  )
}

export async function cargoPackages(files: ProjectFiles): Promise<Package[]> {
  const manifests: Manifests = new Map()
  const found = dirsOf(ownFiles(files, /(^|\/)Cargo\.toml$/)).sort((a, b) => Number(isSample(a)) - Number(isSample(b)))
  for (const dir of found) {
    if (!isSample(dir) || isListed(dir, manifests))
      manifests.set(dir, parseToml(await readText(files, dir, "Cargo.toml")))
  }

  const sources = groupByOwner([...manifests.keys()], manifests.size > 0 ? ownFiles(files, /\.rs$/) : [])
  const tested: string[] = []
  for (const [dir, paths] of sources) if (await hasTests(files, dir, paths)) tested.push(dir)

  return [...manifests].map(([dir, manifest]) => {
    const isVirtual = Boolean(manifest.workspace && !manifest.package)
    const runsTests = tested.some((crate) => (isVirtual ? contains(dir, crate) : crate === dir))
    const scope = isVirtual && asRecord(manifest.workspace)["default-members"] ? ["--workspace"] : []
    const args = [...(runsTests ? ["test", "--no-fail-fast"] : ["check"]), ...scope]
    const check: Check = { id: `${dir}:cargo:${args[0]}`, command: "cargo", args, dir, ecosystem: "cargo", runsTests }
    const hasBuildScript = asRecord(manifest.package).build || sources.get(dir)?.includes(joinDir(dir, "build.rs"))
    return {
      dir,
      ecosystem: "cargo",
      languages: ["rust", ...(hasBuildScript ? NATIVE_LANGUAGES : [])],
      checks: [check],
      fanOut: isVirtual ? [check] : [],
      dependsOn: dependenciesOf(dir, manifests),
      members: [...manifests.keys()].filter((crate) => contains(dir, crate) && isListed(crate, manifests)),
    }
  })
}
