import { type FSWatcher, mkdirSync, watch } from "node:fs"
import { basename, dirname } from "node:path"

/** Calls `listener` when any process writes or replaces `file`, whose folder it creates. */
export function watchFile(file: string, listener: () => void): { dispose(): void } {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  const watcher: FSWatcher = watch(dirname(file), { persistent: false }, (_event, name) => {
    if (name === null || name === basename(file)) listener()
  })
  watcher.on("error", listener)
  return { dispose: () => watcher.close() }
}
