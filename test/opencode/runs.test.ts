// That OpenCode 1 is an AgentHost. What runs make of one is tested on the fake host, in test/engine/runs.test.ts.
import assert from "node:assert/strict"
import { parallax } from "../support/cli"
import { CLAUDE, GPT, isSynthesis, panelReply, PER_MINUTE_LIMIT, PROVIDERS, setFile } from "../support/debate"
import { feature, shop } from "../support/horizon"
import { begin, roleOf, roles } from "../support/horizon-story"
import { opencodeBinary } from "../support/opencode"
import { inOrder, tool, useOpencode } from "../support/sessions"
import { until } from "../support/wait"

const isMember = ({ system }) => /^You (are one member|sum up)/.test(system)

describe("runs in OpenCode", function () {
  this.timeout(240_000)
  const opencode = useOpencode({ config: { ...PROVIDERS, snapshot: false } })

  async function costBy(what, { project }) {
    const args = ["cost", "--by", what, "--opencode", opencodeBinary(), "--json"]
    return (await parallax(project.root, args, opencode.server.env)).json.by[what]
  }

  it("runs a panel side by side and blind at first, waits out a rate limit, and gives only the result", async () => {
    const session = await opencode.open(setFile())
    const limit = { status: 429, body: { error: { message: PER_MINUTE_LIMIT } }, headers: { "retry-after-ms": "10" } }
    const limited = []
    const members = (model = undefined) =>
      session.requests().filter((one) => isMember(one) && !limited.includes(one) && (model ?? one.model) === one.model)
    const main = inOrder([[tool("parallax_debate", { topic: "Tabs or spaces?" })]])
    const [result] = await session.turn(async (request) => {
      if (!isMember(request)) return main(request)
      if (request.model === GPT && limited.length < 3) return limited.push(request) && limit
      await until(() => members().length >= 3)
      return { text: panelReply(request) }
    })

    assert.equal(session.requests().length - limited.length, 12)
    const [debate] = await costBy("debate", session)
    assert.deepEqual([debate.name.slice(9), debate.calls], ["Tabs or spaces?", 10])
    const [first, , third] = members(GPT)
    assert.doesNotMatch(first.prompt, /view-/)
    assert.deepEqual(third.prompt.match(/view-\d-\d/g).sort(), ["view-0-2", "view-2-2"])
    assert.equal(third.messages.filter(({ role }) => role === "assistant").length, 2, "its session was resumed")
    assert.deepEqual(
      first.tools.filter((name) => !/^(read|grep|glob|list|web\w+)$/.test(name)),
      [],
    )
    const synthesis = members().at(-1)
    assert.deepEqual([isSynthesis(synthesis), synthesis.model, synthesis.tools], [true, CLAUDE, []])
    for (const { prompt } of members()) assert.doesNotMatch(prompt, /claude|gpt|gemini/i)

    assert.match(result, /3 rounds.*Consensus: No.*1\.1K tokens · \$0\.01[^]*The synthesis\./)
    assert.doesNotMatch(JSON.stringify(session.requests().at(-1).messages), /view-\d/)
    assert.match(session.project.read(/Transcript: (.*)/.exec(result)[1]), /view-1-3/)
    assert.doesNotMatch(JSON.stringify(session.requests()[0].body.tools), /parallax-(debater|synthesiser)/)
  })

  it("completes a plan with no question to the user, and gives each role only its own tools", async () => {
    const session = await opencode.open(shop(), { agent: "horizon" })
    const questions = [{ question: "Which?", header: "Which", options: [{ label: "A", description: "A" }] }]
    const [init, write, run] = begin([feature("a")])
    const steps = [
      [init, write],
      [tool("question", { questions }), run],
    ]
    const results = await session.turn(roles({ supervisor: ({ step }) => steps[step] }))
    assert.match(results.at(-2), /autonomy is full/)
    assert.match(results.at(-1), /is completed, with 1 of 1/)
    assert.equal((await session.trace()).state, "verified")
    assert.deepEqual(
      (await costBy("plan", session)).map(({ calls }) => calls),
      [session.requests().length],
    )

    const among = (role, pattern) =>
      session
        .requests()
        .find((request) => roleOf(request) === role)
        .tools.filter((name) => pattern.test(name))
    assert.deepEqual(among("supervisor", /edit|write$|bash|task|parallax/), ["parallax_debate"])
    assert.deepEqual(among("worker", /horizon|task|question|debate|mode/), [])
    assert.deepEqual(among("auditor", /edit|write|bash|task|parallax|horizon/), ["horizon_feature"])
  })
})
