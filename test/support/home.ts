import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { homedir, tmpdir } from "node:os"
import { join } from "node:path"

const INHERITED = [
  ...["PATH", "PATHEXT", "SystemRoot", "SystemDrive", "ComSpec", "windir"],
  ...["RUSTUP_TOOLCHAIN", "PYENV_VERSION", "VIRTUAL_ENV", "GOROOT"],
]

// Toolchain managers look under HOME unless a variable tells them where they live.
const TOOLCHAIN_HOMES = {
  RUSTUP_HOME: ".rustup",
  CARGO_HOME: ".cargo",
  PYENV_ROOT: ".pyenv",
  PYTHONUSERBASE: ".local",
  GOCACHE: ".cache/go-build",
  VOLTA_HOME: ".volta",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
}

const homes = new Set<string>()
const remove = (dir) => (homes.delete(dir), rmSync(dir, { recursive: true, force: true, maxRetries: 3 }))
process.once("exit", () => homes.forEach(remove))

/**
 * OpenCode runs an npm install in every config directory (the global one, and each `.opencode/`) and loads no plugin
 * until it ends. This makes `dir` look installed already.
 */
function skipInstall(dir) {
  mkdirSync(join(dir, "node_modules"), { recursive: true })
  const lock = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }
  writeFileSync(join(dir, "package-lock.json"), JSON.stringify(lock))
}

/** An isolated home, removed on exit at the latest. `userConfig` becomes the user's own global opencode.json. */
export function makeHome({ userConfig = undefined } = {}) {
  // The name is short because sockets live below it, and their paths are limited to about 100 bytes.
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "px-")))
  homes.add(dir)
  const configDir = join(dir, ".config", "opencode")
  skipInstall(configDir)
  mkdirSync(join(dir, "tmp"))
  if (userConfig) writeFileSync(join(configDir, "opencode.json"), JSON.stringify(userConfig))
  return { dir, configDir, remove: () => remove(dir) }
}

/** The caller's values of the named variables, where they are set. */
export const inherit = (names) =>
  Object.fromEntries(names.filter((name) => process.env[name]).map((name) => [name, process.env[name]]))

/** A whole environment that lives in `home`. Of the caller's it keeps only what finds programs and toolchains. */
export function homeEnv({ dir }) {
  const toolchains = Object.entries(TOOLCHAIN_HOMES)
    .map(([name, folder]) => [name, process.env[name] ?? join(homedir(), folder)])
    .filter(([, path]) => existsSync(path))
  const tmp = join(dir, "tmp")
  const windows = {
    USERPROFILE: dir,
    APPDATA: join(dir, "AppData", "Roaming"),
    LOCALAPPDATA: join(dir, "AppData", "Local"),
    TEMP: tmp,
    TMP: tmp,
  }
  return {
    ...inherit(INHERITED),
    ...Object.fromEntries(toolchains),
    ...(process.platform === "win32" && windows),
    LANG: process.env.LANG ?? "C.UTF-8",
    HOME: dir,
    TMPDIR: tmp,
    PARALLAX_HOME: join(dir, ".parallax"),
    XDG_CONFIG_HOME: join(dir, ".config"),
    XDG_DATA_HOME: join(dir, ".local", "share"),
    XDG_STATE_HOME: join(dir, ".local", "state"),
    XDG_CACHE_HOME: join(dir, ".cache"),
  }
}
