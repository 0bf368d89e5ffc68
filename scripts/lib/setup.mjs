// What every entry command does first. It runs on a fresh clone, so it imports nothing but Node's own modules.
import { spawnSync } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"

export const ROOT = fileURLToPath(new URL("../..", import.meta.url))
export const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), "utf8"))

export function fail(message, code = 1) {
  console.error(message)
  process.exit(code)
}

function checkNode() {
  const floor = readJson("package.json").engines.node.replace(">=", "")
  if (process.versions.node.localeCompare(floor, "en", { numeric: true }) < 0)
    fail(`Parallax needs Node.js ${floor} or later, and this is ${process.versions.node}.`)
}

function isInstalled() {
  const locked = Object.entries(readJson("package-lock.json").packages).filter(
    ([path, { optional }]) => path && !optional,
  )
  const hasVersion = (manifest, version) => existsSync(join(ROOT, manifest)) && readJson(manifest).version === version
  return locked.every(([path, { version }]) => hasVersion(`${path}/package.json`, version))
}

/** Installs the locked dependencies unless all of them are here. */
export function install() {
  checkNode()
  if (isInstalled()) return
  console.log("Installing dependencies ...")
  // This follows the lock file too. `npm ci` would first delete a node_modules that a watcher may be using.
  const command = "npm install --no-save --include=dev --include=optional --no-audit --no-fund"
  const { status } = spawnSync(command, { cwd: ROOT, shell: true, stdio: "inherit" })
  if (status !== 0) fail(`\`${command}\` failed. Fix what it reports above, and try again.`)
}

/** Runs another file of scripts/, and ends this process if it fails. */
export function runScript(name) {
  const { status } = spawnSync(process.execPath, [join(ROOT, "scripts", name)], { cwd: ROOT, stdio: "inherit" })
  if (status !== 0) fail(`scripts/${name} failed.`)
}

/** Lets this process import the TypeScript of test/support/ and bench/. Call it after install(). */
export async function enableTypeScript() {
  const { register } = await import("tsx/esm/api")
  register()
}
