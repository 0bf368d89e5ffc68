import { lstat, mkdir, mkdtemp, readdir, realpath, rm, stat, symlink } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { execa } from "execa"
import { lock } from "proper-lockfile"
import { isAlive } from "../../../base/process/owner"

/** A socket's path holds about 100 bytes, and tests put sockets well below the temporary folder. */
const LONGEST_TEMP = 40
const SHORT_TEMP = "/tmp"
const PREFIX = "plx-"
const HOUR = 3_600_000

/** A folder that will not go now is swept by a later run. */
export async function removeFolder(dir: string) {
  const remove = () => rm(dir, { recursive: true, force: true, maxRetries: 3 })
  try {
    await remove()
  } catch {
    // Tests leave folders that their owner may not write to.
    if ((await lstat(dir).catch(() => null))?.isDirectory())
      await execa("chmod", ["-R", "u+rwX", dir], { reject: false })
    await remove().catch(() => {})
  }
}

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

/** The folders of one run: a new one of its own, and those that runs keep warm and use in turn. */
export class Folders {
  /** Another process took over a claimed folder, so the run's outcome means nothing. */
  isLost = false
  private readonly releases: (() => Promise<void>)[] = []

  private constructor(
    readonly holder: string,
    private readonly cacheDir: string,
  ) {}

  static async open(cacheDir: string) {
    const temp = await realpath(tmpdir())
    await sweep(temp)
    return new Folders(await mkdtemp(join(temp, `${PREFIX}${process.pid}-`)), cacheDir)
  }

  /** A short way to `folder`, by a link if need be. */
  async shortPathTo(folder: string) {
    if (folder.length <= LONGEST_TEMP || process.platform === "win32") return folder
    await sweep(SHORT_TEMP)
    const home = await mkdtemp(join(SHORT_TEMP, `${PREFIX}${process.pid}-`)).catch(() => null)
    if (!home) return folder
    this.releases.push(() => removeFolder(home))
    await symlink(folder, join(home, "tmp"))
    return join(home, "tmp")
  }

  /** The real path of a warm folder, which is this run's until it closes. Null when it is in use. */
  async claim(name: string) {
    await mkdir(join(this.cacheDir, name), { recursive: true, mode: 0o700 })
    const dir = await realpath(join(this.cacheDir, name))
    const release = await lock(dir, { stale: 120_000, onCompromised: () => (this.isLost = true) }).catch(() => null)
    if (!release) return null
    this.releases.push(release)
    // A build tool marks its folder so, and never removes what it no longer needs.
    const made = await stat(join(dir, "CACHEDIR.TAG")).catch(() => null)
    if (made && Date.now() - made.mtimeMs > 7 * 24 * HOUR) await removeFolder(dir)
    await mkdir(dir, { recursive: true, mode: 0o700 })
    return dir
  }

  async close() {
    await Promise.allSettled(this.releases.map((release) => release()))
    await removeFolder(this.holder)
  }
}
