/** Lays out the place in which one run happens. */
import { mkdir, realpath } from "node:fs/promises"
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path"
import type { Confinement } from "../../../base/confinement"
import type { Check, Environment } from "../../../protocol/checks"
import { SYMLINK } from "../../../protocol/content"
import type { Launcher } from "../../checks/run"
import type { EvidenceContext } from "../types"
import { cachesOf, cacheVariables, homeOf, isInAny, overlayable, pathsNamedIn } from "./bounds"
import { editablePaths, scratchEnvironment, withPythonPath } from "./environment"
import type { Folders } from "./folders"
import { writeHistory } from "./history"
import type { Installed } from "./installed"
import { linkIgnored, linkInstalled, repointLink, type Twin } from "./links"
import { copyPackages, outsidePackagesOf, packageFoldersOf } from "./packages"

export interface Trial {
  tree: string
  check: Check
  /** They run first, in the same copy. */
  builds: Check[]
  installed: Installed
  /** Null only with a person's consent, or for the present content. */
  confinement: Confinement | null
  /** Confined runs only: the copy also gets links to the ignored files that it would lack. */
  withIgnored?: boolean
  /** Confined runs only: finds out whether a connection failed. */
  watchesConnections?: boolean
}

/** The copy keeps the root's name, and as many of its parents as hold a `node_modules` or lie in its repository. */
function copyPath(holder: string, root: string, installed: Installed) {
  const levels = installed.modules.map((path) => path.split(sep).filter((part) => part === "..").length)
  const top = resolve(root, "../".repeat(Math.max(1, installed.history?.depth ?? 0, ...levels)))
  return join(holder, "tree", relative(top, root))
}

async function madeFolder(path: string) {
  await mkdir(path, { recursive: true, mode: 0o700 })
  return realpath(path)
}

/** Installed packages are copy-on-write where the system can do that, and otherwise a private copy. */
async function placePackages(context: EvidenceContext, trial: Trial, folders: Folders, copy: string) {
  const { root, env, signal } = context
  const packages = await packageFoldersOf(root, trial.installed)
  if (!trial.confinement) packages.push(...(await outsidePackagesOf(root, trial.installed, env)))
  const real = packages.map((folder) => folder.real)
  const wanted = [homeOf(env), root, ...cachesOf(env), ...real]
  const overlaid = trial.confinement ? await overlayable(trial.confinement, wanted) : []
  // An overlay forgets its writes when a command ends, and the check may need what a build put there.
  const isCovered = real.every((folder) => trial.builds.length === 0 && isInAny(overlaid, folder))
  if (isCovered) return { overlaid, readable: real, folders: [], locate: (path: string) => path }
  const home = (await folders.claim("installed")) ?? join(folders.holder, "installed")
  return { overlaid, readable: real, ...(await copyPackages({ root, copy }, packages, home, signal)) }
}

async function cargoVariables({ check }: Trial, folders: Folders, copy: string) {
  // Cargo judges freshness by modification time, so its folder is claimed before the files are written.
  const shared = check.ecosystem === "cargo" ? await folders.claim("cargo-target") : null
  const target = shared ?? join(copy, check.dir, "target")
  return { shared, env: { CARGO_TARGET_DIR: target, CARGO_BUILD_BUILD_DIR: target, CARGO_INCREMENTAL: "0" } }
}

export async function prepareSite(context: EvidenceContext, trial: Trial, folders: Folders) {
  const { root, store, cacheDir } = context
  const { tree, check, installed, confinement } = trial
  const entries = await store.list(tree)
  const has = (pattern: RegExp) => [...entries.keys()].some((path) => pattern.test(path))
  const copy = copyPath(folders.holder, root, installed)
  const cargo = has(/(^|\/)Cargo\.toml$/) ? await cargoVariables(trial, folders, copy) : null

  await mkdir(copy, { recursive: true })
  await store.checkout(tree, copy)
  const packages = await placePackages(context, trial, folders, copy)
  const twin: Twin = { root, copy, locate: packages.locate, linked: new Set() }
  for (const [path, entry] of entries) if (entry.mode === SYMLINK) await repointLink(twin, path)
  await linkInstalled(twin, installed)
  if (confinement && trial.withIgnored) await linkIgnored(twin, installed)
  if (installed.history) await writeHistory(copy, installed.history)

  const temp = await madeFolder(join(folders.holder, "tmp"))
  const spare = await madeFolder(join(folders.holder, "python"))
  const env: Environment = await scratchEnvironment(twin, installed, context.env)
  const shortTemp = await folders.shortPathTo(temp)
  Object.assign(env, cargo?.env, { TMPDIR: shortTemp, TMP: shortTemp, TEMP: shortTemp })
  // One mount holds the copy and its temporary folder, since a file cannot be renamed from one mount to another.
  const writable = [folders.holder, ...packages.folders]
  if (cargo?.shared) writable.push(cargo.shared)
  if (confinement) {
    const go = has(/(^|\/)go\.(mod|work)$/) ? await madeFolder(join(cacheDir, "go-build")) : temp
    Object.assign(env, await cacheVariables(env, packages.overlaid, { go, temp }))
    if (go !== temp) writable.push(go)
  }

  const readable = [root, homeOf(env), ...packages.readable, ...twin.linked, ...pathsNamedIn(env), dirname(shortTemp)]
  const connectionReport = trial.watchesConnections ? join(folders.holder, "connections") : undefined
  if (installed.history) readable.push(installed.history.objects)
  const launcher: Launcher = {
    ownFault: confinement?.ownFault,
    async wrap({ program, args }) {
      const command = { program: twin.locate(program), args }
      const named = [command.program, ...args].filter((word) => isAbsolute(word) && !isInAny(writable, word))
      const bounds = { writable, overlaid: packages.overlaid, readable: [...readable, ...named], connectionReport }
      return confinement ? confinement.wrap(command, bounds) : command
    },
  }

  const mayImportProject =
    has(/(^|\/)(pyproject\.toml|setup\.(py|cfg))$/) || (check.ecosystem === "python" && has(/^src\//))
  const editable = mayImportProject ? await editablePaths(twin, installed, check, { env, spare, launcher }) : []
  return { twin, launcher, entries, connectionReport, env: withPythonPath(env, editable) }
}
