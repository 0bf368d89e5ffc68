import { readdir, readFile, rm } from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import { joinLines, splitLines } from "../../base/git"
import { mapLimited, orMissing, statOf } from "./disk"
import type { PrivateRepository } from "./private-repository"
import { readState } from "./state"

export type Keep = { trees: string[]; blobs: string[] }

export async function filesUnder(dir: string): Promise<{ file: string; size: number; mtimeMs: number }[]> {
  const found = await mapLimited((await orMissing(readdir(dir))) ?? [], async (name) => {
    const file = join(dir, name)
    const stat = await statOf(file)
    if (!stat) return []
    return stat.isDirectory() ? filesUnder(file) : [{ file, size: Number(stat.size), mtimeMs: Number(stat.mtimeMs) }]
  })
  return found.flat()
}

/** Call it while holding the store's lock. */
export async function pruneObjects(home: PrivateRepository, keep: Keep, graceMs: number) {
  const cutoff = Date.now() - graceMs
  const state = await readState(home.stateFile)
  const files = (await filesUnder(home.objects.dir)).map(({ file, mtimeMs }) => ({
    file,
    id: basename(dirname(file)) + basename(file),
    isYoung: mtimeMs > cutoff,
  }))
  const loose = files.filter(({ file }) => /^[0-9a-f]{2}$/.test(basename(dirname(file))))
  // A young tree may be about to be recorded, so all that it holds stays too.
  const young = loose.filter(({ id, isYoung }) => isYoung && id.length === 40).map(({ id }) => id)
  const roots = [...keep.trees, state.tree, state.base, ...young]
  if (state.index) {
    const env = { GIT_INDEX_FILE: home.indexFile(state.index) }
    roots.push(...splitLines(await home.git(["write-tree", "--missing-ok"], { env })))
  }
  const live = new Set<string>()
  for (const tree of roots) await home.trees.collect(tree, live)
  for (const blob of keep.blobs) live.add(blob)

  await mapLimited(loose, async ({ file, id }) => {
    // Another process may have stored the same content since the listing.
    if (!live.has(id) && Number((await statOf(file))?.mtimeMs) <= cutoff) await rm(file, { force: true })
  })
  const oldFiles = files.filter(({ isYoung }) => !isYoung).map(({ file }) => file)
  for (const file of oldFiles) {
    if (basename(file).startsWith("tmp_")) await rm(file, { force: true })
    else if (file.endsWith(".idx")) await shrinkPack(home, file, live)
  }
}

async function shrinkPack(home: PrivateRepository, indexFile: string, live: Set<string>) {
  const rows = splitLines(await home.git(["show-index"], { input: await readFile(indexFile) }))
  const kept = rows.map((row) => row.split(" ")[1] ?? "").filter((id) => live.has(id))
  if (kept.length === rows.length) return
  if (kept.length > 0) {
    const args = ["pack-objects", "--quiet", "--window=0", join(dirname(indexFile), "pack")]
    await home.git(args, { input: joinLines(kept) })
  }
  for (const suffix of [".idx", ".pack", ".rev"]) await rm(indexFile.replace(/\.idx$/, suffix), { force: true })
}
