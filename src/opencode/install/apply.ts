import * as fs from "node:fs/promises"
import { basename, dirname, join, relative, resolve } from "node:path"
import { messageOf, ParallaxError } from "../../base/errors"
import { unlessMissing } from "../../base/files/files"
import { writeWhole } from "../../base/files/write-whole"
import { withLock } from "../../base/log/lock"
import type { Plan } from "./plan"
import { leftoversIn } from "./predecessor"
import { installsFolder, writeRecord } from "./record"

/** Carries out a plan, and returns the backups. They stay out of the project, since a config may hold API keys. */
export async function applyPlan(plan: Plan): Promise<string[]> {
  if (plan.changes.length === 0) return []
  await fs.mkdir(installsFolder(), { recursive: true, mode: 0o700 })
  return withLock(join(installsFolder(), "lock"), async () => {
    const { edits, found } = plan
    const deleted = plan.changes.filter(({ action }) => action === "delete").map(({ file }) => file)
    for (const { path, before } of edits) await requireWritable(path, before)
    await requireUnmodified(found.place.folder, deleted)

    const existing = edits.filter(({ before }) => before !== null).map(({ path }) => path)
    const backups = await backUp([...existing, ...deleted], found.place.folder)
    // A record without its entry does no harm, so it is the first to come and the last to go.
    for (const [file, record] of plan.records) if (record) await writeRecord(file, record)
    for (const { path, after } of edits) await write(path, after).catch(failed("write", path))
    for (const [file, record] of plan.records) if (!record) await writeRecord(file, null)
    for (const file of deleted) await removeCopied(file, found.place.folder).catch(failed("delete", file))
    return backups
  })
}

const failed = (verb: string, path: string) => (error: unknown) => {
  const advice = "Give yourself write access to it and its folder, or make the change by hand: --dry-run shows it."
  throw new ParallaxError(`Cannot ${verb} ${path} (${messageOf(error)}). ${advice}`, "UNAVAILABLE")
}

const changedMeanwhile = (path: string) =>
  new ParallaxError(`${path} changed meanwhile, so nothing was written. Run the command again.`, "CONFLICT")

async function requireWritable(path: string, before: string | null) {
  if ((await unlessMissing(fs.readFile(path, "latin1"))) !== before) throw changedMeanwhile(path)
  // A rename would replace a read-only file without complaint.
  if (before !== null) await fs.access(path, fs.constants.W_OK).catch(failed("write", path))
}

async function requireUnmodified(folder: string | null, files: string[]) {
  const leftovers = folder && files.length > 0 ? await leftoversIn(folder, true) : []
  const changed = files.find((file) => !leftovers.some(({ path, unmodified }) => path === file && unmodified))
  if (changed) throw changedMeanwhile(changed)
}

async function backUp(files: string[], base: string | null): Promise<string[]> {
  if (files.length === 0) return []
  const stamp = new Date().toISOString().replace(/[:.]/g, "-")
  const folder = await fs.mkdtemp(join(installsFolder(), `backup-${stamp}-`))
  return Promise.all(
    files.map(async (file) => {
      const inBase = base && relative(dirname(base), file)
      const backup = join(folder, inBase || basename(file))
      await fs.mkdir(dirname(backup), { recursive: true })
      await fs.writeFile(backup, await fs.readFile(file), { mode: 0o600, flag: "wx" })
      return backup
    }),
  )
}

async function write(path: string, text: string | null) {
  const target = await targetOf(path)
  if (text === null) return fs.rm(target)
  const bytes = Buffer.from(text, "latin1")
  await fs.mkdir(dirname(target), { recursive: true })
  // A rename would part a file from its hard links.
  if (((await unlessMissing(fs.stat(target)))?.nlink ?? 1) > 1) await fs.writeFile(target, bytes)
  else await writeWhole(target, bytes)
}

/** The file behind any links, whether or not it exists yet. */
async function targetOf(path: string): Promise<string> {
  const real = await unlessMissing(fs.realpath(path))
  if (real) return real
  const link = await unlessMissing(fs.readlink(path))
  return link ? targetOf(resolve(await fs.realpath(dirname(path)), link)) : path
}

async function removeCopied(file: string, base: string | null) {
  await fs.rm(file)
  for (let folder = dirname(file); base && folder.length > base.length; folder = dirname(folder))
    await fs.rmdir(folder).catch(() => {}) // only an empty one goes
}
