import * as vscode from "vscode"
import type { Watching, Written } from "../../protocol/review"

const SHOWN_AFTER_MS = 500

/** Runs a write. One that takes a while shows how far it is, and can be stopped between two files. */
export async function watched(title: string, write: (watching: Watching) => Promise<Written>): Promise<Written> {
  const stop = new AbortController()
  let show: Watching["onProgress"]
  const writing = write({ signal: stop.signal, onProgress: (done, total) => show?.(done, total) })
  const timer = setTimeout(() => {
    const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true }
    void vscode.window.withProgress(options, (progress, token) => {
      token.onCancellationRequested(() => stop.abort())
      let shown = 0
      show = (done, total) => {
        const percent = Math.floor((100 * done) / total)
        if (percent > shown) progress.report({ message: `${done} of ${total} files`, increment: percent - shown })
        shown = percent
      }
      return Promise.allSettled([writing])
    })
  }, SHOWN_AFTER_MS)
  return writing.finally(() => clearTimeout(timer))
}
