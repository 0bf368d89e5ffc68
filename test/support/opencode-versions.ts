// Real OpenCodes by name. Each has a bin called `opencode`, so only one of them can be a dev dependency.
//
//   await runOpencode({ bin: await binaryOf("1.18.33"), … })
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { execa } from "execa"
import { lock } from "proper-lockfile"
import { opencodeBinary } from "./opencode"

const CACHE = fileURLToPath(new URL("../../.cache/hosts", import.meta.url))

/** `1.x` is the dev dependency, or what OPENCODE_BIN names. */
const PACKAGES = {
  "1.18.33": ["opencode-ai", "1.18.33"],
  "1.x": null,
  "2.x": ["@opencode/cli", "2.2.5"],
}
const NAMES = Object.keys(PACKAGES)

/** The program's path. The first use installs it into `.cache/hosts/<name>/`, which can take minutes. */
export async function binaryOf(name) {
  if (!NAMES.includes(name)) throw new Error(`No OpenCode is named ${name}. The names are ${NAMES.join(", ")}.`)
  if (!PACKAGES[name]) return opencodeBinary()

  const [pkg, version] = PACKAGES[name]
  const folder = join(CACHE, name, version)
  const binary = join(folder, process.platform === "win32" ? "opencode.exe" : "opencode")
  if (existsSync(binary)) return binary

  mkdirSync(folder, { recursive: true })
  const release = await lock(folder, { stale: 60_000, retries: { retries: 900, maxTimeout: 1000 } })
  try {
    if (!existsSync(binary)) await install(`${pkg}@${version}`, join(folder, "npm"), binary)
  } finally {
    await release()
  }
  return binary
}

async function install(spec, scratch, binary) {
  rmSync(scratch, { recursive: true, force: true })
  mkdirSync(scratch)
  writeFileSync(join(scratch, "package.json"), "{}")
  const flags = ["--ignore-scripts", "--include=optional", "--no-audit", "--no-fund"]
  await execa("npm", ["install", ...flags, spec], { cwd: scratch })

  // npm installs the builds for this platform. The baseline one runs on any processor.
  const isMusl = process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime
  const builds = readdirSync(scratch, { recursive: true })
    .filter((path) => /[\\/]bin[\\/]opencode(\.exe)?$/.test(path) && path.includes("-musl") === isMusl)
    .filter((path) => statSync(join(scratch, path)).size > 1_000_000)
  const build = builds.find((path) => path.includes("-baseline")) ?? builds[0]
  if (!build) throw new Error(`${spec} has no build for ${process.platform} ${process.arch}.`)
  renameSync(join(scratch, build), binary)
  rmSync(scratch, { recursive: true })
}
