import type { Socket } from "node:net"
import { createMessageConnection, SocketMessageReader, SocketMessageWriter } from "vscode-jsonrpc/node"

export const HELLO = "hello"
export const PING = "ping"
export const EDITOR_REQUEST = "editor"

/** The JSON-RPC error codes of a ParallaxError, and of any other fault in the engine. */
export const REFUSED = 1
export const FAULT = 2

export function connectionOver(socket: Socket) {
  const connection = createMessageConnection(new SocketMessageReader(socket), new SocketMessageWriter(socket))
  // Either end may die at any moment. `close` follows, and that is where each side tidies up.
  socket.on("error", () => {})
  connection.onError(() => socket.destroy())
  socket.once("close", () => connection.dispose())
  return connection
}
