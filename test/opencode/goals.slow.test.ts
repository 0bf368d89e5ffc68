import assert from "node:assert/strict"
import { once } from "node:events"
import { adder, FIXED, quickConfig } from "../support/adder"
import { parallax } from "../support/cli"
import { PROVIDERS } from "../support/debate"
import { preflight, tool, useOpencode, verify, write } from "../support/sessions"
import { until } from "../support/wait"

const goal = (action, args = {}) => tool("parallax_goal", { action, ...args })
const isContinuation = ({ prompt }) => prompt.startsWith("Go on with the goal")

describe("the goals pack in OpenCode", function () {
  this.timeout(240_000)
  const opencode = useOpencode({ config: { ...PROVIDERS, snapshot: false } })

  async function open(settings = {}) {
    const session = await opencode.open(adder(quickConfig({ packs: ["goals"], ...settings })))
    const get = async () => (await session.cli("goal", "--json")).json
    return {
      ...session,
      get,
      pause: () => until(async () => (await get()).continuation?.pause, "a pause", 180_000),
      /** Types the command, and gives the agent this reply in each continuation. */
      pursue(args, reply) {
        opencode.play(async (request) => (isContinuation(request) && (await reply(request))) || { text: "Later." })
        return session.api("POST", `/session/${session.id}/command`, { command: "goal", arguments: args })
      },
    }
  }

  it("keeps one goal, which is done only when verified, and does not continue unasked", async () => {
    const session = await open()
    const done = goal("update", { status: "done" })
    const create = goal("create", { objective: "add adds", continue: true })
    const first = await session.turn([[goal("get"), create, create, done]])
    assert.deepEqual(
      first.map((result) => /^\[(\w+)]/.exec(result)[1]),
      ["INVALID_STATE", "OK", "CONFLICT", "INVALID_STATE"],
    )
    const second = await session.turn([[preflight(), write("src/add.js", FIXED), done, verify, done]])
    assert.match(second[2], /done needs the state verified, and it is unverified/)
    assert.match(second[4], /^\[OK] Goal, done: add adds\nVerified by receipt/)
    assert.equal(session.requests().length, 4)
  })

  it("stops at a cancel across a restart, and at the budget", async () => {
    const session = await open({ horizon: { planBudget: { cost: 0.004 } } })
    await session.pursue("--continue add adds", ({ signal }) => once(signal, "abort"))
    await until(() => session.requests().some(isContinuation))
    await session.api("POST", `/session/${session.id}/abort`)
    assert.equal((await session.pause()).kind, "cancelled")
    await session.restart()
    assert.match((await session.turn([[goal("get")]]))[0], /paused\. The user cancelled/)
    assert.equal((await session.get()).continuation.sent, 1)

    await session.pursue("--continue", () => ({ toolCalls: [tool("read", { filePath: "src/add.js" })] }))
    assert.match((await session.pause()).reason, /budget of \$0\.0040/)
    await until(async () => !(await session.api("GET", "/session/status"))[session.id])
  })

  it("costs nothing when off, while the CLI still works", async () => {
    const session = await open({ packs: [] })
    await session.cli("goal", "create", "add adds", "--session", session.id, "--continue")
    await session.turn([])
    assert.ok(!JSON.stringify(session.requests().map(({ body }) => body)).includes("parallax_goal"))
    const refused = await session.cli("goal", "update", "--status", "done", "--json")
    assert.deepEqual([refused.code, refused.json.status], [2, "INVALID_STATE"])
    const env = { PARALLAX_HOME: opencode.server.env.PARALLAX_HOME, PARALLAX_SESSION_ID: session.id }
    assert.match((await parallax(session.project.root, ["goal", "continue"], env)).stderr, /Only a person/)
    session.project.write({ "src/add.js": FIXED })
    await session.cli("verify")
    assert.equal((await session.cli("goal", "update", "--status", "done", "--json")).json.status, "done")
  })
})
