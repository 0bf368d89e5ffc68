/** Gives a run the installed packages in a form that it may write to, without changing the user's. */
import { readdir, realpath } from "node:fs/promises"
import { join, parse, relative } from "node:path"
import { within } from "../../../base/files/paths"
import type { Environment } from "../../../protocol/checks"
import { isInAny } from "./bounds"
import { activeEnvironments, type Installed } from "./installed"
import { inCopy, type ScratchCopy } from "./links"
import { refreshPrivateCopy } from "./private-copy"

/** The installed folders, as the project names them and with their links resolved. */
export type PackageFolders = { named: string; real: string }[]

export async function packageFoldersOf(root: string, installed: Installed): Promise<PackageFolders> {
  const folders: PackageFolders = []
  for (const path of [...installed.modules, ...installed.environments, ...installed.vendored]) {
    const real = await realpath(join(root, path)).catch(() => null)
    if (real) folders.push({ named: join(root, path), real })
  }
  return folders
}

/** The links at any depth. None is followed. */
async function linksIn(folder: string): Promise<string[]> {
  const links: string[] = []
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (entry.isSymbolicLink()) links.push(join(folder, entry.name))
    else if (entry.isDirectory()) links.push(...(await linksIn(join(folder, entry.name))))
  }
  return links
}

/** What is installed outside the project: linked packages, and an active environment. Confinement guards these. */
export async function outsidePackagesOf(root: string, installed: Installed, env: Environment): Promise<PackageFolders> {
  const folders: PackageFolders = []
  async function addIfOutside(named: string) {
    const real = await realpath(named).catch(() => null)
    if (!real || within(root, real) !== null || within(real, root) !== null) return null
    folders.push({ named, real })
    return real
  }
  // A linked package has links of its own, so the list grows as it is read.
  const searched = [...installed.modules, ...installed.vendored].map((path) => join(root, path))
  for (const folder of searched) {
    for (const link of await linksIn(folder)) {
      const real = await addIfOutside(link)
      if (real && !isInAny(searched, real)) searched.push(real)
    }
  }
  for (const active of activeEnvironments(env)) await addIfOutside(active)
  return folders
}

/** Brings the private copy in `home` up to date. `locate` gives the place there of a path in an installed folder. */
export async function copyPackages(
  scratch: Pick<ScratchCopy, "root" | "copy">,
  packages: PackageFolders,
  home: string,
  signal?: AbortSignal,
) {
  const reals = [...new Set(packages.map(({ real }) => real))]
  const sources = reals.filter((real) => !reals.some((other) => other !== real && within(other, real) !== null))
  // The folders keep their places relative to each other, which is how a runtime finds a package's dependencies.
  const base = sources.every((real) => within(scratch.root, real)) ? scratch.root : null
  const placeOf = (real: string) => join(home, "files", relative(base ?? parse(real).root, real))

  function locate(path: string) {
    for (const { named, real } of packages) {
      const inside = within(real, path) ?? within(named, path)
      if (inside !== null) return join(placeOf(real), inside)
    }
    return null
  }
  const folders = sources.map((from) => ({ from, to: placeOf(from) }))
  await refreshPrivateCopy(home, { folders, redirect: (path) => locate(path) ?? inCopy(scratch, path) ?? path, signal })
  return { folders: folders.map(({ to }) => to), locate: (path: string) => locate(path) ?? path }
}
