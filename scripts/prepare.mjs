// npm runs this before it packs, after `npm install` in a checkout, and twice in the clone behind a git URL.
import { spawnSync } from "node:child_process"
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from "node:fs"
import { basename, join } from "node:path"
import { fail, readJson, ROOT, runScript } from "./lib/setup.mjs"

const { env } = process
const isNpmsClone = basename(ROOT).startsWith("git-clone")

/** Tests and lint need most of the download, OpenCode above all. */
const NOT_FOR_THE_BUILD =
  /^(opencode-ai|@vscode\/(vsce|test-electron)|@types\/.*|.*eslint.*|playwright-core|prettier|typescript|mocha|tsx)$/

/** The locked versions of what the build needs. The outer npm's --global or --dry-run must not reach this one. */
function installBuildTools() {
  const scratch = join(ROOT, ".cache", "build-tools")
  const needed = Object.entries(readJson("package.json").devDependencies).filter(
    ([name]) => !NOT_FOR_THE_BUILD.test(name),
  )
  mkdirSync(scratch, { recursive: true })
  writeFileSync(join(scratch, "package.json"), JSON.stringify({ devDependencies: Object.fromEntries(needed) }))
  copyFileSync(join(ROOT, "package-lock.json"), join(scratch, "package-lock.json"))

  const local = "--prefix . --global=false --location=project --no-dry-run"
  const command = `npm install ${local} --ignore-scripts --include=dev --include=optional --no-audit --no-fund`
  // Standard output belongs to the outer npm, as in `npm pack --json`.
  const { status } = spawnSync(command, { cwd: scratch, shell: true, stdio: ["ignore", 2, 2] })
  if (status !== 0) fail(`\`${command}\` failed. Fix what it reports above, and try again.`)
  rmSync(join(ROOT, "node_modules"), { recursive: true, force: true })
  renameSync(join(scratch, "node_modules"), join(ROOT, "node_modules"))
  rmSync(scratch, { recursive: true })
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
