// A small project, the people in it, and the model: which of the user's lines must still be had.
import { spawnSync } from "node:child_process"
import { chmodSync, cpSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { devNull } from "node:os"
import { join } from "node:path"
import { Engine } from "../../../src/engine/engine"
import { agentIn } from "../../support/engine"
import { makeProject, tempDir } from "../../support/project"

const committed = (name, top = "top") => [top, ...[1, 2, 3, 4, 5].map((n) => `${name} ${n}`), ""].join("\n")
export const USERS_LINE = /user \d+;/g

let template
/** Two commits on main, and a branch `upstream` that has changed the same files since. */
function makeTemplate() {
  const project = makeProject({
    ".gitignore": ".env\nprivate/\n",
    "a.txt": committed("a"),
    "dir/b.txt": committed("b"),
  })
  project.write({ "a.txt": `${committed("a")}a 6\n`, "c.txt": committed("c") })
  project.commit()
  project.git("switch", "-qc", "upstream")
  project.write({ "a.txt": `${committed("a", "upstream")}a 6\n`, "dir/b.txt": `${committed("b")}upstream\n` })
  project.commit()
  project.git("switch", "-q", "main")
  project.git("gc", "-q")
  project.write({ ".git/hooks": null })
  return project.root
}

export class World {
  /** The user's lines that they have not taken away themselves. */
  wanted = new Set()
  /** Those that a bulk undo may take off the disk, since nobody could know that they are the user's. */
  inDoubt = new Set()
  inTurn = false
  keyWasOpened = false
  uploadsWasRemoved = false
  private written = 0

  static async create() {
    const world = new World()
    await world.start()
    return world
  }

  private async start() {
    this.folder = tempDir()
    const root = join(this.folder, "project")
    cpSync((template ??= makeTemplate()), root, { recursive: true })
    this.project = makeProject({}, { git: false, root })
    const own = () => this.line("user")
    this.project.write({
      "a.txt": this.project.read("a.txt").replace("a 3\n", `a 3\n${own()}`),
      "notes.txt": own() + own(),
      ".env": own() + own(),
      "private/plan.txt": own(),
      key: own(),
    })
    chmodSync(this.project.path("key"), 0o600)
    mkdirSync(this.project.path("uploads"))
    linkSync(this.project.path("notes.txt"), join(this.folder, "other name"))
    this.wanted = this.linesOnDisk()
    await this.restart()
    await this.engine.begin()
  }

  /** Nothing in memory outlives a kill. */
  async restart() {
    this.engine = await Engine.open(this.project.root, { home: join(this.folder, "home") })
    this.agent = agentIn(this.project, this.engine.agents)
  }

  line(writer) {
    return `${writer} ${++this.written};\n`
  }

  /** Every file but git's and Parallax's, with its text. */
  files() {
    const files = new Map()
    const walk = (folder) => {
      for (const entry of readdirSync(this.project.path(folder), { withFileTypes: true })) {
        const path = folder + entry.name
        if (entry.isFile()) files.set(path, readFileSync(this.project.path(path), "utf8"))
        else if (![".git", ".parallax"].includes(path)) walk(`${path}/`)
      }
    }
    walk("")
    return files
  }

  linesOnDisk() {
    return new Set(
      [...this.files()].flatMap(([path, text]) => (path.endsWith(".tmp") ? [] : (text.match(USERS_LINE) ?? []))),
    )
  }

  /** A git command may fail, as people's do. */
  git(command) {
    const args = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...command.split(" ")]
    spawnSync("git", args, { cwd: this.project.root, env: { ...process.env, GIT_CONFIG_GLOBAL: devNull } })
  }

  gitState() {
    const read = (name) => {
      try {
        return readFileSync(this.project.path(`.git/${name}`), "latin1")
      } catch {
        return null
      }
    }
    return ["index", "HEAD", "packed-refs", "refs/heads/main", "refs/stash", "logs/HEAD"].map(read)
  }

  remove() {
    rmSync(this.folder, { recursive: true, force: true })
  }
}
