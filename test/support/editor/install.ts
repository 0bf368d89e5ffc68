// Finds an editor to drive, and installs one into .cache/ when there is none.
import { spawnSync } from "node:child_process"
import { existsSync, readdirSync, realpathSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { downloadAndUnzipVSCode } from "@vscode/test-electron"
import { fetchStableVersions } from "@vscode/test-electron/out/download"
import { lock } from "proper-lockfile"
import which from "which"

const CACHE = fileURLToPath(new URL("../../../.cache", import.meta.url))
const CODE_SERVER_PREFIX = join(CACHE, "code-server")
const DESKTOP_CACHE = join(CACHE, "vscode")
const BROWSERS = [
  ...["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"],
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]

const firstOnPath = (names) => names.map((name) => which.sync(name, { nothrow: true })).find(Boolean)

export const hasDisplay = () =>
  process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)

/** The program that an environment variable names. A wrong name is an error, never a reason to use another. */
function namedBy(variable) {
  const name = process.env[variable]
  const program = name && which.sync(name, { nothrow: true })
  if (name && !program) throw new Error(`${variable} is ${name}, which is not a program`)
  return program
}

function install(program, args) {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" }
  const { status, stdout, stderr, error } = spawnSync(program, args, { env, encoding: "utf8", maxBuffer: Infinity })
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed: ${error ?? (stdout + stderr).slice(-1000)}`)
}

/** The command that starts code-server, if it is here. */
function findCodeServer() {
  const program =
    namedBy("CODE_SERVER_BIN") || firstOnPath([join(CODE_SERVER_PREFIX, "bin/code-server"), "code-server"])
  if (!program) return undefined
  // conda-forge's wrapper splits arguments at spaces and takes any Node on PATH, so start what it wraps.
  const prefix = dirname(dirname(realpathSync(program)))
  const unwrapped = [join(prefix, "bin/node"), join(prefix, "share/code-server/out/node/entry.js")]
  return unwrapped.every(existsSync) ? unwrapped : [program]
}

export function ensureCodeServer() {
  if (findCodeServer()) return findCodeServer()
  const conda = firstOnPath(["micromamba", "mamba", "conda"])
  if (!conda) throw new Error("code-server is missing: install it or micromamba, or set CODE_SERVER_BIN")
  console.log("Installing code-server into .cache/ ...")
  install(conda, ["create", "-y", "-p", CODE_SERVER_PREFIX, "--override-channels", "-c", "conda-forge", "code-server"])
  return findCodeServer()
}

const findChromium = () => namedBy("CHROMIUM_BIN") || firstOnPath(BROWSERS)

function ensureChromium() {
  if (findChromium()) return findChromium()
  if (process.getuid?.() !== 0 || !firstOnPath(["apt-get"]))
    throw new Error("Chromium is missing: install it or Chrome, or set CHROMIUM_BIN")
  console.log("Installing Chromium ...")
  install("apt-get", ["update"])
  install("apt-get", ["install", "-y", "--no-install-recommends", "chromium"])
  return findChromium()
}

function cachedDesktopVersion() {
  const folders = existsSync(DESKTOP_CACHE) ? readdirSync(DESKTOP_CACHE).sort() : []
  const complete = folders.findLast((folder) => existsSync(join(DESKTOP_CACHE, folder, "is-complete")))
  return complete?.match(/\d+\.\d+\.\d+$/)?.[0]
}

async function ensureDesktop() {
  if (!hasDisplay()) throw new Error("desktop VS Code needs a display")
  const named = namedBy("VSCODE_BIN")
  if (named) return { kind: "desktop", executable: named }
  // Asking for the version first fails within seconds when offline, where the download would retry.
  const [version] = cachedDesktopVersion() ? [cachedDesktopVersion()] : await fetchStableVersions(true, 5000)
  return { kind: "desktop", executable: await downloadAndUnzipVSCode({ version, cachePath: DESKTOP_CACHE }) }
}

/** Mocha's workers share a parent, and must not install at once. */
async function ensureWeb() {
  const name = join(tmpdir(), `parallax-editor-install-${process.ppid}`)
  const release = await lock(name, { realpath: false, stale: 900_000, retries: { retries: 900, maxTimeout: 1000 } })
  try {
    return { kind: "code-server", chromium: ensureChromium(), command: ensureCodeServer() }
  } finally {
    await release()
  }
}

async function choose() {
  const ways = { desktop: ensureDesktop, "code-server": ensureWeb }
  const wanted = process.env.PARALLAX_TEST_EDITOR
  if (wanted && !Object.hasOwn(ways, wanted))
    throw new Error(`PARALLAX_TEST_EDITOR is ${wanted}; it must be desktop or code-server`)
  const reasons = []
  for (const kind of wanted ? [wanted] : Object.keys(ways)) {
    try {
      return await ways[kind]()
    } catch (error) {
      reasons.push(`${kind}: ${error.message ?? error}`)
    }
  }
  return { kind: "none", reason: `no editor can be had (${reasons.join("; ")})` }
}

let chosen
/** Desktop VS Code, else code-server with Chromium, else `{ kind: "none", reason }`. */
export const findEditor = () => (chosen ??= choose())

/** Await it in a `before` hook. Skips the suite when no editor can be had, which in CI is a failure. */
export async function requireEditor(context) {
  context.timeout(900_000) // the first run downloads an editor
  const { kind, reason } = await findEditor()
  if (kind !== "none") return
  if (process.env.CI) throw new Error(`${reason}, and CI may not skip tests`)
  console.log(`      skipped: ${reason}`)
  context.skip()
}
