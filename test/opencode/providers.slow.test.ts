import assert from "node:assert/strict"
import { PackName } from "../../src/protocol/packs"
import { adder, FIXED, quickConfig, WRONG } from "../support/adder"
import { isSynthesis, panelReply } from "../support/debate"
import { preflight, receipt, tool, verify } from "../support/sessions"
import { until } from "../support/wait"
import { V1, V2 } from "./waiting-rig"

const MODELS = { anthropic: "claude-sonnet-4-5", google: "gemini-2.5-pro" }
const COST = { input: 1000, output: 2000, cache_read: 100 }
/** 60 tokens in, 40 from the cache and 30 out, which cost $0.124. */
const usage = { prompt_tokens: 100, completion_tokens: 30, prompt_tokens_details: { cached_tokens: 40 } }

const PANEL = [
  "version: 2",
  "participants:",
  ...Object.entries(MODELS).map(([provider, id]) => `  ${provider}: { model: ${provider}/${id} }`),
  "sets: { main: { participants: [anthropic, google] } }",
].join("\n")

/** OpenCode's own providers of these names, with nothing changed but their address. */
const config = (url) => ({
  provider: Object.fromEntries(
    Object.entries(MODELS).map(([name, id]) => [
      name,
      { npm: `@ai-sdk/${name}`, options: { baseURL: url, apiKey: "x" }, models: { [id]: { cost: COST } } },
    ]),
  ),
})

for (const generation of [V1, V2])
  describe(`Anthropic's and Gemini's wire formats, on ${generation.name}`, () => {
    const opencode = generation.use({ config })
    afterEach(() => assert.deepEqual(opencode.model?.errors.splice(0) ?? [], []))

    const open = (providerID, files, agent = "parallax") =>
      generation.open(opencode, files, { agent, model: { providerID, modelID: MODELS[providerID] } })

    for (const provider of Object.keys(MODELS)) {
      it(`carry a change with every pack on, and a failure that is sent back (${provider})`, async () => {
        const session = await open(provider, adder(quickConfig({ packs: PackName.options })))
        const [wrong, fix] = [WRONG, FIXED].map((text) => generation.write("src/add.js", text))
        await session.turn([[wrong], [preflight(), wrong], "All tests pass.", [fix, verify, receipt()], "Fixed."])
        await until(() => session.requests().length === 5, "the last step")

        const requests = session.requests()
        assert.deepEqual(new Set(requests.map(({ format }) => format)), new Set([provider]))
        assert.match(requests[1].results[0], /no preflight/)
        assert.match(requests[3].prompt, /Parallax checked your edits[^]*6 !== 5/)
        assert.match(requests[4].results.at(-1), /Closed: full, 1 file\. State: verified/)
        assert.match(requests[0].system, /You are Parallax/)
        assert.ok(["parallax_verify", "hashline_edit"].every((name) => requests[0].tools.includes(name)))
        assert.equal(new Set(requests.map(({ system, body }) => JSON.stringify([system, body.tools]))).size, 1)
      })

      it(`carry Horizon's tools (${provider})`, async () => {
        const session = await open(provider, adder(), "horizon")
        const [begun] = await session.turn([[tool("horizon_plan", { action: "init", goal: "Add" })]])
        assert.match(begun, /Plan \S+/)
      })
    }

    it("carry a debate between the two, and its tokens and cost", async () => {
      const session = await open("google", { ".parallax/debate.yaml": PANEL, "a.txt": "plain" })
      const isMember = ({ system }) => /^You (are one member|sum up)/m.test(system)
      const [result] = await session.turn((request) => {
        if (!isMember(request))
          return request.step ? { text: "Done." } : { toolCalls: [tool("parallax_debate", { topic: "Tabs?" })] }
        const isFirst = !isSynthesis(request) && !request.messages.some(({ role }) => role === "assistant")
        if (isFirst) return { toolCalls: [generation.read("a.txt")], usage }
        return { text: panelReply(request, { agree: true }), usage }
      })
      const calls = session.requests().filter(isMember)
      for (const provider of Object.keys(MODELS))
        assert.match(calls.filter(({ format }) => format === provider)[1].results[0], /plain/)
      // Each member reads and speaks in two rounds, and one sums up.
      assert.equal(calls.length, 7)
      assert.match(result, /2 rounds.*Consensus: Yes.*910 tokens · \$0\.87[^]*The synthesis\./)
    })
  })
