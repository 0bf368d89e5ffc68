import { randomBytes } from "node:crypto"
import { mkdir, readFile, rm } from "node:fs/promises"
import { join } from "node:path"
import { uniq } from "es-toolkit"
import { ParallaxError } from "../../../base/errors"
import { withLock } from "../../../base/log/lock"
import type { Workspace } from "../../../core/journal/workspace"
import { mapLimited, replaceFile } from "../../../core/snapshots/disk"
import { type Memory, NewMemory, type StoredMemory } from "../../../protocol/memory"
import { formatEntry, hasConflictMarkers, tidy } from "./entry-file"
import { MEMORY_FOLDER, MemoryFolder, pathOfEntry } from "./folder"
import { newestFirst } from "./search"
import { filesNamedIn, fingerprintOf, fingerprintsFor } from "./subjects"
import { fold } from "./words"

const LONGEST_SLUG = 28

export const agentSource = (session: string) => `agent in ${session}`

/**
 * Stores an entry, unless the same is there. No file is ever rewritten and every new one has a random name, so
 * branches merge without conflict.
 */
export async function remember(workspace: Workspace, given: NewMemory): Promise<{ entry: Memory; isNew: boolean }> {
  const { root } = workspace
  const { text, kind, source, files: named } = checked(given)
  const files = await fingerprintsFor(root, text, named)
  return withFolder(workspace, async () => {
    const [earlier] = withText(await MemoryFolder.of(workspace), text)
    if (earlier) {
      const [known] = (await present(root, [earlier])) as [Memory]
      const addsNothing =
        (kind === "note" || kind === earlier.kind) && Object.keys(files).every((path) => earlier.files[path])
      if (addsNothing && known.changed.length === 0) return { entry: known, isNew: false }
      // Saying it again vouches for it on the files as they are now.
      for (const path of known.files) {
        const fingerprint = await fingerprintOf(root, path)
        if (fingerprint) files[path] = fingerprint
      }
    }
    const created = new Date().toISOString()
    const stored = {
      id: newId(text),
      text,
      kind: kind === "note" ? (earlier?.kind ?? kind) : kind,
      source,
      created,
      files,
    }
    await replaceFile(join(root, pathOfEntry(stored.id)), formatEntry(stored))
    return { entry: shown(stored, []), isNew: true }
  })
}

/** Makes the folder if need be, and holds its lock. */
export async function withFolder<T>(workspace: Workspace, work: () => Promise<T>) {
  const { root, paths } = workspace
  if (paths.state === paths.home)
    throw new ParallaxError("Memory belongs to a project, and this is your home folder. Go to the project's folder.")
  await workspace.ensureStateFolder()
  // Only at the first entry, so that someone who hides the folder again keeps it hidden.
  if (await mkdir(join(root, MEMORY_FOLDER), { recursive: true })) await workspace.share("memory")
  return withLock(join(paths.state, "memory"), work)
}

/** Best first. */
export async function searchMemory(workspace: Workspace, query: string, limit = 10): Promise<Memory[]> {
  if (!query.trim()) throw new ParallaxError("The query is blank. Give words to search for.", "INVALID_INPUT")
  return present(workspace.root, distinct((await MemoryFolder.of(workspace)).index.search(query), limit))
}

/** The entries that bear on a task, best first. `files` are in question besides those that the text names. */
export async function relevantMemory(workspace: Workspace, text: string, files: string[], limit: number) {
  const { index, entries } = await MemoryFolder.of(workspace)
  if (entries.size === 0) return []
  const all = uniq([...files, ...(await filesNamedIn(workspace.root, text))])
  return present(workspace.root, distinct(index.relevantTo([...all, text].join(" "), all), limit))
}

/** Newest first. */
export async function listMemory(workspace: Workspace, { kind, limit }: { kind?: string; limit?: number } = {}) {
  const { entries } = await MemoryFolder.of(workspace)
  const all = distinct([...entries.values()].sort(newestFirst)).filter((entry) => !kind || entry.kind === kind)
  return { total: all.length, entries: await present(workspace.root, all.slice(0, limit)) }
}

export async function rememberedSince(workspace: Workspace, session: string, at: string) {
  const entries = [...(await MemoryFolder.of(workspace)).entries.values()]
  return entries.filter(({ source, created }) => source === agentSource(session) && (created ?? "") >= at).length
}

