import { createHash } from "node:crypto"
import { readdir, readFile } from "node:fs/promises"
import { basename, join } from "node:path"
import { once } from "es-toolkit"
import type { PackageAudit } from "../surroundings"

/** Written with the environment, or by a tool that keeps no record. */
const UNRECORDED = /^(_virtualenv\.(py|pth)|easy-install\.pth)$/

/** The hash of every file, as the installer recorded it. */
async function recordedHashes(folder: string) {
  const hashes = new Map<string, string>()
  for (const name of (await readdir(folder)).filter((one) => one.endsWith(".dist-info"))) {
    const record = await readFile(join(folder, name, "RECORD"), "utf8").catch(() => "")
    for (const [, path = "", hash = ""] of record.matchAll(/^"?(.+?)"?,(?:sha256=([\w-]+))?=*,\d*\r?$/gm))
      hashes.set(path, hash)
  }
  return hashes
}

export const audit: PackageAudit = {
  alsoLoaded: /\.pth$/,
  open(folder) {
    if (basename(folder) !== "site-packages") return undefined
    const recorded = once(() => recordedHashes(folder))
    return async ({ path, isInNewFolder }) => {
      const hash = (await recorded()).get(path)
      if (hash === undefined) return isInNewFolder || UNRECORDED.test(path)
      const bytes = await readFile(join(folder, path))
      return hash === "" || hash === createHash("sha256").update(bytes).digest("base64url")
    }
  },
}
