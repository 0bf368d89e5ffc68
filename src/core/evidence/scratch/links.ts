import { copyFile, lstat, mkdir, readdir, readlink, realpath, rm, stat, symlink } from "node:fs/promises"
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path"
import { linkFolder, unlessTaken } from "../../../base/files/links"
import { within } from "../../../base/files/paths"
import { mapLimited } from "../../snapshots/disk"
import { type Installed, modulesNamed } from "./installed"

/** The user's tree and its scratch copy. */
export interface ScratchCopy {
  root: string
  copy: string
  /** Where the run finds a path of an installed folder. Any other path stays as it is. */
  locate: (path: string) => string
  /** Gathers the places outside the project to which its links lead. */
  linked: Set<string>
}

/** Where a path of the user's tree lies in the copy; null for one outside the tree. */
export function inCopy({ root, copy }: Pick<ScratchCopy, "root" | "copy">, path: string) {
  const inside = within(root, path)
  return inside === null ? null : join(copy, inside)
}

/** Where a link to `target` must lead instead. A workspace's own package is content, though it is installed too. */
function destinationOf(scratch: ScratchCopy, target: string) {
  const located = scratch.locate(target)
  if (located !== target) return located
  const copied = inCopy(scratch, target)
  if (!copied) scratch.linked.add(target)
  return copied && !relative(scratch.root, target).split(sep).some(modulesNamed) ? copied : target
}

async function copyIfAbsent(from: string, to: string) {
  if (await lstat(to).catch(() => null)) return
  await copyFile(from, to).catch(unlessTaken)
}

async function linkPackage(scratch: ScratchCopy, from: string, to: string) {
  const target = await realpath(from).catch(() => null)
  if (!target) return
  if (!(await stat(target)).isDirectory()) return copyIfAbsent(target, to)
  await linkFolder(destinationOf(scratch, target), to)
}

/** Relative links resolve through the linked packages, so a workspace's own program runs from the copy. */
async function linkProgram(scratch: ScratchCopy, from: string, to: string) {
  const target = await readlink(from)
  await symlink(isAbsolute(target) ? (inCopy(scratch, target) ?? scratch.locate(target)) : target, to).catch(
    unlessTaken,
  )
}

/** One link for each package, so that workspace links can be re-pointed and tools' caches stay in the copy. */
async function linkEachPackage(scratch: ScratchCopy, from: string, to: string, modules = modulesNamed(basename(from))) {
  const holdsPrograms = basename(from) === modules?.programs
  if ((await lstat(to).catch(() => null))?.isSymbolicLink()) await rm(to)
  await mkdir(to, { recursive: true })
  const entries = await readdir(from, { withFileTypes: true }).catch(() => [])
  await mapLimited(entries, async (entry) => {
    const [source, target] = [join(from, entry.name), join(to, entry.name)]
    if (modules?.caches.test(entry.name)) return
    if (entry.name === modules?.programs || modules?.groups.test(entry.name))
      await linkEachPackage(scratch, source, target, modules)
    else if (entry.isSymbolicLink()) await (holdsPrograms ? linkProgram : linkPackage)(scratch, source, target)
    else if (entry.isDirectory()) await linkFolder(scratch.locate(source), target)
    else await copyIfAbsent(source, target)
  })
}

/** A link of the project's own must lead to the copy, or to the same place outside it. */
export async function repointLink(scratch: ScratchCopy, path: string) {
  const link = join(scratch.copy, path)
  const written = await readlink(link).catch(() => null)
  if (written === null) return
  const meant = resolve(dirname(join(scratch.root, path)), written)
  const target = inCopy(scratch, meant) ?? destinationOf(scratch, meant)
  if (resolve(dirname(link), written) === target) return
  await rm(link)
  await symlink(target, link)
}

/** These lead into the user's tree, so only a confined run may have them. */
export async function linkIgnored({ root, copy }: ScratchCopy, { leftOut }: Installed) {
  for (const path of leftOut) await symlink(join(root, path), join(copy, path)).catch(unlessTaken)
}

export async function linkInstalled(scratch: ScratchCopy, installed: Installed) {
  const place = async (paths: string[], put: (from: string, to: string) => Promise<unknown>) => {
    for (const path of paths) {
      const to = join(scratch.copy, path)
      const belongs = path.startsWith("..") || (await lstat(dirname(to)).catch(() => null))?.isDirectory()
      if (belongs) await put(join(scratch.root, path), to)
    }
  }
  await place(installed.modules, (from, to) => linkEachPackage(scratch, from, to))
  await place([...installed.environments, ...installed.vendored], (from, to) => linkFolder(scratch.locate(from), to))
  await place([...installed.settings, ...installed.hidden], copyIfAbsent)
  await mapLimited(installed.sources, async (path) => {
    await mkdir(dirname(join(scratch.copy, path)), { recursive: true })
    await copyIfAbsent(join(scratch.root, path), join(scratch.copy, path))
  })
}

/** They lie outside the root, and are as they are for every version of the content. */
export async function linkNeighbours(scratch: ScratchCopy, neighbours: string[]) {
  for (const path of neighbours) {
    scratch.linked.add(join(scratch.root, path))
    await symlink(join(scratch.root, path), join(scratch.copy, path), "junction").catch(unlessTaken)
  }
}
