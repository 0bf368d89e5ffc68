// What commands in a copy need beside its files: variables that lead to the copy, and the folders to keep out of.
import { mkdir, realpath } from "node:fs/promises"
import { homedir, tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { pickBy, uniq, uniqBy } from "es-toolkit"
import * as z from "zod"
import { readJson } from "../../../base/files/files"
import { within } from "../../../base/files/paths"
import { writeWhole } from "../../../base/files/write-whole"
import { digest } from "../../../base/hash"
import { discoverChecks } from "../../../core/checks/discover"
import { findProgram } from "../../../core/checks/program"
import { treeFiles } from "../../../core/checks/tree-files"
import { parseConfig } from "../../../core/config/parse"
import { contentInCopy, scratchEnvironment } from "../../../core/evidence/scratch/environment"
import { removeFolder } from "../../../core/evidence/scratch/folders"
import { findInstalled } from "../../../core/evidence/scratch/installed"
import type { Workspace } from "../../../core/journal/workspace"
import { findRepository } from "../../../core/snapshots/repository"
import type { CopyOf } from "../../../core/store/copy-of"
import type { Environment } from "../../../protocol/checks"
import { TOOLCHAINS } from "../../../toolchains"
import { fileKind } from "../../../toolchains/file-kinds"
import type { ReadyCopy } from "../../../toolchains/surroundings"
import { locate, type PackageFolder } from "./packages"

const Setting = z.object({
  key: z.string(),
  tree: z.string(),
  /** Only those that differ from OpenCode's own, so it holds no secret. */
  variables: z.record(z.string(), z.string()),
  /** The real paths of all that is the user's and that the copy was made from. */
  guarded: z.array(z.string()),
})

const fileOf = ({ slot }: CopyOf) => join(slot, "environment.json")

export async function environmentOf(copy: CopyOf) {
  const stored = Setting.safeParse(await readJson(fileOf(copy))).data
  return stored ?? { key: "", tree: "", variables: {}, guarded: [copy.origin] }
}

/** The same request, with the variables of the working copy that it is made in, if any. */
export async function inCopy<Asked extends { env: Environment }>({ paths }: Workspace, asked: Asked): Promise<Asked> {
  return paths.copy ? { ...asked, env: { ...asked.env, ...(await environmentOf(paths.copy)).variables } } : asked
}

interface Made {
  tree: string
  config: string | null
  packages: PackageFolder[]
  env: Environment
}

/** Works it out again only if the packages, the variables or the definition of a check have changed. */
export async function prepareEnvironment(origin: Workspace, copy: CopyOf, made: Made) {
  const { tree, config, packages, env } = made
  const key = digest([packages, env, config])
  const last = await environmentOf(copy)
  const changed = last.key === key && (await origin.store.diff(last.tree, tree).catch(() => null))
  if (changed && !changed.some(({ path }) => fileKind(path) === "check")) return
  const [variables, guarded] = await Promise.all([variablesFor(origin, copy, made), guardedBy(origin, copy, packages)])
  await writeWhole(fileOf(copy), JSON.stringify({ key, tree, variables, guarded }))
}

async function variablesFor({ root, store }: Workspace, copy: CopyOf, { tree, config, packages, env: given }: Made) {
  const paths = [...(await store.list(tree)).keys()]
  const installed = await findInstalled(root, new Set(paths), given)
  const scratch = {
    root,
    copy: copy.root,
    locate: (path: string) => locate(packages, path) ?? path,
    linked: new Set<string>(),
  }
  const env = await scratchEnvironment(scratch, installed, given)
  const toolFolder = (name: string) => join(copy.slot, "tools", name)
  const warmFolder = (name: string) => mkdir(toolFolder(name), { recursive: true }).then(() => toolFolder(name))
  const ownFolder = (name: string) => removeFolder(toolFolder(name)).then(() => warmFolder(name))
  const { checks } = await discoverChecks(await treeFiles(store, tree), [], parseConfig(config).config?.checks)
  for (const check of uniqBy(checks, ({ ecosystem }) => ecosystem)) {
    const ready: ReadyCopy = {
      ...{ check, env, path: copy.root, isConfined: false, temp: tmpdir() },
      ...{ ownFolder, sharedFolder: warmFolder, claim: warmFolder },
      has: (pattern) => paths.some((path) => pattern.test(path)),
      canWriteCache: () => Promise.resolve(true),
      contentInCopy: (path) => contentInCopy(scratch, installed, path),
      findProgram: (command) =>
        findProgram({ ...check, command }, { cwd: join(copy.root, check.dir), dependenciesRoot: copy.root, env }).catch(
          () => null,
        ),
      launcher: { wrap: (command) => Promise.resolve(command) },
    }
    for (const { copy: copying } of TOOLCHAINS)
      Object.assign(env, await copying?.beforeFiles?.(ready), await copying?.afterFiles?.(ready))
  }
  return pickBy(env, (value, name) => value !== given[name] && name !== "PWD" && name !== "OLDPWD")
}

/** Some people keep their home folder in git, and tools must go on writing their caches there. */
async function guardedBy({ root, paths }: Workspace, copy: CopyOf, packages: PackageFolder[]) {
  const repository = await findRepository(root)
  const isAboveHome = repository && within(repository.top, homedir()) !== null
  const named = [
    ...[root, paths.home, ...packages.map(({ from }) => from)],
    ...(repository ? [repository.gitDir, repository.commonDir] : []),
    ...(isAboveHome ? [] : [repository?.top ?? root, ...copy.neighbours.map((path) => resolve(root, path))]),
  ]
  const real = uniq((await Promise.all(named.map((path) => realpath(path).catch(() => [])))).flat())
  const users = real.filter((path) => within(copy.slot, path) === null && within(path, tmpdir()) === null)
  return users.filter((path) => !users.some((other) => other !== path && within(other, path) !== null))
}
