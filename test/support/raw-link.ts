// An engine's server of the test's own, and clients that send it whatever bytes they like.
import { connect } from "node:net"
import { Engine } from "../../src/engine/engine"
import { findEndpoints } from "../../src/link/endpoints"
import { serveEngine } from "../../src/link/server"
import { makeProject, tempDir } from "./project"

export const frame = (body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`
export const request = (method, params, id = 1) => ({ jsonrpc: "2.0", id, method, params })

export async function serveRaw() {
  const engine = await Engine.open(makeProject({}, { git: false }).root, { home: tempDir() })
  const logged = []
  const server = await serveEngine(engine, { name: "raw", onPeersChanged() {}, log: (line) => logged.push(line) })
  const [{ address, token }] = await findEndpoints(engine.paths.editors, "raw")

  async function open({ withToken }) {
    const socket = connect(address)
      .on("error", () => {})
      .setMaxListeners(0)
    const closed = new Promise((resolve) => socket.once("close", resolve))
    let heard = ""
    socket.on("data", (chunk) => (heard += chunk))
    /** True once the request is answered, and false if the server hangs up instead. */
    function ask(method, params = {}) {
      socket.write(frame(JSON.stringify(request(method, params, `ask-${method}`))))
      return new Promise((resolve) => {
        socket.on("data", () => heard.includes(`"id":"ask-${method}"`) && resolve(true))
        void closed.then(() => resolve(false))
      })
    }
    if (withToken) await ask("hello", { token, version: "other", pid: 1, env: {} })
    return { socket, closed, ask, heard: () => heard }
  }
  return { engine, server, logged, open }
}
