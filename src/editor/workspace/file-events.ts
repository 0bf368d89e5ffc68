/** `records` are the engine's own files, `history` is a commit or checkout, and `noise` is the rest of git's. */
export function kindOfFile(path: string): "config" | "ledger" | "records" | "history" | "noise" | "content" {
  if (path === ".parallax/config.json") return "config"
  if (path === ".parallax/receipts.jsonl") return "ledger"
  if (/^\.parallax(\/|$)/.test(path)) return "records"
  const inGit = /(?:^|\/)\.git(?:\/(.*))?$/.exec(path)
  if (!inGit) return "content"
  return /^(HEAD|logs\/HEAD|info\/exclude)$/.test(inGit[1] ?? "") ? "history" : "noise"
}

const QUIET_AFTER = 3
const MAX_REMEMBERED = 2000

/**
 * Learns which files keep changing with no effect on the content, such as a dev server's git-ignored log.
 * Their events still lead to a refresh, but an unhurried one.
 */
export class QuietFiles {
  private harmless = new Map<string, number>()
  private pending = new Set<string>()
  private content = ""

  /** Notes an event, and says whether this file's have come to nothing lately. */
  saw(path: string): boolean {
    if (this.pending.size < MAX_REMEMBERED) this.pending.add(path)
    return (this.harmless.get(path) ?? 0) >= QUIET_AFTER
  }

  /** Call it before looking at the disk, and call its result with what was there. */
  look(): (content: string) => void {
    const paths = this.pending
    this.pending = new Set()
    return (content) => {
      if (this.harmless.size > MAX_REMEMBERED) this.harmless.clear()
      for (const path of paths)
        if (content === this.content) this.harmless.set(path, (this.harmless.get(path) ?? 0) + 1)
        else this.harmless.delete(path)
      this.content = content
    }
  }
}
