// A copy's installed packages are real files of its own, so nothing that a worker does to them reaches the user's.
import { readdir, readFile, rm, utimes, writeFile } from "node:fs/promises"
import { basename, join } from "node:path"
import { execa } from "execa"
import * as z from "zod"
import { readJson } from "../../../base/files/files"
import { pathPattern, within } from "../../../base/files/paths"
import { digest } from "../../../base/hash"
import { isInAny } from "../../../core/evidence/scratch/bounds"
import { activeEnvironments, ENVIRONMENTS, findInstalled, modulesNamed } from "../../../core/evidence/scratch/installed"
import { outsidePackagesOf, packageFoldersOf } from "../../../core/evidence/scratch/packages"
import { refreshPrivateCopy } from "../../../core/evidence/scratch/private-copy"
import { stampOf, statOf } from "../../../core/snapshots/disk"
import type { CopyOf } from "../../../core/store/copy-of"
import type { Environment } from "../../../protocol/checks"
import { linkNeighbours, placeOf, unlinkNeighbours } from "./slot"

/** A file system's clock lags a little. */
const CLOCK_SLACK_MS = 20
const LARGEST_POINTER = 256 * 1024

/** `named` is the folder as the source names it, and `from` the same with its links resolved. */
const Folder = z.object({ named: z.string(), from: z.string(), to: z.string() })
export type PackageFolder = z.infer<typeof Folder>
const Placed = z.object({ key: z.string(), stamp: z.string(), folders: z.array(Folder) })

export interface Source {
  /** The project, or a copy in which a feature installed packages. */
  root: string
  /** The project's files, beside which packages are looked for. */
  content(): Promise<Set<string>>
  /** Changes when a folder of packages comes or goes. */
  layout: unknown
  /** Large files of the project, which are kept in step in the same way. */
  large: string[]
  env: Environment
  signal?: AbortSignal
}

const filesOf = ({ slot }: CopyOf) => ({
  record: join(slot, "packages.json"),
  began: join(slot, "packages-began"),
  manifest: join(slot, "packages"),
})

const placedIn = async (copy: CopyOf) => Placed.safeParse(await readJson(filesOf(copy).record)).data

/** Any write moves a change time, which no program can set. Windows has no `find` that can tell. */
async function isUntouched(paths: string[], since: string) {
  if (paths.length === 0) return true
  if (process.platform === "win32") return false
  const { failed, stdout } = await execa("find", [...paths, "-cnewer", since, "-print", "-quit"], { reject: false })
  return !failed && stdout === ""
}

/** Whether something was installed in the copy since it was given its packages. */
export async function hasInstalled(copy: CopyOf, content: Set<string>) {
  const [placed, folders] = await Promise.all([placedIn(copy), ownFolders(copy.root, content)])
  return placed !== undefined && folders.length > 0 && placed.stamp !== (await stampOfInstall(copy.root, content))
}

async function ownFolders(root: string, content: Set<string>) {
  const { modules, environments, vendored } = await findInstalled(root, content, {})
  const inside = [...modules, ...environments, ...vendored].filter((path) => !path.startsWith(".."))
  return inside.map((path) => join(root, path))
}

/** Changes with an install, and not with a tool's cache. */
export async function stampOfInstall(root: string, content: Set<string>) {
  const folders = await ownFolders(root, content)
  const inner = await Promise.all(folders.flatMap((one) => ENVIRONMENTS.map((kind) => kind.packageFolders(one))))
  const lists = await Promise.all([...folders, ...inner.flat()].map((one) => readdir(one).catch(() => [])))
  const records = folders.flatMap((one) => modulesNamed(basename(one))?.records.map((name) => join(one, name)) ?? [])
  const stats = await Promise.all(records.map(statOf))
  return digest([lists.flat().filter((name) => !/^(\.|__)/.test(name)), stats.map(stampOf)])
}

/** Leaves the copy's packages as its worker installed them. */
export async function keepPackages(copy: CopyOf, content: Set<string>): Promise<PackageFolder[]> {
  const given = (await placedIn(copy))?.folders ?? []
  const added = (await ownFolders(copy.root, content)).filter((one) => !given.some(({ to }) => to === one))
  return [...given, ...added.map((to) => ({ named: to, from: to, to }))]
}

