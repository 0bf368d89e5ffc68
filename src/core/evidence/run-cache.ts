import { mkdir, readdir, readFile, rm, stat } from "node:fs/promises"
import { join } from "node:path"
import { uniq } from "es-toolkit"
import * as z from "zod"
import { writeWhole } from "../../base/files/write-whole"
import { digest } from "../../base/hash"
import { type Check, CheckRun } from "../../protocol/checks"
import { mapLimited, orMissing } from "../snapshots/disk"

const MAX_FILES = 400
const MAX_BYTES = 64_000_000
/** A failure may have had a cause that no fingerprint sees, such as a database that was down. */
const FAILURE_LIFETIME_MS = 15 * 60_000

const Run = CheckRun.extend({ isSelfContained: z.boolean().optional() })
const StoredRun = z.object({ version: z.literal(1), at: z.number(), run: Run, isConfirmed: z.boolean() })
type TreeList = "trusted" | "checked" | "copied"
const Trees = z.object({ version: z.literal(1), trees: z.array(z.string()) })

const Times = z.array(z.object({ durationMs: z.number(), longestSilenceMs: z.number() }))
const UnreadDocs = z.object({
  tree: z.string(),
  paths: z.array(z.string()),
  testsRun: z.int(),
  hadIgnoredFiles: z.boolean(),
})
const LastRun = z.object({ run: Run, tree: z.string(), occasion: z.string(), surroundings: z.string() })

export const signatureOf = ({ dir, command, args, env }: Check) =>
  JSON.stringify([dir, command, args, ...(env ? [env] : [])])

const timesKey = (check: Check) => ["times", check.isPartial ? signatureOf(check) : check.id]

/** Runs by content. It is only a cache: whatever is missing or damaged is run again. */
export class RunCache {
  private readonly dir: string

  constructor(
    cacheDir: string,
    private readonly root: string,
  ) {
    this.dir = join(cacheDir, "runs")
  }

  private path(key: string[]) {
    return join(this.dir, `${digest([this.root, ...key], 64)}.json`)
  }

  private async read<T>(schema: z.ZodType<T>, key: string[]) {
    try {
      return schema.parse(JSON.parse(await readFile(this.path(key), "utf8")))
    } catch {
      return null
    }
  }

  private async write(key: string[], value: unknown) {
    try {
      await mkdir(this.dir, { recursive: true, mode: 0o700 })
      await writeWhole(this.path(key), JSON.stringify(value), { mode: 0o600, fsync: false })
      await this.prune()
    } catch {
      // A full disk costs a run later, not this verdict.
    }
  }

  private async prune() {
    const files: { path: string; size: number; mtimeMs: number }[] = []
    await mapLimited(await readdir(this.dir), async (name) => {
      const found = await stat(join(this.dir, name)).catch(() => null)
      if (found) files.push({ path: join(this.dir, name), size: found.size, mtimeMs: found.mtimeMs })
    })
    let bytes = 0
    const newestFirst = files.sort((a, b) => b.mtimeMs - a.mtimeMs)
    const surplus = newestFirst.filter((file, index) => {
      bytes += file.size
      return bytes > MAX_BYTES || index >= MAX_FILES
    })
    await mapLimited(surplus, (file) => rm(file.path, { force: true }))
  }

  /** `place` is a fingerprint of the dependencies, or `workspace` for a run in the user's own tree. */
  async get(place: string, tree: string, check: Check) {
    const stored = await this.read(StoredRun, [place, tree, signatureOf(check)])
    const isExpired = stored?.run.verdict !== "pass" && Date.now() - (stored?.at ?? 0) > FAILURE_LIFETIME_MS
    return isExpired && place !== WORKSPACE ? null : stored
  }

  /** A failure is confirmed once a control run has shown that the scratch copy was not its cause. */
  async put(place: string, tree: string, run: CheckRun, isConfirmed: boolean) {
    if (run.verdict === "unknown") return
    await this.write([place, tree, signatureOf(run.check)], { version: 1, at: Date.now(), run, isConfirmed })
  }

  /** Content that was checked in the user's tree, the newest first. */
  async trees(list: TreeList, check: Check) {
    return (await this.read(Trees, [list, signatureOf(check)]))?.trees ?? []
  }

  async addTree(list: TreeList, tree: string, check: Check) {
    const trees = uniq([tree, ...(await this.trees(list, check))]).slice(0, 4)
    await this.write([list, signatureOf(check)], { version: 1, trees })
  }

  /** Of the check's latest runs, the oldest first. */
  async times(check: Check) {
    return (await this.read(Times, timesKey(check))) ?? []
  }

  putTimes(check: Check, times: z.infer<typeof Times>) {
    return this.write(timesKey(check), times)
  }

  /** Whether the check has failed beside another run, and passed alone. */
  async needsQuiet({ id }: Check) {
    return (await this.read(z.boolean(), ["quiet", id])) ?? false
  }

  putNeedsQuiet({ id }: Check) {
    return this.write(["quiet", id], true)
  }

  /** What the whole check left unopened, when it last passed in a copy. */
  unreadDocs({ id }: Check) {
    return this.read(UnreadDocs, ["docs", id])
  }

  putUnreadDocs({ id }: Check, docs: z.infer<typeof UnreadDocs>) {
    return this.write(["docs", id], docs)
  }

  /** The check's last run in the user's tree, if that may stand for a later one. */
  lastRun(check: Check) {
    return this.read(LastRun, ["last", signatureOf(check)])
  }

  putLastRun(check: Check, last: z.infer<typeof LastRun>) {
    return this.write(["last", signatureOf(check)], last)
  }

  async forgetLastRun(check: Check) {
    await orMissing(rm(this.path(["last", signatureOf(check)])))
  }
}

export const WORKSPACE = "workspace"
