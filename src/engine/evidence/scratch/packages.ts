/** Gives a run the installed packages in a form that it may write to, without changing the user's. */
import { realpath } from "node:fs/promises"
import { join, parse, relative } from "node:path"
import { within } from "../../change/targets"
import type { Installed } from "./installed"
import { inCopy, type Twin } from "./links"
import { refreshPrivateCopy } from "./private-copy"

/** The installed folders, as the project names them and with their links resolved. */
export type PackageFolders = { named: string; real: string }[]

export async function packageFoldersOf(root: string, installed: Installed): Promise<PackageFolders> {
  const folders: PackageFolders = []
  for (const path of [...installed.modules, ...installed.virtualenvs, ...installed.vendored]) {
    const real = await realpath(join(root, path)).catch(() => null)
    if (real) folders.push({ named: join(root, path), real })
  }
  return folders
}

/** Brings the private copy in `home` up to date. `locate` gives the place there of a path in an installed folder. */
export async function copyPackages(
  twin: Pick<Twin, "root" | "copy">,
  packages: PackageFolders,
  home: string,
  signal?: AbortSignal,
) {
  const reals = [...new Set(packages.map(({ real }) => real))]
  const sources = reals.filter((real) => !reals.some((other) => other !== real && within(other, real) !== null))
  // The folders keep their places relative to each other, which is how Node.js finds a package's dependencies.
  const base = sources.every((real) => within(twin.root, real)) ? twin.root : null
  const placeOf = (real: string) => join(home, "files", relative(base ?? parse(real).root, real))

  function locate(path: string) {
    for (const { named, real } of packages) {
      const inside = within(real, path) ?? within(named, path)
      if (inside !== null) return join(placeOf(real), inside)
    }
    return null
  }
  const folders = sources.map((from) => ({ from, to: placeOf(from) }))
  await refreshPrivateCopy(home, { folders, redirect: (path) => locate(path) ?? inCopy(twin, path) ?? path, signal })
  return { folders: folders.map(({ to }) => to), locate: (path: string) => locate(path) ?? path }
}
