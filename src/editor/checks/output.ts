import { stripVTControlCharacters } from "node:util"
import * as vscode from "vscode"

const FLUSH_MS = 100
const MAX_PER_FLUSH = 32_000

/** A running check's output. A check may print faster than a window can draw; the full log is on disk. */
export class CheckOutput {
  private readonly channel = vscode.window.createOutputChannel("Parallax Checks")
  private pending = ""
  private dropped = false
  private timer: NodeJS.Timeout | undefined

  append(text: string): void {
    this.pending += text
    if (this.pending.length > MAX_PER_FLUSH) {
      this.pending = this.pending.slice(-MAX_PER_FLUSH)
      this.dropped = true
    }
    this.timer ??= setTimeout(() => this.flush(), FLUSH_MS)
  }

  clear(): void {
    this.flush()
    this.channel.clear()
  }

  show(): void {
    this.channel.show(true)
  }

  dispose(): void {
    clearTimeout(this.timer)
    this.channel.dispose()
  }

  private flush(): void {
    clearTimeout(this.timer)
    const gap = this.dropped ? "\n[Some output is left out here. The receipt's log has it.]\n" : ""
    this.channel.append(gap + stripVTControlCharacters(this.pending))
    this.pending = ""
    this.dropped = false
    this.timer = undefined
  }
}
