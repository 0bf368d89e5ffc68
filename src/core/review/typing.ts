import { realPathOf } from "../../base/files/paths"

export interface TypingWaits {
  /** For an editor that has gone to come back. */
  returnMs: number
  /** For an editor that is back to restore its unsaved files, which it may do after it has loaded extensions. */
  restoreMs: number
}

const WAITS: TypingWaits = { returnMs: 120_000, restoreMs: 10_000 }

/** The files with unsaved typing, as OpenCode's process knows them. A window that reloads keeps its typing. */
export class Typing {
  private shown: string[] = []
  private remembered: string[] = []
  /** When an editor last came or went. */
  private since = 0
  hasEditor = false

  constructor(private readonly waits = WAITS) {}

  /** Absolute paths. */
  get files() {
    return [...this.shown, ...this.unconfirmed]
  }

  /** Those that were unsaved when an editor went, and that none has shown since. */
  get unconfirmed() {
    const { returnMs, restoreMs } = this.waits
    return performance.now() - this.since < (this.hasEditor ? restoreMs : returnMs) ? this.remembered : []
  }

  editorShows(files: string[]) {
    this.remembered = this.unconfirmed.filter((file) => !files.includes(file))
    if (!this.hasEditor) this.since = performance.now()
    this.shown = files
    this.hasEditor = true
  }

  editorWent() {
    if (!this.hasEditor) return
    this.remembered = this.files
    this.since = performance.now()
    this.shown = []
    this.hasEditor = false
  }
}

/** Those of `files` that are among `unsaved`, by whatever name. */
export async function typedIn(files: string[], unsaved: string[]) {
  if (unsaved.length === 0) return []
  const realPaths = (paths: string[]) => Promise.all(paths.map((path) => realPathOf(path).catch(() => path)))
  const [real, typed] = await Promise.all([realPaths(files), realPaths(unsaved)])
  return files.filter((_, at) => typed.includes(real[at] ?? ""))
}
