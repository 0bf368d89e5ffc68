import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { delimiter, join } from "node:path"
import which from "which"
import { tempDir } from "./project"
import { requireTool } from "./tools"

export function requireBubblewrap(context) {
  if (process.platform !== "linux") context.skip()
  requireTool(context, "bwrap")
}

function pathWithBwrap(script) {
  const folder = tempDir()
  writeFileSync(join(folder, "bwrap"), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  return `${folder}${delimiter}${process.env.PATH}`
}

/** A PATH for each kind of machine. */
export const PATHS = {
  withOverlays: () => process.env.PATH,
  /** As with bubblewrap before 0.11. */
  withoutOverlays: () =>
    pathWithBwrap(`case "$*" in *--overlay-src*) exit 1;; esac\nexec '${which.sync("bwrap")}' "$@"`),
  withoutNamespaces: () => pathWithBwrap(`echo "bwrap: No permissions to create new namespace" >&2; exit 1`),
  /** It runs the program, and confines nothing. */
  withSham: () => pathWithBwrap(`while [ "$1" != -- ]; do shift; done; shift; exec "$@"`),
}

/** A service that counts its callers, on a socket at `path` or else on a port of the loopback. */
export async function startService(path = undefined) {
  const service = { calls: 0, port: 0, close: () => void server.close() }
  const server = createServer((socket) => {
    service.calls++
    socket.on("error", () => {}).end("ok")
  })
  await once(path ? server.listen(path) : server.listen(0, "127.0.0.1"), "listening")
  server.unref()
  service.port = server.address().port
  return service
}
