// Reads a clone's history, and moves a scratch copy of it along that history.
import { devNull } from "node:os"
import { execa } from "execa"
import { ParallaxError } from "../../src/base/errors"

// An inherited GIT_DIR would aim these commands at another repository, and a global hook or filter would run.
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"))),
  GIT_CONFIG_GLOBAL: devNull,
}

const git = async (dir, ...args) => (await execa("git", ["-C", dir, ...args], { env, extendEnv: false })).stdout

const orRefuse = (work, advice) =>
  work.catch((error) => {
    throw new ParallaxError(`${advice}\n${error.stderr || error.message}`)
  })

/** Oldest first. A root commit has nothing to be a change of, so it is never among them. */
export async function chooseCommits(clone, { commits, from }) {
  const log = git(clone, "log", "--first-parent", "--min-parents=1", "--reverse", "--format=%H %s", "HEAD", "--")
  const lines = (await orRefuse(log, `Cannot read the history of ${clone}. Name a git clone.`)).split("\n")
  const all = lines.filter(Boolean).map((line) => ({ id: line.split(" ")[0], subject: line.replace(/^\S+ /, "") }))
  if (all.length === 0) throw new ParallaxError(`${clone} has only one commit. If it is shallow, fetch more history.`)
  if (from === undefined) return all.slice(-commits)

  const lookup = git(clone, "rev-parse", "--verify", "--end-of-options", `${from}^{commit}`)
  const first = await orRefuse(lookup, `--from ${from} is no commit of ${clone}.`)
  const start = all.findIndex(({ id }) => id === first)
  if (start < 0) throw new ParallaxError(`--from ${from} must have a parent, and lie on HEAD's first-parent line.`)
  return all.slice(start, start + commits)
}

export async function copyAt(clone, copy, revision) {
  await git(clone, "clone", "--quiet", "--shared", "--no-checkout", ".", copy)
  await git(copy, "checkout", "--quiet", "--detach", revision)
}

export async function pathsOfCommit(copy, id) {
  return (await git(copy, "diff", "--name-only", "--no-renames", "-z", `${id}^`, id)).split("\0").filter(Boolean)
}

/** HEAD stays behind, so the files look edited and not checked out. */
export const writeFilesOf = (copy, id) => git(copy, "read-tree", "--reset", "-u", id)

export const moveHeadTo = (copy, id) => git(copy, "update-ref", "--no-deref", "HEAD", id)
