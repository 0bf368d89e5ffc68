import { mkdir, mkdtemp, readdir, realpath, rm, stat } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { lock } from "proper-lockfile"
import { isAlive } from "../../store/owner"

const PREFIX = "parallax-scratch-"
const HOUR = 3_600_000

/** A folder that will not go now is swept by a later run. */
export const removeFolder = (dir: string) => rm(dir, { recursive: true, force: true, maxRetries: 3 }).catch(() => {})

/** Removes the copies of processes that were killed. */
async function sweep(temp: string) {
  for (const name of await readdir(temp).catch(() => [])) {
    const pid = new RegExp(`^${PREFIX}(\\d+)-\\w{6}$`).exec(name)?.[1]
    const found = pid && (await stat(join(temp, name)).catch(() => null))
    if (!found) continue
    if (!isAlive({ pid: Number(pid), started: null }) || Date.now() - found.mtimeMs > 24 * HOUR)
      await removeFolder(join(temp, name))
  }
}

export async function makeScratchFolder() {
  const temp = await realpath(tmpdir())
  await sweep(temp)
  return mkdtemp(join(temp, `${PREFIX}${process.pid}-`))
}

/**
 * Scratch copies share one Cargo target folder, so dependencies compile once. Cargo judges freshness by modification
 * time, so it must be claimed before the files are written and held until the run ends. Null when it is in use.
 */
export async function claimCargoTarget(cacheDir: string) {
  const dir = join(cacheDir, "cargo-target")
  await mkdir(dir, { recursive: true, mode: 0o700 })
  let isLost = false
  const release = await lock(dir, { stale: 120_000, onCompromised: () => (isLost = true) }).catch(() => null)
  if (!release) return null
  const made = await stat(join(dir, "CACHEDIR.TAG")).catch(() => null)
  if (made && Date.now() - made.mtimeMs > 7 * 24 * HOUR) await removeFolder(dir)
  return { dir, isLost: () => isLost, release: () => release().catch(() => {}) }
}
