import { realpath } from "node:fs/promises"
import { dirname, join, relative, resolve, sep } from "node:path"
import { type Git, gitIn } from "../../base/git"
import { orMissing, statOf, textOf } from "./disk"

/** One of the user's repositories, which is only ever read. */
export type Repository = {
  top: string
  /** The folders that lead from `top` down to where the search began. */
  descent: string[]
  gitDir: string
  /** What linked worktrees share: objects, branches, config. */
  commonDir: string
  /** Runs where the search began, so the paths that it prints are relative to that folder. */
  git: Git
}

export async function repositoryAt(top: string, cwd = top): Promise<Repository | null> {
  const link = /^gitdir: (.+)/.exec(await textOf(join(top, ".git")))?.[1]
  const gitDir = resolve(top, link?.trim() ?? ".git")
  if (!(await statOf(join(gitDir, "HEAD")))) return null
  return {
    top,
    descent: relative(top, cwd).split(sep).filter(Boolean),
    gitDir,
    commonDir: resolve(gitDir, (await textOf(join(gitDir, "commondir"))).trim()),
    git: gitIn(cwd, { GIT_DIR: gitDir, GIT_WORK_TREE: top }),
  }
}

export async function findRepository(root: string) {
  const start = await orMissing(realpath(root))
  if (!start) return null
  for (let folder = start; ; folder = dirname(folder)) {
    const repository = await repositoryAt(folder, start)
    if (repository || folder === dirname(folder)) return repository
  }
}
