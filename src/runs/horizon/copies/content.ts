// Brings a copy's files to a snapshot. Git does it, with an index that lies out of the worker's way.
import { copyFile, lstat, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises"
import { dirname, join, posix, relative, resolve } from "node:path"
import { within } from "../../../base/files/paths"
import { gitIn, NO_USER_CONFIG } from "../../../base/git"
import { removeFolder } from "../../../core/evidence/scratch/folders"
import { modulesNamed } from "../../../core/evidence/scratch/installed"
import type { Workspace } from "../../../core/journal/workspace"
import { mapLimited, textOf } from "../../../core/snapshots/disk"
import { literalRule } from "../../../core/snapshots/ignore-rules"
import { borrowingFrom } from "../../../core/snapshots/private-repository"
import type { Repository } from "../../../core/snapshots/repository"
import type { CopyOf } from "../../../core/store/copy-of"
import { CONFIG_PATH, STATE_FOLDER } from "../../../core/store/paths"
import { type Entry, NOT_STORED, SYMLINK } from "../../../protocol/content"
import { repointFile } from "./packages"

const BRANCH = "refs/heads/horizon"
const START = "refs/heads/as-found"
const AUTHOR = ["-c", "user.name=Parallax", "-c", "user.email=parallax@localhost"]

/**
 * The snapshot as a copy has it. No link leads back into the project, and the files that are too large to store are
 * named apart. The config is part of it, so that `git clean` leaves it.
 */
export async function treeForCopies({ root, store }: Workspace, tree: string, config: string | null) {
  const changes = new Map<string, Entry | null>()
  const large: string[] = []
  for (const [path, { mode, blob }] of await store.list(tree)) {
    if (mode === NOT_STORED) large.push(path)
    if (mode === NOT_STORED || (mode === SYMLINK && modulesNamed(posix.basename(path)))) changes.set(path, null)
    if (mode !== SYMLINK || changes.has(path)) continue
    const [written, folder] = [(await store.read(blob)).toString(), dirname(join(root, path))]
    const meant = resolve(folder, written)
    const isInside = within(root, meant) !== null
    if (isInside && written.startsWith("/"))
      changes.set(path, { mode, blob: await store.write(Buffer.from(relative(folder, meant) || ".")) })
    if (!isInside) changes.set(path, { mode, blob: await store.write(Buffer.from(meant)) })
  }
  if (config !== null) changes.set(CONFIG_PATH, { mode: "100644", blob: await store.write(Buffer.from(config)) })
  return { base: await store.overlay(tree, changes), large }
}

/** The commits before the copy's first lack the user's uncommitted work, whose absence must not pass for an edit. */
export async function hasGoneBack({ root }: CopyOf) {
  const git = gitIn(root, { ...NO_USER_CONFIG, GIT_DIR: join(root, ".git") })
  // A worker may have removed the repository, which takes no file back.
  return (await git(["rev-list", "-1", START, "^HEAD", "--"], { okCodes: [0, 128] })).length > 0
}

export class Content {
  private readonly index: string
  private readonly git

  constructor(
    private readonly origin: Workspace,
    private readonly repository: Repository | null,
    private readonly copy: CopyOf,
  ) {
    this.index = join(copy.slot, "index")
    this.git = gitIn(copy.root, {
      ...NO_USER_CONFIG,
      ...borrowingFrom(repository),
      GIT_DIR: origin.paths.snapshots,
      GIT_WORK_TREE: copy.root,
      GIT_INDEX_FILE: this.index,
    })
  }

  /** Rewrites only the files that differ. */
  async checkOut(tree: string) {
    await rm(`${this.index}.lock`, { force: true })
    await mkdir(this.copy.root, { recursive: true })
    await this.git(["read-tree", "--reset", "-u", tree])
  }

  /** Removes all that is not in the tree, ignored or not, but for `kept`. */
  async clean(kept: string[]) {
    await this.git(["clean", "-ffdxq", ...kept.flatMap((path) => ["-e", literalRule(path)])])
  }

  /** For a copy in which a test has left something that git cannot remove. */
  async discard() {
    await Promise.all([removeFolder(this.copy.root), rm(this.index, { force: true })])
  }

  /** Real copies, never links: `.env`, generated code and the like. A path in one leads to the copy. */
  async addIgnored(paths: string[]) {
    const { root, origin } = this.copy
    await mapLimited(paths, async (path) => {
      await mkdir(dirname(join(root, path)), { recursive: true })
      // It may have gone since it was listed, or be a link to a folder.
      await copyFile(join(origin, path), join(root, path)).catch(() => {})
      await repointFile(join(root, path), [{ from: origin, to: root }])
    })
  }

  /**
   * Gives the copy a repository of its own, with no remote, no hook and none of the user's branches. Its HEAD is `base`,
   * uncommitted work included, so `git diff` shows the feature alone and `git checkout .` can drop nothing else.
   */
  async commit(base: string, excluded: string[]) {
    const { root } = this.copy
    const { snapshots } = this.origin.paths
    const dir = join(root, ".git")
    const [{ parent, tags, lent, shallow }, rules] = await Promise.all([
      this.history(),
      textOf(join(snapshots, "info", "exclude")),
      emptyRepository(dir),
    ])
    const files = {
      HEAD: `ref: ${BRANCH}\n`,
      // The store's own settings, under which no byte is converted.
      config: `${await readFile(join(snapshots, "config"), "utf8")}autocrlf = false\n[gc]\nauto = 0\n`,
      "info/attributes": await readFile(join(snapshots, "info", "attributes")),
      "info/exclude": [rules, ...[STATE_FOLDER, ...excluded].map(literalRule), ""].join("\n"),
      "objects/info/alternates": [join(snapshots, "objects"), ...lent, ""].join("\n"),
      "packed-refs": `# pack-refs with: \n${tags}`,
      ...(shallow && { shallow }),
    }
    await Promise.all([
      ...Object.entries(files).map(([name, text]) => writeFile(join(dir, name), text)),
      copyFile(this.index, join(dir, "index")).catch(() => {}),
    ])
    const args = ["commit-tree", base, ...(parent ? ["-p", parent] : []), "-m", "The project as this feature found it"]
    const commit = await gitIn(root, NO_USER_CONFIG)([...AUTHOR, ...args])
    await Promise.all([BRANCH, START].map((ref) => writeFile(join(dir, ref), commit)))
  }

  /** Snapshots have SHA-1 ids, so a repository with longer ones lends nothing. */
  private async history() {
    const { repository } = this
    const refs = await repository?.git(["show-ref", "--head", "--tags"], { okCodes: [0, 1] })
    const [, parent, tags = ""] = /^([0-9a-f]{40}) HEAD\n(.*)$/s.exec(refs?.toString() ?? "") ?? []
    if (!repository || (!parent && refs?.length)) return { parent, tags, lent: [], shallow: "" }
    const { commonDir } = repository
    return { parent, tags, lent: [join(commonDir, "objects")], shallow: await textOf(join(commonDir, "shallow")) }
  }
}

/** The folder of objects stays, since the copy's own snapshots know it by its inode. */
async function emptyRepository(dir: string) {
  if (!(await lstat(dir).catch(() => null))?.isDirectory()) await rm(dir, { force: true })
  const names = await readdir(dir).catch(() => [])
  await Promise.all(names.filter((name) => name !== "objects").map((name) => removeFolder(join(dir, name))))
  await Promise.all(["objects/info", "refs/heads", "info"].map((name) => mkdir(join(dir, name), { recursive: true })))
}
