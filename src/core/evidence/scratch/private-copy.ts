/** Keeps a copy of installed folders in step with the user's, whatever either side did to its files meanwhile. */
import { constants, type Stats } from "node:fs"
import * as fs from "node:fs/promises"
import { basename, dirname, join, resolve } from "node:path"
import * as z from "zod"
import { parseJson } from "../../../base/files/files"
import { mapLimited, orMissing } from "../../snapshots/disk"
import { removeFolder } from "./folders"
import { ENVIRONMENTS, modulesNamed } from "./installed"

/** For each copied file, how it and its original looked. A write always changes the time of status change. */
const Manifest = z.object({ version: z.literal(1), folders: z.string(), stamps: z.record(z.string(), z.string()) })

export interface CopyPlan {
  /** Real paths of the user's folders, and where the copy of each belongs. */
  folders: { from: string; to: string }[]
  /** Where a path of the user's should lead instead. */
  redirect: (path: string) => string
  signal?: AbortSignal
}

const stampOf = (stats: Stats) => `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`
const lstat = (path: string) => orMissing(fs.lstat(path))
const LAUNCHER = /[\\/]bin[\\/][^\\/]+$/
const LARGEST_LAUNCHER = 8192

class Copier {
  readonly stamps: Record<string, string> = {}

  constructor(
    private readonly plan: CopyPlan,
    private readonly known: Record<string, string>,
  ) {}

  /** One level at a time, which bounds the files that are open at once. */
  async copyAll() {
    for (const { to } of this.plan.folders) await fs.mkdir(dirname(to), { recursive: true })
    for (let level = this.plan.folders; level.length > 0;) {
      this.plan.signal?.throwIfAborted()
      level = (await mapLimited(level, ({ from, to }) => this.copy(from, to), 64)).flat()
    }
  }

  /** Resolves with what lies directly below. It never follows a link in the copy, which a run may have put there. */
  private async copy(from: string, to: string) {
    const [source, present] = await Promise.all([lstat(from), lstat(to)])
    if (source?.isDirectory()) return this.folder(from, to, present)
    if (source?.isSymbolicLink()) await this.link(from, to, present)
    else if (source?.isFile()) await this.file(from, to, source, present)
    else await removeFolder(to)
    return []
  }

  private async folder(from: string, to: string, present: Stats | null) {
    if (!present?.isDirectory()) {
      await fs.rm(to, { force: true })
      await fs.mkdir(to, { recursive: true })
    }
    const isCache = (name: string) => modulesNamed(basename(from))?.caches.test(name)
    const names = new Set((await fs.readdir(from)).filter((name) => !isCache(name)))
    for (const name of await fs.readdir(to)) if (!names.has(name)) await removeFolder(join(to, name))
    return [...names].map((name) => ({ from: join(from, name), to: join(to, name) }))
  }

  /** A link may reach a copied folder only by way of other links. */
  private async targetOf(link: string) {
    const written = resolve(dirname(link), await fs.readlink(link))
    const redirected = this.plan.redirect(written)
    if (redirected !== written) return redirected
    const real = await fs.realpath(link).catch(() => written)
    return this.plan.redirect(real) === real ? written : this.plan.redirect(real)
  }

  private async link(from: string, to: string, present: Stats | null) {
    const target = await this.targetOf(from)
    if (present?.isSymbolicLink() && (await fs.readlink(to)) === target) return
    if (present) await removeFolder(to)
    const isFile = (await fs.stat(from).catch(() => null))?.isFile()
    await fs.symlink(target, to, isFile ? "file" : "junction")
  }

  private async file(from: string, to: string, source: Stats, present: Stats | null) {
    let copy = present
    if (!copy || this.known[to] !== `${stampOf(source)} ${stampOf(copy)}`) {
      if (present) await removeFolder(to)
      await fs.copyFile(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL)
      if (LAUNCHER.test(from) && source.size <= LARGEST_LAUNCHER) await this.redirectLauncher(to)
      // An interpreter trusts its bytecode by the source's time.
      await fs.utimes(to, source.atime, source.mtime)
      copy = await fs.lstat(to)
    }
    this.stamps[to] = `${stampOf(source)} ${stampOf(copy)}`
  }

  /** An environment's programs name its interpreter in full, and that one would load and install into the user's. */
  private async redirectLauncher(file: string) {
    const text = await fs.readFile(file, "utf8")
    if (!text.startsWith("#!") || !ENVIRONMENTS.some(({ launcher }) => launcher.test(text))) return
    const redirected = this.plan.folders.reduce((sum, { from, to }) => sum.replaceAll(`${from}/`, () => `${to}/`), text)
    if (redirected !== text) await fs.writeFile(file, redirected)
  }
}

async function refresh(home: string, plan: CopyPlan) {
  const file = join(home, "manifest.json")
  const folders = JSON.stringify(plan.folders)
  const last = Manifest.safeParse(parseJson(await fs.readFile(file, "utf8").catch(() => ""))).data
  // A folder that the user has removed must not stay within reach.
  if (last?.folders !== folders) await removeFolder(home)
  await fs.mkdir(home, { recursive: true, mode: 0o700 })
  const copier = new Copier(plan, last?.stamps ?? {})
  await copier.copyAll()
  await fs.writeFile(file, JSON.stringify({ version: 1, folders, stamps: copier.stamps }))
}

/** Copies only what differs since the last time. Every `to` lies below `home`, which nothing else may use meanwhile. */
export async function refreshPrivateCopy(home: string, plan: CopyPlan) {
  try {
    await refresh(home, plan)
  } catch {
    plan.signal?.throwIfAborted()
    // A run may have left a folder that cannot be read.
    await removeFolder(home)
    await refresh(home, plan)
  }
}
