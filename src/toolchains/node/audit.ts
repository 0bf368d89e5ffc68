import { createHash } from "node:crypto"
import { readFile, stat } from "node:fs/promises"
import { homedir } from "node:os"
import { basename, dirname, join } from "node:path"
import { once } from "es-toolkit"
import { execa } from "execa"
import { tableOf } from "../shared/manifests"
import type { PackageAudit } from "../surroundings"
import { readPackageJson } from "./manifest"

export const INSTALL_RECORDS = [".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity"]
/** The innermost package of a path, its name, and the path inside it. */
const IN_PACKAGE = /^((?:.*\/node_modules\/)?((?:@[^/]+\/)?[^/]+))\/(.+)$/
/** Generators write there. */
const GENERATED = /^(\..*|@prisma\/client|@types\/\..*)$/

const hashOf = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex")

function npmCache({ npm_config_cache: chosen, LOCALAPPDATA }: NodeJS.ProcessEnv) {
  return chosen ?? (LOCALAPPDATA ? join(LOCALAPPDATA, "npm-cache") : join(homedir(), ".npm"))
}

/** A file's hash in the archive that npm installed it from. Undefined when the cache no longer has that. */
async function publishedHash(integrity: unknown, inside: string) {
  const [, algorithm, base64] = /^(sha\d+)-(\S+)/.exec(String(integrity)) ?? []
  if (!algorithm || !base64) return undefined
  const hex = Buffer.from(base64, "base64").toString("hex")
  const cache = join(npmCache(process.env), "_cacache/content-v2", algorithm)
  const inputFile = join(cache, hex.slice(0, 2), hex.slice(2, 4), hex.slice(4))
  if (!(await stat(inputFile).catch(() => null))) return undefined
  const options = { inputFile, encoding: "buffer", stripFinalNewline: false, reject: false } as const
  const { failed, stdout } = await execa("tar", ["-xzOf", "-", `package/${inside}`], options)
  return failed ? undefined : hashOf(stdout)
}

export const audit: PackageAudit = {
  alsoLoaded: /(^|\/)package\.json$/,
  open(folder, content) {
    if (basename(folder) !== "node_modules") return undefined
    const installedAt = once(async () => {
      const records = await Promise.all(INSTALL_RECORDS.map((name) => stat(join(folder, name)).catch(() => null)))
      return Math.max(...records.map((record) => record?.ctimeMs ?? 0))
    })
    const listed = once(async () => {
      const text = await readFile(join(folder, ".package-lock.json"), "utf8").catch(() => "")
      return tableOf(readPackageJson(text).packages)
    })
    const patches = [...content].filter((path) => basename(dirname(path)) === "patches").map((path) => basename(path))

    return async ({ path, changedAt, isInNewFolder, wroteToo }) => {
      const [, home, name = "", inside = ""] = IN_PACKAGE.exec(path) ?? []
      const isPatched = patches.some((patch) => patch.startsWith(`${name.replace("/", "+")}+`))
      if (!home || GENERATED.test(name) || isPatched) return true
      const wasWrittenBeforeEnd = changedAt <= (await installedAt())
      if (isInNewFolder && wasWrittenBeforeEnd) return true
      const published = await publishedHash(tableOf((await listed())[`node_modules/${home}`]).integrity, inside)
      if (published) return published === hashOf(await readFile(join(folder, path)))
      // Yarn upgrades a package in its old folder.
      const installRan = (await Promise.all(INSTALL_RECORDS.map(wroteToo))).includes(true)
      return isInNewFolder || (installRan && wasWrittenBeforeEnd && (await wroteToo(`${home}/package.json`)))
    }
  },
}
