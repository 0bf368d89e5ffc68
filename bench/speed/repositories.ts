import { setTimeout as sleep } from "node:timers/promises"
import { execa } from "execa"
import { adder, FIXED } from "../../test/support/adder"
import { makeProject } from "../../test/support/project"
import { timed } from "../timing"

const FILES_PER_FOLDER = 50
/** Files that were written in the last seconds are looked at twice, by git and by snapshots. */
export const SETTLE_MS = 2500

export const SIZES = [1000, 10_000, 100_000]
export const inWords = (files) => `${files.toLocaleString("en")} files`

const made = new Map()

/** A committed project whose check passes, with this many more source files. One of each size serves every benchmark. */
export async function repositoryOf(files) {
  if (made.has(files)) return made.get(files)
  const bulk = Array.from({ length: files }, (_, n) => {
    const folder = Math.floor(n / FILES_PER_FOLDER)
    return [`lib/${folder % 40}/${folder}/module${n}.js`, `exports.value = ${n}\n`]
  })
  // The runner is told where the tests are, so that its own time does not grow with the repository.
  const manifest = { "package.json": { name: "adder", scripts: { test: "node --test test/add.test.js" } } }
  const project = makeProject(adder({ ...manifest, "src/add.js": FIXED, ...Object.fromEntries(bulk) }), { git: false })
  project.git("init", "-q", "-b", "main")
  project.git("config", "gc.auto", "0")
  project.git("-c", "core.bigFileThreshold=0", "add", "-A")
  project.commit()
  await sleep(SETTLE_MS)
  project.git("status")
  made.set(files, project)
  return project
}

export const timeGitStatus = ({ root }) => timed(() => execa("git", ["status", "--porcelain"], { cwd: root }))
