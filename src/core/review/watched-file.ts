import { readFileSync, statSync } from "node:fs"
import { hasCode } from "../../base/errors"

/** A file's content, or null where there is no file. */
export type Version = { bytes: Buffer; mode: number } | null

export const sameVersion = (a: Version, b: Version) => (a && b ? a.bytes.equals(b.bytes) : a === b)

/** Undefined when the file cannot be read just now. */
export function readVersion(file: string): Version | undefined {
  try {
    const stats = statSync(file)
    return stats.isFile() ? { bytes: readFileSync(file), mode: stats.mode & 0o7777 } : null
  } catch (error) {
    return hasCode(error, "ENOENT", "ENOTDIR") ? null : undefined
  }
}

function stampOf(file: string) {
  try {
    const { ino, size, ctimeMs } = statSync(file)
    return `${ino} ${size} ${ctimeMs}`
  } catch {
    return "none"
  }
}

/** This is how a file looks in the middle of a write, be it the user's or OpenCode's. */
const isBlank = (version: Version) => !version || version.bytes.length === 0

/** A file that an edit will write. Every read is synchronous, since OpenCode writes at the first `await`. */
export class WatchedFile {
  private stamp = ""
  private blankStamp = ""
  /** The last version that is known not to be the edit's own work. */
  latest: Version

  constructor(
    readonly file: string,
    private expected: Version,
  ) {
    this.latest = expected
  }

  get hasChanged() {
    return !sameVersion(this.expected, this.latest)
  }

  /** Cheap enough to repeat often. A blank file is believed only when two polls in a row find it so. */
  poll() {
    const stamp = stampOf(this.file)
    const version = stamp === this.stamp ? undefined : readVersion(this.file)
    if (version === undefined) return
    const isSettled = !isBlank(version) || stamp === this.blankStamp
    this.blankStamp = stamp
    if (!isSettled) return
    this.stamp = stamp
    this.latest = version
  }

  /** For when nothing of the edit can have been written. */
  read() {
    const version = readVersion(this.file)
    if (version !== undefined) this.latest = version
  }

  /** For the moment of approval, when OpenCode 2 may have begun to empty or delete the file. */
  readAheadOfWrite() {
    const version = readVersion(this.file)
    if (version !== undefined && !isBlank(version)) this.latest = version
  }

  /** Takes the present content as the one that the edit was meant for. */
  accept() {
    this.read()
    this.expected = this.latest
  }
}
