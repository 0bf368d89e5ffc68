import {
  access,
  constants,
  mkdir,
  mkdtemp,
  readFile,
  readlink,
  realpath,
  rm,
  rmdir,
  stat,
  writeFile,
} from "node:fs/promises"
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
  await mkdir(installsFolder(), { recursive: true, mode: 0o700 })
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
  if ((await unlessMissing(readFile(path, "latin1"))) !== before) throw changedMeanwhile(path)
  // A rename would replace a read-only file without complaint.
  if (before !== null) await access(path, constants.W_OK).catch(failed("write", path))
}

async function requireUnmodified(folder: string | null, files: string[]) {
  const leftovers = folder && files.length > 0 ? await leftoversIn(folder, true) : []
  const changed = files.find((file) => !leftovers.some(({ path, unmodified }) => path === file && unmodified))
  if (changed) throw changedMeanwhile(changed)
}

async function backUp(files: string[], base: string | null): Promise<string[]> {
  if (files.length === 0) return []
  const stamp = new Date().toISOString().replace(/[:.]/g, "-")
  const folder = await mkdtemp(join(installsFolder(), `backup-${stamp}-`))
  return Promise.all(
    files.map(async (file) => {
      const inBase = base && relative(dirname(base), file)
      const backup = join(folder, inBase || basename(file))
      await mkdir(dirname(backup), { recursive: true })
      await writeFile(backup, await readFile(file), { mode: 0o600, flag: "wx" })
      return backup
    }),
  )
}

async function write(path: string, text: string | null) {
  const target = await targetOf(path)
  if (text === null) return rm(target)
  const bytes = Buffer.from(text, "latin1")
  await mkdir(dirname(target), { recursive: true })
  // A rename would part a file from its hard links.
  if (((await unlessMissing(stat(target)))?.nlink ?? 1) > 1) await writeFile(target, bytes)
  else await writeWhole(target, bytes)
}

/** The file behind any links, whether or not it exists yet. */
async function targetOf(path: string): Promise<string> {
  const real = await unlessMissing(realpath(path))
  if (real) return real
  const link = await unlessMissing(readlink(path))
  return link ? targetOf(resolve(await realpath(dirname(path)), link)) : path
}

async function removeCopied(file: string, base: string | null) {
  await rm(file)
  for (let folder = dirname(file); base && folder.length > base.length; folder = dirname(folder))
    await rmdir(folder).catch(() => {}) // only an empty one goes
}
