// OpenCode rewrites the configs that it reads, so doctor starts it in a temporary copy of the setup.
import { copyFile, mkdir, readdir, stat, symlink } from "node:fs/promises"
import { homedir } from "node:os"
import { basename, dirname, join, resolve } from "node:path"
import { exists } from "../../base/files/files"
import { gitIn, NO_USER_CONFIG } from "../../base/git"
import { STATE_FOLDER } from "../../engine/paths"
import { findRepository } from "../../engine/project"
import type { Environment } from "../../protocol/checks"
import type { Opencode } from "../program/program"
import { QUIET, skipInstall } from "../program/scratch"

// OpenCode rewrites the config files that it reads, installs packages beside them and marks the repository. Doctor
// changes nothing, so OpenCode gets copies of those files, with links to everything around them.

const CONFIG_FILE = /^(opencode|config|tui|cli)\.jsonc?$/
const OWN_FOLDER = ".opencode"
/** The last three would go to every model that `--live` asks. */
const LEFT_OUT = [".git", STATE_FOLDER, "AGENTS.md", "CLAUDE.md", "CONTEXT.md"]
const INSTALLED = ["node_modules", "package.json", "package-lock.json", "bun.lock", ".gitignore"]

export interface Mirror {
  cwd: string
  /** Stands in for `~/.parallax`. */
  home: string
  env: Environment
}

async function mirrorFolder(from: string, to: string, except: string[]) {
  await mkdir(to, { recursive: true })
  for (const name of await readdir(from).catch(() => [])) {
    const [source, target] = [join(from, name), join(to, name)]
    const stats = except.includes(name) ? null : await stat(source).catch(() => null)
    if (stats?.isDirectory()) await symlink(source, target, "junction")
    else if (stats?.isFile() && CONFIG_FILE.test(name)) await copyFile(source, target)
    // Windows lets few users link a file.
    else if (stats?.isFile()) await symlink(source, target).catch(() => copyFile(source, target))
  }
  return to
}

async function mirrorConfigFolder(from: string, to: string) {
  await skipInstall(await mirrorFolder(from, to, [...LEFT_OUT, ...INSTALLED]))
  await mirrorFolder(join(from, "node_modules"), join(to, "node_modules"), [])
  return to
}

/** OpenCode reads the config of every folder from the top of the repository down to its own. */
async function mirrorProject(root: string, to: string) {
  const { top, descent } = (await findRepository(root)) ?? { top: root, descent: [] }
  for (let depth = 0; depth <= descent.length; depth++) {
    const [from, copy] = [join(top, ...descent.slice(0, depth)), join(to, ...descent.slice(0, depth))]
    await mirrorFolder(from, copy, [...LEFT_OUT, OWN_FOLDER, ...descent.slice(depth, depth + 1)])
    if (await exists(join(from, OWN_FOLDER))) await mirrorConfigFolder(join(from, OWN_FOLDER), join(copy, OWN_FOLDER))
  }
  // Without git, the row for git says so.
  await gitIn(to, NO_USER_CONFIG)(["init", "--quiet"]).catch(() => {})
  return join(to, ...descent)
}

/** The user's own setup of OpenCode, in `scratch`. Its data folder stays: a login refreshed in a copy would end the original. */
export async function mirrorSetup(
  { generation }: Opencode,
  root: string,
  env: Environment,
  scratch: string,
): Promise<Mirror> {
  const configs = env.XDG_CONFIG_HOME || join(homedir(), ".config")
  const XDG_CONFIG_HOME = await mirrorFolder(configs, join(scratch, "config"), ["opencode"])
  await mirrorConfigFolder(join(configs, "opencode"), join(XDG_CONFIG_HOME, "opencode"))
  const home = join(scratch, "parallax")
  const mirrored: Environment = { ...env, ...QUIET, XDG_CONFIG_HOME, PARALLAX_HOME: home }
  // OpenCode 2 keeps logins in the same database as sessions.
  if (generation === "v1") mirrored.OPENCODE_DB = join(scratch, "opencode.db")
  if (env.OPENCODE_CONFIG_DIR)
    mirrored.OPENCODE_CONFIG_DIR = await mirrorConfigFolder(resolve(env.OPENCODE_CONFIG_DIR), join(scratch, "dir"))
  if (env.OPENCODE_CONFIG && (await exists(env.OPENCODE_CONFIG))) {
    const file = resolve(env.OPENCODE_CONFIG)
    const name = basename(file)
    mirrored.OPENCODE_CONFIG = join(await mirrorFolder(dirname(file), join(scratch, "file"), [name]), name)
    await copyFile(file, mirrored.OPENCODE_CONFIG)
  }
  return { cwd: await mirrorProject(root, join(scratch, "project")), home, env: mirrored }
}
