// The server shares a process with the editor. An error that escaped it would fail these tests as uncaught.
import assert from "node:assert/strict"
import fc from "fast-check"
import { frameChecker } from "../../src/link/frames"
import { REQUESTS } from "../../src/protocol/requests"
import { frame, request, serveRaw } from "../support/raw-link"
import { until } from "../support/wait"
import { TIMEOUT_MS, times } from "./length"
import { fuzz, mutatedText, reshape, reshaping } from "./mutations"

const MESSAGES = [
  request("hello", { token: "guess", version: "1", pid: 1, env: { A: "b" } }),
  request("brief", { session: "ses_a" }),
  request("trace", { session: "ses_a", args: { format: "json" } }),
  request("ping", {}),
  { jsonrpc: "2.0", id: 1, result: null },
  { jsonrpc: "2.0", id: null, error: { code: 1, message: "a" } },
  { jsonrpc: "2.0", method: "$/cancelRequest", params: { id: 1 } },
  { jsonrpc: "2.0", method: "$/progress", params: { token: 1, value: 1 } },
  { jsonrpc: "2.0", method: "$/setTrace", params: { value: "verbose" } },
]
const BODIES = MESSAGES.map((message) => JSON.stringify(message))

const INPUTS = {
  "bad framing": mutatedText(BODIES.map(frame)),
  "odd lengths": fc
    .constantFrom("-1", "-22", "0", "1e9", "0x10", "NaN", "", "9".repeat(15), "9".repeat(400))
    .map((length) => ({ length, make: () => `Content-Length: ${length}\r\n\r\n${BODIES[1]}` })),
  "bad JSON": mutatedText(BODIES).map((body) => ({ ...body, make: () => frame(body.make()) })),
  "wrong shapes": fc
    .tuple(fc.constantFrom(...MESSAGES), fc.array(reshaping, { minLength: 1, maxLength: 2 }))
    .map(([message, changes]) => JSON.stringify(changes.reduce(reshape, [message])[0] ?? null))
    .map((body) => ({ body, make: () => frame(body) })),
}

describe("fuzzing the link", function () {
  this.timeout(TIMEOUT_MS)
  let served
  before(async () => (served = await serveRaw()))
  after(() => served.server.dispose())

  for (const withToken of [false, true]) {
    for (const [name, input] of Object.entries(INPUTS)) {
      it(`serves on after ${name} ${withToken ? "after" : "before"} the token`, async () => {
        await fuzz(times(40, 1000), input, async ({ make }) => {
          const { socket, closed, ask, heard } = await served.open({ withToken })
          socket.write(make())
          // A message that is cut short leaves the server waiting for the rest, so this side ends too.
          void ask("ping")
          setImmediate(() => socket.end())
          await closed
          if (!withToken) assert.doesNotMatch(heard(), /"result"/)
        })
        const { socket, ask } = await served.open({ withToken: true })
        assert.equal(await ask("ping"), true)
        socket.destroy()
        await until(() => served.server.peers().length === 0)
      })
    }
  }

  it("answers every request that has no parameters, or the wrong ones, with an error", async () => {
    for (const params of [null, [], { session: 1, id: 1, run: 1 }]) {
      const { socket, ask, heard } = await served.open({ withToken: true })
      const methods = [...Object.keys(REQUESTS), "__proto__"]
      for (const method of methods) assert.equal(await ask(method, params), true)
      assert.equal(heard().split('"error":').length - 1, methods.length)
      socket.destroy()
    }
    assert.equal(await served.engine.isUsed(), false)
  })

  it("takes sound messages however they are cut into chunks", () => {
    const stream = Buffer.from([...BODIES, '"é"'].map(frame).join(""))
    return fuzz(times(100, 3000), fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 }), async (sizes) => {
      const faultIn = frameChecker(() => 1024)
      for (let at = 0, n = 0; at < stream.length; n++)
        assert.equal(faultIn(stream.subarray(at, (at += sizes[n % sizes.length]))), undefined)
      assert.match(faultIn(Buffer.from("Content-Length: 1025\r\n\r\n")), /larger than 1 KB/)
    })
  })
})
