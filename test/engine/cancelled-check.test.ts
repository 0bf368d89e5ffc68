import assert from "node:assert/strict"
import { startWork } from "../support/engine"

const env = process.env
const CHECK = `if (process.env.HANG) console.log("hanging"), setInterval(() => {}, 1000)
else process.exitCode = Number(require("fs").readFileSync("code.txt", "utf8"))
`

describe("cancelling a check", () => {
  for (const [whose, code, state] of [
    ["an agent's", "0", "verified"],
    ["an agent's", "2", "failed"],
    ["a person's", "0", "verified"],
  ]) {
    it(`leaves ${whose} unchanged files ${state}`, async () => {
      const cancel = new AbortController()
      const work = await startWork(
        { "check.js": CHECK, "code.txt": "1", ".parallax/config.json": { checks: [{ command: "node check.js" }] } },
        { host: { onOutput: (text) => text.includes("hanging") && cancel.abort() } },
      )
      const { project, engine, agent } = work
      if (whose === "an agent's") await agent.shell({ "code.txt": code })
      await agent.endTurn()
      project.write({ "code.txt": code })
      const { id } = await engine.verify({ env })
      assert.equal((await engine.verify({ env: { ...env, HANG: "1" }, signal: cancel.signal })).verdict, "unknown")
      assert.deepEqual([await work.state(), (await work.trace()).receipt.id], [state, id])
    })
  }
})
