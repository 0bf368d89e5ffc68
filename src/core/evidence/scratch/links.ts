import { copyFile, lstat, mkdir, readdir, readlink, realpath, rm, stat, symlink } from "node:fs/promises"
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path"
import { hasCode } from "../../../base/errors"
import { within } from "../../../base/files/paths"
import { mapLimited } from "../../snapshots/disk"
import { type Installed, TOOL_CACHE } from "./installed"

/** The user's tree and its scratch copy. */
export interface Twin {
  root: string
  copy: string
  /** Where the run finds a path of an installed folder. Any other path stays as it is. */
  locate: (path: string) => string
  /** Gathers the places outside the project to which its links lead. */
  linked: Set<string>
}

/** Where a path of the user's tree lies in the copy; null for one outside the tree. */
export function inCopy({ root, copy }: Pick<Twin, "root" | "copy">, path: string) {
  const inside = within(root, path)
  return inside === null ? null : join(copy, inside)
}

/** Where a link to `target` must lead instead. A workspace's own package is content, though it is installed too. */
function destinationOf(twin: Twin, target: string) {
  const located = twin.locate(target)
  if (located !== target) return located
  const copied = inCopy(twin, target)
  if (!copied) twin.linked.add(target)
  return copied && !relative(twin.root, target).split(sep).includes("node_modules") ? copied : target
}

/** What the copy has already wins, and what vanished meanwhile is not needed. */
function unlessTaken(error: unknown) {
  if (!hasCode(error, "EEXIST", "ENOENT")) throw error
}

// Windows lets anyone make a junction, but not a symbolic link.
export const linkFolder = (target: string, path: string) => symlink(target, path, "junction").catch(unlessTaken)

async function copyIfAbsent(from: string, to: string) {
  if (await lstat(to).catch(() => null)) return
  await copyFile(from, to).catch(unlessTaken)
}

async function linkPackage(twin: Twin, from: string, to: string) {
  const target = await realpath(from).catch(() => null)
  if (!target) return
  if (!(await stat(target)).isDirectory()) return copyIfAbsent(target, to)
  await linkFolder(destinationOf(twin, target), to)
}

/** Relative links resolve through the farm, so a workspace's own program runs from the copy. */
async function linkProgram(twin: Twin, from: string, to: string) {
  const target = await readlink(from)
  await symlink(isAbsolute(target) ? (inCopy(twin, target) ?? twin.locate(target)) : target, to).catch(unlessTaken)
}

/** One link for each package, so that workspace links can be re-pointed and tools' caches stay in the copy. */
async function buildFarm(twin: Twin, from: string, to: string, holdsPrograms = false) {
  if ((await lstat(to).catch(() => null))?.isSymbolicLink()) await rm(to)
  await mkdir(to, { recursive: true })
  const entries = await readdir(from, { withFileTypes: true }).catch(() => [])
  await mapLimited(entries, async (entry) => {
    const [source, target] = [join(from, entry.name), join(to, entry.name)]
    if (TOOL_CACHE.test(entry.name)) return
    if (entry.name === ".bin" || entry.name.startsWith("@"))
      await buildFarm(twin, source, target, entry.name === ".bin")
    else if (entry.isSymbolicLink()) await (holdsPrograms ? linkProgram : linkPackage)(twin, source, target)
    else if (entry.isDirectory()) await linkFolder(twin.locate(source), target)
    else await copyIfAbsent(source, target)
  })
}

/** A link of the project's own must lead to the copy, or to the same place outside it. */
export async function repointLink(twin: Twin, path: string) {
  const link = join(twin.copy, path)
  const written = await readlink(link).catch(() => null)
  if (written === null) return
  const meant = resolve(dirname(join(twin.root, path)), written)
  const target = inCopy(twin, meant) ?? destinationOf(twin, meant)
  if (resolve(dirname(link), written) === target) return
  await rm(link)
  await symlink(target, link)
}

/** These lead into the user's tree, so only a confined run may have them. */
export async function linkIgnored({ root, copy }: Twin, { leftOut }: Installed) {
  for (const path of leftOut) await symlink(join(root, path), join(copy, path)).catch(unlessTaken)
}

export async function linkInstalled(twin: Twin, installed: Installed) {
  const place = async (paths: string[], put: (from: string, to: string) => Promise<unknown>) => {
    for (const path of paths) {
      const to = join(twin.copy, path)
      const belongs = path.startsWith("..") || (await lstat(dirname(to)).catch(() => null))?.isDirectory()
      if (belongs) await put(join(twin.root, path), to)
    }
  }
  await place(installed.modules, (from, to) => buildFarm(twin, from, to))
  await place([...installed.virtualenvs, ...installed.vendored], (from, to) => linkFolder(twin.locate(from), to))
  await place([...installed.settings, ...installed.hidden], copyIfAbsent)
}
