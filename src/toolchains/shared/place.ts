import { existsSync, realpathSync } from "node:fs"
import { posix } from "node:path"
import { upFrom } from "./packages"

/** `root` is absolute; `dir` is the check's folder, relative to it. */
export interface Where {
  root: string
  dir: string
}

export interface Location {
  file?: string
  line?: number
}

const MAX_LOOKUPS = 2000
const TEST_FILE = /(?:^|[/_.-])(?:tests?|specs?)[/_.-]/i

const slashed = (path: string) => path.replaceAll("\\", "/").replace(/^[a-z]:/, (drive) => drive.toUpperCase())
export const isAbsolute = (path: string) => /^(?:[A-Za-z]:)?[\\/]/.test(path)
export const looksLikeTestFile = (path: string) => TEST_FILE.test(path)

function fromUrl(url: string) {
  const path = url.slice("file://".length).replace(/^\/(?=[A-Za-z]:)/, "")
  try {
    return decodeURIComponent(path.split("?")[0] ?? path)
  } catch {
    return path
  }
}

function resolved(root: string) {
  try {
    return realpathSync(root)
  } catch {
    return root
  }
}

/** Turns the paths that a runner prints into paths relative to the root. */
export class Place {
  readonly root: string
  /** Runners print a linked root, such as macOS's temporary folder, by either name. The longer comes first. */
  private readonly aliases: string[]
  private dir: string

  constructor(
    where: Where,
    /** Matches the paths of dependencies and of a runtime's own code. */
    private readonly foreign: RegExp,
    private readonly lookups = new Map<string, boolean>(),
  ) {
    const asFolder = (path: string) => slashed(path).replace(/\/?$/, "/")
    this.root = asFolder(where.root)
    this.aliases = [...new Set([this.root, asFolder(resolved(where.root))])].sort((a, b) => b.length - a.length)
    this.dir = slashed(where.dir)
  }

  /** The same root, as seen by a script that runs in `dir`. */
  within(dir: string) {
    const place = new Place({ root: this.root, dir: this.dir }, this.foreign, this.lookups)
    place.enter(dir)
    return place
  }

  enter(dir: string) {
    this.dir = this.file(`${dir}/.`) ?? this.dir
  }

  /** Undefined for what is not the user's: dependencies, the runtime, anything outside the root. */
  file(printed: string): string | undefined {
    const path = slashed(printed.startsWith("file://") ? fromUrl(printed) : printed)
    const root = this.aliases.find((alias) => path.startsWith(alias))
    const relative = path.slice(root?.length)
    if (this.foreign.test(relative) || (!root && isAbsolute(path))) return undefined
    const file = posix.join(root ? "." : this.dir, relative)
    return file === ".." || file.startsWith("../") ? undefined : file
  }

  /** The first candidate that exists, for runners that print only part of a path. */
  find(...candidates: string[]) {
    return candidates.map((path) => this.file(path)).find((file) => file !== undefined && this.exists(file))
  }

  /** For tools that print paths from the top of a workspace, which may be above the check's folder. */
  findInWorkspace(printed: string) {
    const above = isAbsolute(printed) ? [] : upFrom(this.dir).map((dir) => this.root + posix.join(dir, printed))
    return this.find(printed, ...above) ?? this.file(printed)
  }

  /** Where a failure belongs, given its frames from the innermost outwards: in the test if possible. */
  blame(frames: Location[], testFile?: string): Location {
    const own = frames.flatMap(({ file: printed, line }) => {
      const file = printed && this.file(printed)
      return file ? [{ file, line }] : []
    })
    const inTest = own.find(({ file }) => file === testFile) ?? own.find(({ file }) => looksLikeTestFile(file))
    return inTest ?? own[0] ?? { file: testFile }
  }

  /** Takes the root out of a name or message, so that it reads the same in a scratch copy. */
  neutral(text: string) {
    let plain = text
    for (const alias of this.aliases) {
      const root = alias.slice(0, -1)
      if (root) plain = plain.replaceAll(alias, "").replaceAll(root, ".").replaceAll(root.replaceAll("/", "\\"), ".")
    }
    return plain
  }

  private exists(file: string) {
    if (!this.lookups.has(file) && this.lookups.size < MAX_LOOKUPS) this.lookups.set(file, existsSync(this.root + file))
    return this.lookups.get(file) ?? false
  }
}
