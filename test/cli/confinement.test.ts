import assert from "node:assert/strict"
import { adder, FIXED, quickConfig, testOfAdd } from "../support/adder"
import { parallax, parallaxOnTerminal } from "../support/cli"
import { PATHS } from "../support/confinement"
import { startWork } from "../support/engine"
import { requireTool } from "../support/tools"

describe("consent to unconfined runs, on the command line", () => {
  let work, env
  before(async function () {
    if (process.platform !== "linux") this.skip()
    requireTool(this, "script")
    work = await startWork(adder(quickConfig({ strictness: "relaxed" })))
    env = { PATH: PATHS.withoutNamespaces() }
    await work.agent.edit({ "src/add.js": FIXED, "test/more.test.js": testOfAdd() })
  })

  const onTerminal = (command, reply) => parallaxOnTerminal(work.project.root, command, reply, env)

  it("cannot be given by an agent, though it drops its variable and finds a terminal", async () => {
    const allow = (more) => parallax(work.project.root, ["confinement", "allow"], { ...env, ...more })
    assert.match((await allow({ PARALLAX_SESSION_ID: "ses_a" })).stderr, /agent's shell/)
    assert.match((await allow()).stderr, /needs a person at a terminal/)
    await work.agent.call(null, async () => assert.match(await onTerminal("confinement allow", "y"), /Only a person/))
    assert.equal(await work.engine.unconfinedAnswer(), null)
  })

  it("is asked for once, with the risk, and can be changed", async () => {
    assert.match(await onTerminal("verify", "n"), /empty a database[^]*\[y\/N\][^]*Verified/)
    assert.doesNotMatch(await onTerminal("verify", "y"), /\[y\/N\]/)
    assert.equal((await work.trace()).proof, "unproven")

    assert.match(await onTerminal("confinement allow", "y"), /run unconfined, as you allowed/)
    assert.equal((await parallax(work.project.root, ["verify", "--json"], env)).json.proof, "proven")
    const refused = await parallax(work.project.root, ["confinement", "refuse", "--json"], env)
    assert.equal(refused.json.unconfinedAllowed, false)
  })
})
