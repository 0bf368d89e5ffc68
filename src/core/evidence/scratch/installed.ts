import { readdir, stat } from "node:fs/promises"
import { basename, dirname, join, posix, relative } from "node:path"
import { difference } from "es-toolkit"
import { foldersOf } from "../../../base/files/paths"
import { digest } from "../../../base/hash"
import type { Environment } from "../../../protocol/checks"
import { fromToolchains, patternOf } from "../../../toolchains"
import { CACHES, fileKind, isLoadedAnywhere, isRunnerPlugin, VENDORED } from "../../../toolchains/file-kinds"
import { mapLimited } from "../../snapshots/disk"
import { ignoredSources } from "./beside"
import { type History, readHistory } from "./history"

/** What the user's tree has beside its content. Paths are relative to the root. */
export interface Installed {
  /** Folders with an entry for each package. Those above the root begin with `..`. */
  modules: string[]
  environments: string[]
  /** Other folders of third-party code, such as `vendor`. */
  vendored: string[]
  /** Ignored output of a separate build, such as `dist`. No copy has it. */
  built: string[]
  /** Small ignored files that tests may need, such as `.env`. */
  settings: string[]
  /** Ignored files that configure a runner. */
  hidden: string[]
  /** Ignored tests and other files that a runner may load. They may as well be build output, so no copy has them. */
  ignoredCode: string[]
  /** Other ignored code, such as `src/gen`, with the files among it. */
  sources: string[]
  /** Every ignored file and folder that a copy lacks, and that a test might read. */
  leftOut: string[]
  /** The files beside which all this was found. */
  content: ReadonlySet<string>
  history: History | null
  /** Changes when something is installed or a setting is edited. */
  fingerprint: string
}

const MODULES = fromToolchains(({ installed }) => installed?.modules)
export const ENVIRONMENTS = fromToolchains(({ installed }) => installed?.environment)
export const BUILDS = fromToolchains(({ copy }) => copy?.build)
const OPTION_VARIABLES = ["PATH", "Path", ...fromToolchains(({ copy }) => copy?.optionVariables)]
const SETTING = patternOf(
  ({ copy }) => copy?.settingNames,
  /^\.env|\.(env|lock|json|ya?ml|toml|ini|cfg|conf|properties|pem|key|crt)$/,
)
const NEVER_TEST_INPUT = /^(\.git|\.parallax|\.\w+_cache|target)$/
const MAX_SETTING_BYTES = 2_000_000

const list = (dir: string) => readdir(dir, { withFileTypes: true }).catch(() => [])
const statOf = (path: string) => stat(path).catch(() => null)

async function stamp(path: string) {
  const found = await statOf(path)
  return found && [found.size, found.mtimeMs, found.ctimeMs]
}

/** How a folder of this name keeps its packages, if it is such a folder. */
export const modulesNamed = (name: string) => MODULES.find((modules) => modules.name === name)

export const activeEnvironments = (env: Environment) => ENVIRONMENTS.flatMap(({ variable }) => env[variable] || [])

async function modulesAbove(root: string) {
  const found: string[] = []
  for (let dir = root; dirname(dir) !== dir; dir = dirname(dir)) {
    for (const { name } of MODULES) {
      const modules = join(dirname(dir), name)
      if (await statOf(modules)) found.push(relative(root, modules))
    }
  }
  return found
}

async function modulesStamp(dir: string) {
  const modules = modulesNamed(basename(dir))
  const names = (await list(dir)).map((entry) => entry.name).filter((name) => !modules?.caches.test(name))
  return [names, await Promise.all((modules?.records ?? []).map((name) => stamp(join(dir, name))))]
}

async function environmentStamp(dir: string) {
  const folders = await Promise.all(ENVIRONMENTS.map((environment) => environment.packageFolders(dir)))
  return Promise.all(folders.flat().map(stamp))
}

const isEnvironment = async (dir: string) =>
  (await Promise.all(ENVIRONMENTS.map(({ marker }) => statOf(join(dir, marker))))).some(Boolean)

const isBuilt = (path: string, content: Set<string>) =>
  BUILDS.some(
    ({ output: [names, beside] }) =>
      names.test(posix.basename(path)) && beside.some((file) => content.has(posix.join(path, "..", file))),
  )

/** Looks beside the files of `content`, which must be all that is not ignored. Never enters an ignored folder. */
export async function findInstalled(root: string, content: Set<string>, env: Environment): Promise<Installed> {
  const folders = foldersOf(content)
  const found: Omit<Installed, "fingerprint" | "history" | "content" | "leftOut" | "sources"> = {
    modules: await modulesAbove(root),
    environments: [],
    vendored: [],
    built: [],
    settings: [],
    hidden: [],
    ignoredCode: [],
  }
  const ignored: string[] = []
  await mapLimited([...folders], async (folder) => {
    if (folder.split("/").some(modulesNamed)) return
    for (const entry of await list(join(root, folder))) {
      const path = posix.join(folder, entry.name)
      const isIgnored = !content.has(path) && !folders.has(path)
      if (isIgnored && !NEVER_TEST_INPUT.test(entry.name) && !CACHES.includes(entry.name)) ignored.push(path)
      if (modulesNamed(entry.name)) found.modules.push(path)
      else if (!isIgnored) continue
      else if (await isEnvironment(join(root, path))) found.environments.push(path)
      else if (entry.isDirectory()) {
        if (VENDORED.includes(entry.name)) found.vendored.push(path)
        if (isBuilt(path, content)) found.built.push(path)
      } else if (fileKind(path) === "check" || isRunnerPlugin(path)) found.hidden.push(path)
      else if (!SETTING.test(entry.name) && (fileKind(path) === "test" || isLoadedAnywhere(path)))
        found.ignoredCode.push(path)
      else if (SETTING.test(entry.name) && fileKind(path) !== "output") {
        const file = await statOf(join(root, path))
        if (file?.isFile() && file.size <= MAX_SETTING_BYTES) found.settings.push(path)
      }
    }
  })
  for (const paths of Object.values(found)) paths.sort()

  const each = (paths: string[], describe: (path: string) => Promise<unknown>) =>
    Promise.all(paths.map((path) => describe(join(root, path))))
  const placed = new Set([found.modules, found.environments, found.vendored, found.settings, found.hidden].flat())
  const others = ignored.filter((path) => !placed.has(path))
  const sources = await ignoredSources(root, difference(others, found.ignoredCode), content)
  const stamps = [
    found,
    sources,
    await each(found.modules, modulesStamp),
    await each(found.environments, environmentStamp),
    await each([...found.vendored, ...found.settings, ...found.hidden, ...sources], stamp),
    await Promise.all(activeEnvironments(env).map(environmentStamp)),
    OPTION_VARIABLES.map((name) => env[name]),
  ]
  const leftOut = difference(others, [...sources, ...foldersOf(sources)])
  return { ...found, sources, leftOut, content, history: await readHistory(root), fingerprint: digest(stamps, 64) }
}
