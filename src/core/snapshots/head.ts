// Every look at the disk reads this, so it starts git only where the files do not tell.
import { join, posix } from "node:path"
import { splitLines } from "../../base/git"
import { type Head, Position, type Submodule } from "../../protocol/head"
import { statOf, textOf } from "./disk"
import { reflogSize } from "./reflog"
import { findRepository, type Repository, repositoryAt } from "./repository"

const isCommitId = (value: string) => Position.shape.commit.safeParse(value).success

/** Null without git or before the first commit. */
export async function readHead(root: string): Promise<Head | null> {
  const repository = await findRepository(root)
  if (!repository) return null
  const [position, submodules] = await Promise.all([positionOf(repository), submodulesOf(repository, root, "")])
  return position && submodules.length > 0 ? { ...position, submodules } : position
}

export const isDetached = async ({ gitDir }: Repository) => isCommitId((await textOf(join(gitDir, "HEAD"))).trim())

async function positionOf(repository: Repository): Promise<Position | null> {
  const commit = await resolveHead(repository)
  return commit ? { commit, reflogSize: await reflogSize(repository) } : null
}

async function resolveHead({ gitDir, commonDir, git }: Repository) {
  const head = (await textOf(join(gitDir, "HEAD"))).trim()
  if (isCommitId(head)) return head
  // A repository that keeps its refs in a reftable names the branch `.invalid` here.
  const branch = /^ref: (refs\/heads\/[^.].*)$/.exec(head)?.[1]
  if (branch) {
    const loose = (await textOf(join(commonDir, branch))).trim()
    if (isCommitId(loose)) return loose
    if (!loose) {
      const packed = await textOf(join(commonDir, "packed-refs"))
      const end = packed.indexOf(` ${branch}\n`)
      return end < 0 ? undefined : packed.slice(packed.lastIndexOf("\n", end) + 1, end)
    }
  }
  return splitLines(await git(["rev-parse", "--quiet", "--verify", "HEAD"], { okCodes: [0, 1] }))[0]
}

/** `folder` leads from the root to the repository, if that is itself a submodule. */
async function submodulesOf(repository: Repository, root: string, folder: string): Promise<Submodule[]> {
  const found = await Promise.all(
    (await declaredIn(repository)).map(async ({ name, inside }) => {
      const path = posix.join(folder, inside)
      const isFolder = (await statOf(join(root, path)))?.isDirectory()
      const submodule = isFolder ? await repositoryAt(join(root, path)) : null
      // A broken submodule must not stop every look at the disk.
      const position = submodule && (await positionOf(submodule).catch(() => null))
      return position ? [{ ...position, path, name }, ...(await submodulesOf(submodule, root, path))] : []
    }),
  )
  return found.flat()
}

/** The submodules that lie below where the search for the repository began. */
async function declaredIn({ top, descent }: Repository) {
  const file = join(top, ".gitmodules")
  if (!(await statOf(file))?.isFile()) return []
  const prefix = descent.map((name) => `${name}/`).join("")
  return (await textOf(file)).split(/^\s*(?=\[)/m).flatMap((section) => {
    const name = /^\[submodule "(.+)"\]/.exec(section)?.[1]
    const path = /^\s*path\s*=\s*"?(.+?)"?\s*$/m.exec(section)?.[1]
    if (!name || !path?.startsWith(prefix) || !staysInside(path) || !staysInside(name)) return []
    return { name, inside: path.slice(prefix.length) }
  })
}

const staysInside = (path: string) => !path.split(/[\\/]/).some((name) => ["", ".", ".."].includes(name))
