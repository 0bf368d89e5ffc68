import { readdir, stat } from "node:fs/promises"
import { dirname, join, posix, relative } from "node:path"
import { foldersOf } from "../../../base/files/paths"
import { digest } from "../../../base/hash"
import type { Environment } from "../../../protocol/checks"
import { fileKind } from "../../../toolchains/file-kinds"
import { mapLimited } from "../../snapshots/disk"
import { type History, readHistory } from "./history"

/** What the user's tree has beside its content. Paths are relative to the root. */
export interface Installed {
  /** `node_modules` folders. Those above the root begin with `..`. */
  modules: string[]
  virtualenvs: string[]
  /** Other folders of third-party code, such as `vendor`. */
  vendored: string[]
  /** Ignored output of a JavaScript build, such as `dist`. No copy has it. */
  built: string[]
  /** Small ignored files that tests may need, such as `.env`. */
  settings: string[]
  /** Ignored files that configure a runner. */
  hidden: string[]
  /** Ignored tests and Python modules, which a runner may load. They may as well be build output, so no copy has them. */
  strays: string[]
  /** Every ignored file and folder that a copy lacks, and that a test might read. */
  leftOut: string[]
  /** The files beside which all this was found. */
  content: ReadonlySet<string>
  history: History | null
  /** Changes when something is installed or a setting is edited. */
  fingerprint: string
}

export const TOOL_CACHE = /^\.(cache|vite|vite-temp|vitest|tmp|astro|nx|svelte2tsx)$/
const INSTALL_RECORDS = [".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity"]
const SETTING =
  /^\.env|\.env$|^_?version\.py$|^local_settings\.py$|\.lock$|lock\.(json|yaml)$|^\.pnp\.|\.(json|ya?ml|toml|ini|cfg|conf|properties|pem|key|crt)$/
const BUILD_OUTPUT = /^(dist([-_].+)?|build|lib|out|es|esm|cjs|types|generated)$/
const NEVER_TEST_INPUT = /^(\.git|\.parallax|__pycache__|\.\w+_cache|target)$/
const MAX_SETTING_BYTES = 2_000_000

const list = (dir: string) => readdir(dir, { withFileTypes: true }).catch(() => [])
const statOf = (path: string) => stat(path).catch(() => null)

async function stamp(path: string) {
  const found = await statOf(path)
  return found && [found.size, found.mtimeMs]
}

async function modulesAbove(root: string) {
  const found: string[] = []
  for (let dir = root; dirname(dir) !== dir; dir = dirname(dir)) {
    const modules = join(dirname(dir), "node_modules")
    if (await statOf(modules)) found.push(relative(root, modules))
  }
  return found
}

async function modulesStamp(dir: string) {
  const names = (await list(dir)).map((entry) => entry.name).filter((name) => !TOOL_CACHE.test(name))
  return [names, await Promise.all(INSTALL_RECORDS.map((name) => stamp(join(dir, name))))]
}

async function virtualenvStamp(dir: string) {
  const versions = (await list(join(dir, "lib"))).map((entry) => join("lib", entry.name))
  return Promise.all(["Lib", ...versions].map((lib) => stamp(join(dir, lib, "site-packages"))))
}

/** Looks beside the files of `content`, which must be all that is not ignored. Never enters an ignored folder. */
export async function findInstalled(root: string, content: Set<string>, env: Environment): Promise<Installed> {
  const folders = foldersOf(content)
  const found: Omit<Installed, "fingerprint" | "history" | "content" | "leftOut"> = {
    modules: await modulesAbove(root),
    virtualenvs: [],
    vendored: [],
    built: [],
    settings: [],
    hidden: [],
    strays: [],
  }
  const ignored: string[] = []
  await mapLimited([...folders], async (folder) => {
    if (folder.split("/").includes("node_modules")) return
    for (const entry of await list(join(root, folder))) {
      const path = posix.join(folder, entry.name)
      if (!content.has(path) && !folders.has(path) && !NEVER_TEST_INPUT.test(entry.name)) ignored.push(path)
      if (entry.name === "node_modules") found.modules.push(path)
      else if (content.has(path) || folders.has(path)) continue
      else if (await statOf(join(root, path, "pyvenv.cfg"))) found.virtualenvs.push(path)
      else if (entry.isDirectory()) {
        if (["vendor", "bower_components", ".yarn"].includes(entry.name)) found.vendored.push(path)
        if (BUILD_OUTPUT.test(entry.name) && content.has(posix.join(folder, "package.json"))) found.built.push(path)
      } else if (fileKind(path) === "check" || entry.name === "conftest.py") found.hidden.push(path)
      else if (!SETTING.test(entry.name) && (fileKind(path) === "test" || path.endsWith(".py"))) found.strays.push(path)
      else if (SETTING.test(entry.name) && fileKind(path) !== "output") {
        const file = await statOf(join(root, path))
        if (file?.isFile() && file.size <= MAX_SETTING_BYTES) found.settings.push(path)
      }
    }
  })
  for (const paths of Object.values(found)) paths.sort()

  const each = (paths: string[], describe: (path: string) => Promise<unknown>) =>
    Promise.all(paths.map((path) => describe(join(root, path))))
  const stamps = [
    found,
    await each(found.modules, modulesStamp),
    await each(found.virtualenvs, virtualenvStamp),
    await each([...found.vendored, ...found.settings, ...found.hidden], stamp),
    env.VIRTUAL_ENV && (await virtualenvStamp(env.VIRTUAL_ENV)),
    ["PATH", "Path", "PYTHONPATH", "NODE_OPTIONS", "PYTEST_ADDOPTS", "RUSTFLAGS", "GOFLAGS"].map((name) => env[name]),
  ]
  const placed = new Set([found.modules, found.virtualenvs, found.vendored, found.settings, found.hidden].flat())
  const leftOut = ignored.filter((path) => !placed.has(path))
  return { ...found, leftOut, content, history: await readHistory(root), fingerprint: digest(stamps, 64) }
}
