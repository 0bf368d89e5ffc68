// npm runs this before it packs, after `npm install` in a checkout, and twice in the clone behind a git URL.
import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs"
import { basename, join } from "node:path"
import { fail, readJson, ROOT, runScript } from "./lib/setup.mjs"

const { env } = process
const isNpmsClone = basename(ROOT).startsWith("git-clone")

/** Whatever the outer npm was told, such as --global or --dry-run, must not reach this one. It runs no `prepare`. */
function installBuildTools() {
  const command =
    "npm ci --prefix . --global=false --location=project --no-dry-run --ignore-scripts --include=dev --include=optional --no-audit --no-fund"
  // Standard output belongs to the outer npm, as in `npm pack --json`.
  const { status } = spawnSync(command, { cwd: ROOT, shell: true, stdio: ["ignore", 2, 2] })
  if (status !== 0) fail(`\`${command}\` failed. Fix what it reports above, and try again.`)
}

/**
 * Under `npm install --global GIT_URL`, the install that npm runs in its clone is global too, and links the clone into
 * the prefix. npm would then unpack through that link and delete the clone, which leaves no package.
 */
function unlinkCloneFromPrefix() {
  const modules = join(env.npm_config_global_prefix ?? "", process.platform === "win32" ? "" : "lib", "node_modules")
  const link = join(modules, readJson("package.json").name)
  if (!existsSync(link) || realpathSync(link) !== realpathSync(ROOT)) return
  unlinkSync(link)
  mkdirSync(link)
}

// The first run in a clone is part of that inner install, which still needs its link.
const isInnerRun = env.INIT_CWD && realpathSync(env.INIT_CWD) === realpathSync(ROOT)
if (isNpmsClone && !isInnerRun) unlinkCloneFromPrefix()
if (!existsSync(join(ROOT, "node_modules", "esbuild"))) installBuildTools()
runScript("build.mjs")