/** Each file that is no entry, with the cause and the way out. */
export async function damagedMemory(workspace: Workspace) {
  const { damaged } = await MemoryFolder.of(workspace)
  return [...damaged].map(([id, { message }]) => ({ id, path: pathOfEntry(id), message }))
}

export async function recall(workspace: Workspace, asked: string): Promise<Memory> {
  const folder = await MemoryFolder.of(workspace)
  const id = idOf(folder, asked)
  const entry = folder.entries.get(id)
  if (!entry) throw folder.damaged.get(id) as ParallaxError
  return ((await present(workspace.root, [entry])) as [Memory])[0]
}

/** Deletes the entry and any others with its text. What an agent deletes is first copied to Parallax's home. */
export async function forget(workspace: Workspace, asked: string, by: "person" | "agent"): Promise<string> {
  const { root, paths } = workspace
  const folder = await MemoryFolder.of(workspace)
  const id = idOf(folder, asked)
  const entry = folder.entries.get(id)
  if (!entry && by === "agent")
    throw new ParallaxError(`${pathOfEntry(id)} cannot be read. Ask the user to mend or forget it.`, "ESCALATE")
  for (const one of entry ? withText(folder, entry.text) : [{ id }]) {
    const file = join(root, pathOfEntry(one.id))
    if (by === "agent") await replaceFile(join(paths.own, "forgotten", `${one.id}.md`), await readFile(file))
    await rm(file, { force: true })
  }
  return id
}

export function checked(given: NewMemory) {
  const { data, error } = NewMemory.safeParse({ ...given, text: tidy(given.text).replaceAll("\0", "") })
  const [issue] = error?.issues ?? []
  if (data && !hasConflictMarkers(data.text)) return data
  const cause = issue ? `${issue.path.join(".")} ${issue.message}` : "text holds merge conflict markers"
  throw new ParallaxError(`The entry's ${cause}. Give a decision, convention or lesson in words.`, "INVALID_INPUT")
}

export function newId(text: string) {
  const parts = fold(text.slice(0, 200)).match(/[a-z\d]+/g) ?? []
  const words = `${parts.join("-")}-`
  const slug = words.slice(0, words.lastIndexOf("-", LONGEST_SLUG) + 1).replace(/^-/, "")
  return slug + randomBytes(4).toString("hex")
}

/** An id, its random end, or the entry's file. Only a file that is in the folder can be named. */
function idOf({ entries, damaged }: MemoryFolder, asked: string) {
  const name = asked.trim().replace(/^(.*[\\/])?\.parallax[\\/]memory[\\/]|\.md$/g, "")
  const ids = [...entries.keys(), ...damaged.keys()]
  if (ids.includes(name)) return name
  const [id, other] = /^[0-9a-f]{8}$/.test(name) ? ids.filter((one) => one.endsWith(`-${name}`)) : []
  if (id && !other) return id
  throw new ParallaxError(`No entry has the id ${JSON.stringify(asked)}. List or search them for ids.`, "INVALID_INPUT")
}

const withText = ({ entries }: MemoryFolder, text: string) =>
  [...entries.values()].filter((entry) => entry.text === text).sort(newestFirst)

/** Two branches may have stored the same text. The newest entry stands for all, in the place of the first. */
function distinct(entries: StoredMemory[], limit = Infinity) {
  const byText = new Map<string, StoredMemory>()
  for (const entry of entries) {
    const same = byText.get(entry.text)
    const isWanted = same ? newestFirst(entry, same) < 0 : byText.size < limit
    if (isWanted) byText.set(entry.text, entry)
  }
  return [...byText.values()]
}

const shown = (entry: StoredMemory, changed: string[]): Memory => ({
  ...entry,
  files: Object.keys(entry.files),
  changed,
  path: pathOfEntry(entry.id),
})

async function present(root: string, entries: StoredMemory[]): Promise<Memory[]> {
  const paths = uniq(entries.flatMap(({ files }) => Object.keys(files)))
  const now = new Map(await mapLimited(paths, async (path) => [path, await fingerprintOf(root, path)] as const))
  const hasChanged = (path: string, then?: string) => !now.get(path) || (then !== "" && then !== now.get(path))
  const changedIn = ({ files }: StoredMemory) => Object.keys(files).filter((path) => hasChanged(path, files[path]))
  return entries.map((entry) => shown(entry, changedIn(entry)))
}
