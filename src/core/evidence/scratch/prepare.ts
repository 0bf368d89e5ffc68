/** Lays out the place in which one run happens. */
import { mkdir, realpath } from "node:fs/promises"
import { dirname, isAbsolute, join, relative, resolve } from "node:path"
import type { Confinement, Launcher } from "../../../base/confinement"
import type { Command } from "../../../base/confinement/confinement"
import type { Check, Environment } from "../../../protocol/checks"
import { SYMLINK } from "../../../protocol/content"
import { TOOLCHAINS, variablesOf } from "../../../toolchains"
import type { EmptyCopy, ReadyCopy } from "../../../toolchains/surroundings"
import { findProgram } from "../../checks/program"
import type { EvidenceContext } from "../types"
import { cachesOf, canWriteCache, homeOf, isInAny, overlayable, pathsNamedIn } from "./bounds"
import { contentInCopy, scratchEnvironment } from "./environment"
import type { Folders } from "./folders"
import { writeHistory } from "./history"
import type { Installed } from "./installed"
import { linkIgnored, linkInstalled, linkNeighbours, repointLink, type ScratchCopy } from "./links"
import { copyPackages, outsidePackagesOf, packageFoldersOf } from "./packages"

export interface ScratchPlan {
  tree: string
  check: Check
  /** They run first, in the same copy. */
  builds: Check[]
  installed: Installed
  /** Paths outside the root that the code names, such as `../shared`. */
  neighbours: string[]
  /** Null only with a person's consent, or for the present content. */
  confinement: Confinement | null
  /** Confined runs only: the copy also gets links to the ignored files that it would lack. */
  withIgnored?: boolean
  /** Confined runs only: finds out whether a connection failed. */
  watchesConnections?: boolean
  /** Finds out which docs it opens. */
  watchesDocs?: boolean
  /** Its commands give way to whatever else the machine has to do. */
  isLowPriority?: boolean
}

/** The copy keeps the root's name, and as many of its parents as hold installed packages or lie in its repository. */
function copyPath(holder: string, root: string, { installed, neighbours }: ScratchPlan) {
  const levels = [...installed.modules, ...neighbours].map(
    (path) => path.split(/[\\/]/).filter((part) => part === "..").length,
  )
  const top = resolve(root, "../".repeat(Math.max(1, installed.history?.depth ?? 0, ...levels)))
  return join(holder, "tree", relative(top, root))
}

const atLowPriority = ({ program, args }: Command): Command =>
  process.platform === "win32" ? { program, args } : { program: "nice", args: ["-n", "19", program, ...args] }

async function madeFolder(path: string) {
  await mkdir(path, { recursive: true, mode: 0o700 })
  return realpath(path)
}

/** Installed packages are copy-on-write where the system can do that, and otherwise a private copy. */
async function placePackages(context: EvidenceContext, plan: ScratchPlan, folders: Folders, copy: string) {
  const { root, env, signal } = context
  const packages = await packageFoldersOf(root, plan.installed)
  if (!plan.confinement) packages.push(...(await outsidePackagesOf(root, plan.installed, env)))
  const real = packages.map((folder) => folder.real)
  const wanted = [homeOf(env), root, ...cachesOf(env), ...real]
  const overlaid = plan.confinement ? await overlayable(plan.confinement, wanted) : []
  // An overlay forgets its writes when a command ends, and the check may need what a build put there.
  const isCovered = real.every((folder) => plan.builds.length === 0 && isInAny(overlaid, folder))
  if (isCovered) return { overlaid, readable: real, folders: [], locate: (path: string) => path }
  const home = (await folders.claim("installed")) ?? join(folders.holder, "installed")
  return { overlaid, readable: real, ...(await copyPackages({ root, copy }, packages, home, signal)) }
}

export async function prepareCopy(context: EvidenceContext, plan: ScratchPlan, folders: Folders) {
  const { root, store, cacheDir } = context
  const { tree, check, installed, confinement } = plan
  const entries = await store.list(tree)
  const copy = copyPath(folders.holder, root, plan)
  // One mount holds the copy and its temporary folder, since a file cannot be renamed from one mount to another.
  const writable = [folders.holder]
  const empty: EmptyCopy = {
    check,
    path: copy,
    has: (pattern) => [...entries.keys()].some((path) => pattern.test(path)),
    async claim(name) {
      const folder = await folders.claim(name)
      if (folder) writable.push(folder)
      return folder
    },
  }
  const claimed: Environment = {}
  for (const toolchain of TOOLCHAINS) Object.assign(claimed, await toolchain.copy?.beforeFiles?.(empty))

  await mkdir(copy, { recursive: true })
  await store.checkout(tree, copy)
  const packages = await placePackages(context, plan, folders, copy)
  const scratch: ScratchCopy = { root, copy, locate: packages.locate, linked: new Set() }
  for (const [path, entry] of entries) if (entry.mode === SYMLINK) await repointLink(scratch, path)
  await linkInstalled(scratch, installed)
  await linkNeighbours(scratch, plan.neighbours)
  if (confinement && plan.withIgnored) await linkIgnored(scratch, installed)
  if (installed.history) await writeHistory(copy, installed.history)

  const temp = await madeFolder(join(folders.holder, "tmp"))
  const env: Environment = await scratchEnvironment(scratch, installed, context.env)
  const shortTemp = await folders.shortPathTo(temp)
  Object.assign(env, claimed, { TMPDIR: shortTemp, TMP: shortTemp, TEMP: shortTemp })
  if (confinement)
    Object.assign(
      env,
      variablesOf((toolchain) => toolchain.copy?.confinedVariables),
    )
  writable.push(...packages.folders)

  const readable = [
    root,
    homeOf(env),
    ...packages.readable,
    ...scratch.linked,
    ...pathsNamedIn(env),
    dirname(shortTemp),
  ]
  const connectionReport = plan.watchesConnections ? join(folders.holder, "connections") : undefined
  if (installed.history) readable.push(installed.history.objects)
  const launcher: Launcher = {
    ownFault: confinement?.ownFault,
    async wrap({ program, args }) {
      const command = { program: scratch.locate(program), args }
      const named = [command.program, ...args].filter((word) => isAbsolute(word) && !isInAny(writable, word))
      const bounds = { writable, overlaid: packages.overlaid, readable: [...readable, ...named], connectionReport }
      const wrapped = confinement ? await confinement.wrap(command, bounds) : command
      return plan.isLowPriority ? atLowPriority(wrapped) : wrapped
    },
  }

  const ready: ReadyCopy = {
    ...empty,
    env,
    temp,
    launcher,
    isConfined: confinement !== null,
    async sharedFolder(name) {
      const folder = await madeFolder(join(cacheDir, name))
      writable.push(folder)
      return folder
    },
    ownFolder: (name) => madeFolder(join(folders.holder, name)),
    canWriteCache: (variable) => canWriteCache(env, packages.overlaid, variable),
    contentInCopy: (path) => contentInCopy(scratch, installed, path),
    findProgram: (command) =>
      findProgram({ ...check, command }, { cwd: join(root, check.dir), dependenciesRoot: root, env }).catch(() => null),
  }
  for (const toolchain of TOOLCHAINS) Object.assign(env, await toolchain.copy?.afterFiles?.(ready))
  return { scratch, ready, entries, connectionReport }
}