/** Brings the copy's packages in step with the source's, whatever either side did to them since the last time. */
export async function placePackages(copy: CopyOf, source: Source): Promise<PackageFolder[]> {
  const { record, began, manifest } = filesOf(copy)
  const key = digest([source.root, source.layout, source.large, activeEnvironments(source.env)])
  const last = await placedIn(copy)
  if (last?.key === key) {
    const [from, to] = [last.folders.map((one) => one.from), last.folders.map((one) => one.to)]
    if ((await Promise.all([isUntouched(from, began), isUntouched(to, record)])).every(Boolean)) return last.folders
  }

  await rm(record, { force: true })
  const now = new Date(Date.now() - CLOCK_SLACK_MS)
  await writeFile(began, "").then(() => utimes(began, now, now))
  const folders = await foldersToCopy(copy, source)
  const redirect = (path: string) => locate(folders, path) ?? inside(source.root, path, copy.root) ?? path
  await unlinkNeighbours(copy)
  await refreshPrivateCopy(manifest, { folders, redirect, signal: source.signal })
  await linkNeighbours(copy)
  for (const { to } of folders) await repointEnvironment(to, [...folders, { from: source.root, to: copy.root }])
  const stamp = await stampOfInstall(copy.root, await source.content())
  await writeFile(record, JSON.stringify({ key, stamp, folders }))
  return folders
}

function inside(folder: string, path: string, other: string) {
  const rest = within(folder, path)
  return rest === null ? null : join(other, rest)
}

/** The copy's place for a path in one of these folders. */
export const locate = (folders: PackageFolder[], path: string) =>
  folders.map(({ named, from, to }) => inside(from, path, to) ?? inside(named, path, to)).find(Boolean) ?? null

async function foldersToCopy(copy: CopyOf, source: Source) {
  const { root, large, env } = source
  const installed = await findInstalled(root, await source.content(), env)
  const own = await packageFoldersOf(root, installed)
  const linked = await outsidePackagesOf(root, installed, env)
  const all = [
    ...own.map(({ named, real }) => ({ named, from: real, to: placeOf(copy, root, named) })),
    ...linked.map(({ real }) => ({ named: real, from: real, to: placeOf(copy, root, real) })),
    ...large.map((path) => ({
      named: join(copy.origin, path),
      from: join(copy.origin, path),
      to: join(copy.root, path),
    })),
  ]
  const folders: PackageFolder[] = []
  for (const one of all) {
    const isCovered =
      linked.some(({ real }) => real === one.named) &&
      isInAny(
        folders.map(({ from }) => from),
        one.from,
      )
    if (!isCovered) folders.push(one)
  }
  return folders
}

/** An environment names itself and the project in full, so its programs would load the user's code in place of the copy's. */
async function repointEnvironment(folder: string, moves: { from: string; to: string }[]) {
  for (const kind of ENVIRONMENTS) {
    if (!(await statOf(join(folder, kind.marker)))) continue
    for (const dir of [join(folder, "bin"), ...(await kind.packageFolders(folder))])
      for (const name of await readdir(dir).catch(() => [])) await repointFile(join(dir, name), moves)
  }
}

export async function repointFile(file: string, moves: { from: string; to: string }[]) {
  const stat = await statOf(file)
  const text = stat?.isFile() && stat.size <= LARGEST_POINTER ? await readFile(file, "utf8") : ""
  if (text.includes("\0")) return
  // A path that leads to the copy already stays as it is.
  const places = new Map([
    ...moves.map(({ to }) => [to, to] as const),
    ...moves.map(({ from, to }) => [from, to] as const),
  ])
  const moved = text.replace(pathPattern([...places.keys()]), (path) => places.get(path) ?? path)
  if (moved !== text) await writeFile(file, moved)
}

/** Those inside the copy's root, by their paths there. */
export const pathsInRoot = ({ root }: CopyOf, folders: PackageFolder[]) =>
  folders.flatMap(({ to }) => within(root, to) || [])
