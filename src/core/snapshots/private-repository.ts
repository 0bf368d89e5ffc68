import { mkdir } from "node:fs/promises"
import { delimiter, join } from "node:path"
import { type Git, gitIn, NO_USER_CONFIG } from "../../base/git"
import { withLock } from "../../base/log/lock"
import { replaceFile, statOf, textOf } from "./disk"
import { LooseObjects } from "./objects"
import type { Repository } from "./repository"
import { Trees } from "./trees"

const hasPosixFiles = process.platform !== "win32"

const CONFIG = `[core]
repositoryformatversion = 0
filemode = ${hasPosixFiles}
symlinks = ${hasPosixFiles}
protectNTFS = ${!hasPosixFiles}
protectHFS = false
longpaths = true
compression = 1
excludesFile = /dev/null
attributesFile = /dev/null
`

/** Lets one git command read the user's objects. */
export function borrowingFrom(repository: Repository | null): Record<string, string> {
  if (!repository) return {}
  const dir = join(repository.commonDir, "objects")
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: dir.includes(delimiter) ? JSON.stringify(dir) : dir }
}

/** The store's git directory, whose work tree is the root. */
export class PrivateRepository {
  readonly git: Git
  readonly objects: LooseObjects
  readonly trees: Trees
  readonly stateFile: string

  constructor(
    readonly root: string,
    readonly dir: string,
  ) {
    this.git = gitIn(root, { ...NO_USER_CONFIG, GIT_DIR: dir, GIT_WORK_TREE: root })
    this.objects = new LooseObjects(join(dir, "objects"))
    this.trees = new Trees(this.objects)
    this.stateFile = join(dir, "state.json")
  }

  indexFile(name: string) {
    return join(this.dir, "indexes", name)
  }

  async create() {
    if (await statOf(join(this.dir, "HEAD"))) return
    for (const name of ["refs", "objects", "indexes"])
      await mkdir(join(this.dir, name), { recursive: true, mode: 0o700 })
    await this.put("config", CONFIG)
    await this.put("info/attributes", "* -text -eol -filter -ident -working-tree-encoding\n")
    await this.put("HEAD", "ref: refs/heads/unused\n")
  }

  /** Writes one of the directory's own files, and tells whether that changed it. */
  async put(name: string, text: string) {
    const differs = (await textOf(join(this.dir, name))) !== text
    if (differs) await replaceFile(join(this.dir, name), text)
    return differs
  }

  /** Runs `work` while no other snapshot or clean-up does. A first snapshot of a huge tree can take minutes. */
  async exclusively<T>(work: () => Promise<T>) {
    await this.create()
    return withLock(this.stateFile, work, { waitMinutes: 5 })
  }
}
