import assert from "node:assert/strict"
import { adder, FIXED, quickConfig } from "../support/adder"
import { parallax } from "../support/cli"
import { opencodeBinary } from "../support/opencode"
import { makeProject } from "../support/project"
import { preflight, receipt, tool, useOpencode, verify, write } from "../support/sessions"

const MODELS = {
  m: { cost: { input: 1000, output: 2000, cache_read: 100 } },
  unpriced: { reasoning: true, variants: { high: { reasoningEffort: "high" } } },
}
const usage = {
  prompt_tokens: 100,
  completion_tokens: 30,
  prompt_tokens_details: { cached_tokens: 40 },
  completion_tokens_details: { reasoning_tokens: 5 },
}
/** 60 tokens in, 40 from the cache, and 30 out. */
const PRICE = 0.06 + 0.004 + 0.06
const roleOf = ({ json }, name) => json.roles.find(({ role }) => role === name)

describe("the cost and models packs in OpenCode", function () {
  this.timeout(180_000)
  const opencode = useOpencode({ config: { provider: { mock: { models: MODELS } } } })
  const cli = (root, ...args) => parallax(root, [...args, "--json"], opencode.server.env)
  const cost = (root, ...args) => cli(root, "cost", "--opencode", opencodeBinary(), ...args)

  it("count each call once, for its agent, model and change, and show no price as unknown", async () => {
    const session = await opencode.open(adder(quickConfig({ packs: ["cost"] })))
    const { root } = session.project
    const task = tool("task", { description: "Look", prompt: "Look", subagent_type: "explore" })
    await session.turn([{ text: "Only an answer.", usage }], { model: { providerID: "mock", modelID: "unpriced" } })
    const steps = [
      { toolCalls: [task] },
      { text: "Seen" },
      { toolCalls: [preflight(), write("src/add.js", FIXED), verify, receipt()] },
      { text: "Done" },
    ]
    await session.turn(
      steps.map((step) => ({ ...step, usage })),
      { model: { providerID: "mock", modelID: "m" } },
    )
    await session.api("POST", `/session/${session.id}/fork`, {})

    const { total, by } = (await cost(root)).json
    const brief = (rows) => rows.map(({ id, calls, cost }) => [id, calls, cost && Math.round(cost / PRICE)])
    assert.deepEqual(
      { ...total, cost: total.cost.toFixed(6) },
      {
        calls: 5,
        input: 300,
        output: 125,
        reasoning: 25,
        cacheRead: 200,
        cacheWrite: 0,
        cost: (4 * PRICE).toFixed(6),
        unpricedTokens: 130,
      },
    )
    assert.deepEqual(brief(by.agent), [
      ["parallax", 4, 3],
      ["explore", 1, 1],
    ])
    assert.deepEqual(brief(by.model), [
      ["mock/m", 4, 4],
      ["mock/unpriced", 1, null],
    ])
    assert.deepEqual(
      by.change.map(({ name, calls }) => [name.slice(9), calls]),
      [["Done", 4]],
    )
    assert.equal(
      by.day.reduce((sum, { calls }) => sum + calls, 0),
      5,
    )

    const [table] = await session.turn([[tool("parallax_cost", { by: "model" })]])
    assert.match(
      table,
      /^\[OK\] Cost of this project[^]*\$[\d.]+ \+ unknown[^]*mock\/unpriced +unknown +1 +60 +25 +5 +40 +0$/,
    )
    const elsewhere = makeProject().root
    assert.deepEqual(
      [(await cost(elsewhere)).json.total.calls, (await cost(elsewhere, "--all")).json.total.calls],
      [0, 7],
    )
    assert.equal((await cost(root, "--days", "0")).json.status, "INVALID_INPUT")
  })

  it("set a role's model and effort for the project, and leave the global ones to a person", async () => {
    const session = await opencode.open(quickConfig({ packs: ["models"], horizon: { models: { worker: "mock/m" } } }))
    const { project } = session
    const set = (args) => tool("parallax_model", { action: "set", role: "parallax", ...args })
    const results = await session.turn([
      [
        set({ model: "mock/m", scope: "global" }),
        set({ model: "mock/none" }),
        set({ model: "mock/m", effort: "high" }),
        set({ model: "mock/m", role: "horizon-worker" }),
        set({ model: "mock/unpriced" }),
      ],
    ])
    assert.deepEqual(
      results.map((text) => /\w+/.exec(text)[0]),
      ["ESCALATE", "UNAVAILABLE", "UNSUPPORTED", "CONFLICT", "OK"],
    )

    const global = ["models", "set", "parallax", "mock/m", "--effort", "high", "--global"]
    const asAgent = await parallax(project.root, [...global, "--json"], {
      ...opencode.server.env,
      PARALLAX_SESSION_ID: "s",
    })
    assert.equal(asAgent.json.status, "ESCALATE")
    assert.deepEqual(roleOf(await cli(project.root, ...global), "parallax"), {
      role: "parallax",
      model: { value: "mock/unpriced", origin: "project" },
      effort: { value: "high", origin: "global" },
    })

    async function askAfterRestart(body) {
      await opencode.reset()
      const next = await opencode.open({}, { project })
      await next.turn([], body)
      const { model, reasoning_effort } = next.requests()[0].body
      return [model, reasoning_effort]
    }
    assert.deepEqual(await askAfterRestart(), ["unpriced", "high"])
    project.write({ ".parallax/models.json": '// ours\n{ "roles": { "parallax": { "model": "mock/m" } } }\n' })
    await cli(project.root, "models", "reset")
    assert.match(project.read(".parallax/models.json"), /^\/\/ ours\n/)
    await cli(project.root, "models", "reset", "parallax", "--global")
    await cli(project.root, "models", "set", "parallax", "--effort", "high")
    assert.deepEqual(await askAfterRestart({ model: { providerID: "mock", modelID: "unpriced" } }), [
      "unpriced",
      "high",
    ])

    project.write({ ".parallax/models.json": { roles: { paralax: {} } } })
    assert.match(
      (await cli(project.root, "models")).json.error,
      /models\.json:3: unknown key "paralax"\. Did you mean "parallax"/,
    )
  })
})
