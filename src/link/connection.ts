import type { Socket } from "node:net"
import { createMessageConnection, SocketMessageReader, SocketMessageWriter } from "vscode-jsonrpc/node"
import { LIMITS } from "../base/limits"
import { frameChecker } from "./frames"

/** Grows when a request changes its meaning, since two builds may have one version. */
export const REVISION = 5

export const HELLO = "hello"
export const PING = "ping"
export const EDITOR_REQUEST = "editor"
export const UNSAVED = "unsaved"

/** The JSON-RPC error codes of a ParallaxError, and of any other fault in the engine. */
export const REFUSED = 1
export const FAULT = 2

interface Guard {
  /** The size of the largest message to take now. */
  limit(): number
  onRefusal(why: string): void
}

/** Call `listen` on the result before the next await, or the first bytes are lost. */
export function connectionOver(socket: Socket, guard: Guard = { limit: () => LIMITS.linkMessage, onRefusal() {} }) {
  const reader = new SocketMessageReader(socket)
  // The timer for half a message would go on for ever after the socket has closed.
  reader.partialMessageTimeout = 0
  const connection = createMessageConnection(reader, new SocketMessageWriter(socket))
  const faultIn = frameChecker(() => guard.limit())
  socket.on("data", (chunk) => {
    const why = faultIn(chunk)
    if (!why) return
    socket.destroy()
    guard.onRefusal(why)
  })
  // Either end may die at any moment. `close` follows, and that is where each side tidies up.
  socket.on("error", () => {})
  connection.onError(() => socket.destroy())
  socket.once("close", () => connection.dispose())
  return connection
}
