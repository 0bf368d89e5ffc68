import { readFile, realpath } from "node:fs/promises"
import { homedir } from "node:os"
import { dirname, join } from "node:path"
import { exists } from "../base/files/files"
import { Engine } from "../engine/engine"
import { parallaxHome, STATE_FOLDER } from "../engine/paths"
import { warn } from "./output"
import { showProgress } from "./progress"

/** The nearest folder with a `.parallax/`, never the home folder's; otherwise the git root, or `start` itself. */
export async function findRoot(start: string): Promise<string> {
  const real = (path: string) => realpath(path).catch(() => path)
  const [from, home, store] = await Promise.all([real(start), real(homedir()), real(parallaxHome())])
  let gitRoot: string | undefined
  for (let folder = from; ; folder = dirname(folder)) {
    const state = join(folder, STATE_FOLDER)
    if (folder !== home && state !== store && (await exists(state))) return folder
    if (folder !== home && (await exists(join(folder, ".git")))) gitRoot ??= folder
    // A linked worktree kept inside its project is no part of that project.
    if (gitRoot === folder && (await isLinkedWorktree(folder))) return folder
    if (dirname(folder) === folder) return gitRoot ?? from
  }
}

async function isLinkedWorktree(folder: string) {
  return /^gitdir: .*[\\/]worktrees[\\/]/.test(await readFile(join(folder, ".git"), "utf8").catch(() => ""))
}

export async function openEngine(options?: Parameters<typeof Engine.open>[1]) {
  return Engine.open(await findRoot(process.cwd()), { onProgress: showProgress, ...options })
}

/** For a command that lists imported records, and so must say which are missing. */
export async function openWithImports() {
  const engine = await openEngine()
  for (const notice of await engine.importNotices()) warn(notice)
  return engine
}
