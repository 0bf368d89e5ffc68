// Reads a clone, and makes trees and checkouts that borrow its objects. Nothing here writes to the clone.
import { mkdir, writeFile } from "node:fs/promises"
import { devNull } from "node:os"
import { basename, join } from "node:path"
import { range } from "es-toolkit"
import { execa } from "execa"
import { ParallaxError } from "../../src/base/errors"
import { tempDir } from "../../test/support/project"

// An inherited GIT_DIR would aim these commands at another repository, and a global hook or filter would run.
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"))),
  GIT_CONFIG_GLOBAL: devNull,
}

const gitIn = (dir, { args, ...options }) => execa("git", ["-C", dir, ...args], { env, extendEnv: false, ...options })
const git = async (dir, ...args) => (await gitIn(dir, { args })).stdout
const entriesOf = (output) => output.split("\0").filter(Boolean)

const orRefuse = (work, advice) =>
  work.catch((error) => {
    throw new ParallaxError(`${advice}\n${error.stderr || error.message}`)
  })

async function borrowObjects(objects, root) {
  await mkdir(root, { recursive: true })
  await git(root, "init", "--quiet", "--initial-branch=main")
  await writeFile(join(root, ".git/objects/info/alternates"), `${objects}\n`)
}

/** `way` is what the clone's git config says under `oracle`. `store` holds the spoilt trees. */
export async function openClone(path) {
  const lookup = git(path, "rev-parse", "--path-format=absolute", "--git-path", "objects")
  const objects = await orRefuse(lookup, `Cannot read the history of ${path}. Name a git clone.`)
  const store = tempDir("parallax-oracle-store-")
  await borrowObjects(objects, store)

  const way = {}
  for (const key of ["setup", "build", "test", "sources", "tests", "commits", "coverage", "stryker"]) {
    const { stdout } = await gitIn(path, { args: ["config", "-z", "--get-all", `oracle.${key}`], reject: false })
    way[key] = key === "sources" || key === "tests" ? entriesOf(stdout) : entriesOf(stdout).at(-1)
  }
  return { path, name: basename(path), store, way }
}

export const resolveCommit = ({ path }, revision) =>
  orRefuse(
    git(path, "rev-parse", "--verify", "--end-of-options", `${revision}^{commit}`),
    `${revision} is no commit of ${path}.`,
  )

/** HEAD's first-parent line: from HEAD back, or from `from` onward. A root commit is a change of nothing, so it is left off. */
export async function commitsOf(clone, from = undefined) {
  const log = git(clone.path, "log", "--first-parent", "--min-parents=1", "--format=%H %s", "HEAD", "--")
  const lines = (await orRefuse(log, `Cannot read the history of ${clone.path}.`)).split("\n").filter(Boolean)
  const all = lines.map((line) => ({ id: line.split(" ")[0], subject: line.replace(/^\S+ /, "") }))
  if (all.length === 0) throw new ParallaxError(`${clone.path} has only one commit. If it is shallow, fetch more.`)
  if (from === undefined) return all

  const first = await resolveCommit(clone, from)
  const start = all.findIndex(({ id }) => id === first)
  if (start < 0) throw new ParallaxError(`${from} must have a parent, and lie on HEAD's first-parent line.`)
  return all.slice(0, start + 1).reverse()
}

export const treeOf = ({ store }, revision) => git(store, "rev-parse", `${revision}^{tree}`)

/** Bytes are kept as Latin-1, so that a file in any encoding is written back whole. */
export const textAt = async ({ store }, tree, path) =>
  (await gitIn(store, { args: ["show", `${tree}:${path}`], encoding: "latin1", stripFinalNewline: false })).stdout

export const changedPaths = async ({ store }, before, after, pathspecs = [], filter = "AMDT") =>
  entriesOf(
    await git(
      store,
      "diff-tree",
      "-r",
      "-z",
      "--name-only",
      `--diff-filter=${filter}`,
      before,
      after,
      "--",
      ...pathspecs,
    ),
  )

/** The numbers of the lines that `after` adds to a file, or alters in it. */
export async function addedLines({ store }, before, after, path) {
  const patch = await git(store, "diff-tree", "-p", "--unified=0", before, after, "--", `:(literal)${path}`)
  const hunks = [...patch.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)]
  return hunks.flatMap(([, first, count = 1]) => range(Number(first), Number(first) + Number(count)))
}

export async function pathsIn({ store }, tree, pathspecs) {
  await git(store, "read-tree", tree)
  return entriesOf(await git(store, "ls-files", "-z", "--", ...pathspecs))
}

/** `edits` maps files of the tree to their new text. */
export async function treeWith({ store }, tree, edits) {
  await git(store, "read-tree", tree)
  for (const [path, text] of Object.entries(edits)) {
    const [mode] = (await git(store, "ls-files", "--stage", "--", `:(literal)${path}`)).split(" ")
    const blob = await gitIn(store, { args: ["hash-object", "-w", "--stdin"], input: Buffer.from(text, "latin1") })
    await git(store, "update-index", "--cacheinfo", mode, blob.stdout, path)
  }
  return git(store, "write-tree")
}

/** The tree with the tests as `base` has them: changed and removed ones return, and added ones go. */
export async function treeWithTestsOf({ store, way }, tree, base) {
  await git(store, "read-tree", tree)
  await git(store, "reset", "--quiet", "--no-refresh", base, "--", ...way.tests)
  return git(store, "write-tree")
}

/** It has no ref to a later commit, as a working folder would have none. */
export async function checkOut({ store }, root, commit) {
  await borrowObjects(join(store, ".git/objects"), root)
  await git(root, "reset", "--quiet", "--hard", commit)
}

/** HEAD stays behind, so the files look edited and not checked out. */
export const writeTree = (root, tree) => git(root, "read-tree", "--reset", "-u", tree)

export const removeUntracked = (root) => git(root, "clean", "--quiet", "-fd", "--exclude=.parallax")

export const ignoredFiles = async (root) =>
  entriesOf(await git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard"))
