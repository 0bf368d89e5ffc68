import { execFileSync } from "node:child_process"
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs"
import { devNull, tmpdir } from "node:os"
import { dirname, join } from "node:path"

const folders = []
process.once("exit", () => folders.forEach((dir) => rmSync(dir, { recursive: true, force: true, maxRetries: 3 })))

/** An empty folder that is removed when the tests end. */
export function tempDir(prefix = "parallax-test-") {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), prefix)))
  folders.push(dir)
  return dir
}

/** A throw-away project. `files` maps paths to text, bytes, an object (written as JSON) or null (deleted). */
export function makeProject(files = {}, { git: withGit = true, root = tempDir() } = {}) {
  const path = (file) => join(root, file)
  const read = (file) => readFileSync(path(file), "utf8")

  function write(changes) {
    for (const [file, content] of Object.entries(changes)) {
      if (content === null) {
        rmSync(path(file), { recursive: true, force: true })
        continue
      }
      const isRaw = typeof content === "string" || content instanceof Uint8Array
      mkdirSync(dirname(path(file)), { recursive: true })
      writeFileSync(path(file), isRaw ? content : `${JSON.stringify(content, null, 2)}\n`)
    }
  }

  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...args], {
      cwd: root,
      encoding: "utf8",
      stdio: "pipe",
      env: { ...process.env, GIT_CONFIG_GLOBAL: devNull },
    }).trim()

  function commit(message = "Work") {
    git("add", "-A")
    git("commit", "-q", "--allow-empty", "-m", message)
  }

  write(files)
  if (withGit) {
    git("init", "-q", "-b", "main")
    commit("Start")
  }
  return { root, path, read, write, git, commit }
}

/** Every path below a folder, with each file's bytes. */
export const contentOf = (folder) =>
  new Map(
    readdirSync(folder, { recursive: true }).map((name) => {
      const path = join(folder, name)
      return [path, lstatSync(path).isFile() && readFileSync(path, "latin1")]
    }),
  )
