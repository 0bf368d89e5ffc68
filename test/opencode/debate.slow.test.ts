import assert from "node:assert/strict"
import { once } from "node:events"
import { Engine } from "../../src/engine/engine"
import { serveEngine } from "../../src/link/server"
import { parallax } from "../support/cli"
import {
  authorSays,
  CLAUDE,
  finding,
  GEMINI,
  GPT,
  isSynthesis,
  panelReply,
  PROVIDERS,
  reviewerSays,
  setFile,
  stance,
} from "../support/debate"
import { opencodeBinary } from "../support/opencode"
import { makeProject } from "../support/project"
import { inOrder, preflight, receipt, tool, useOpencode, verify, write } from "../support/sessions"
import { until } from "../support/wait"

const FILES = {
  "package.json": { scripts: { test: "node check.js" } },
  "check.js": 'require("./sum.js")\n',
  "sum.js": "exports.sum = (a, b) => a + b\n",
}

const isMember = ({ system }) => /^You (are one member|sum up)/.test(system)
const isImplementer = ({ system }) => system.startsWith("You carry out a frozen plan")
const never = ({ signal }) => once(signal, "abort").then(() => "")
const httpError = (status, message, headers = {}) => ({ status, body: { error: { message } }, headers })

const failure = (reply, requests, cause) => ({ reply, requests, cause })
/** By the name of the model that fails in this way. */
const FAILURES = {
  auth: failure(httpError(401, "Bad key"), 1, /sign in again/),
  quota: failure(httpError(429, "You exceeded your current quota"), 1, /out of quota/),
  wait: failure(httpError(429, "Slow down", { "retry-after": "3600" }), 1, /out of quota.*try again after 2/),
  rejected: failure(httpError(404, "No such model"), 1, /not available/),
  down: failure(httpError(503, "Overloaded", { "retry-after-ms": "10" }), 2, /failed.*overloaded/i),
  blank: failure(" ", 2, /empty reply/),
  cut: failure({ text: '{"turn": "cut"}', finish: "length" }, 2, /cut off/),
  endless: failure({ toolCalls: [tool("read", { filePath: "sum.js" })] }, 4, /out of steps/),
}

/** An engine in this process, on the records of that OpenCode. */
async function engineBeside({ env }, root) {
  const { PARALLAX_HOME } = process.env
  process.env.PARALLAX_HOME = env.PARALLAX_HOME
  try {
    return await Engine.open(root)
  } finally {
    if (PARALLAX_HOME) process.env.PARALLAX_HOME = PARALLAX_HOME
    else delete process.env.PARALLAX_HOME
  }
}

describe("debates in OpenCode", function () {
  this.timeout(240_000)
  const failing = Object.fromEntries(Object.keys(FAILURES).map((id) => [id, {}]))
  const provider = { mock: { models: { ...failing, ...PROVIDERS.provider.mock.models } } }
  const opencode = useOpencode({
    config: { ...PROVIDERS, provider, snapshot: false, permission: { read: { "private/*": "deny" } } },
  })

  async function open(files = {}, agent = "parallax") {
    const project = makeProject({ ...FILES, ...setFile(), ...files })
    const session = await opencode.open({}, { project, agent })
    const engine = await engineBeside(opencode.server, project.root)
    const script =
      (main, members, implementer = inOrder([])) =>
      async (request) => {
        if (!isMember(request)) return (isImplementer(request) ? implementer : main)(request)
        const reply = await members(request)
        return typeof reply === "string"
          ? { text: reply }
          : "verdict" in reply
            ? { text: JSON.stringify(reply) }
            : reply
      }
    return {
      ...session,
      members: (model = undefined) =>
        session.requests().filter((one) => isMember(one) && (model ?? one.model) === one.model),
      engine,
      view: async () => (await engine.debates.list())[0],
      script,
      /** The agent calls the tool, and this is what it gets. */
      async debate(args, members, implementer = undefined) {
        const main = inOrder([[tool("parallax_debate", { topic: "Tabs or spaces?", ...args })]])
        return (await session.turn(script(main, members, implementer)))[0]
      },
      async command(command, args, members = panelReply, implementer = undefined) {
        opencode.play(script(inOrder([]), members, implementer))
        await session.api("POST", `/session/${session.id}/command`, { command, arguments: args, agent })
        return session.requests().at(-1)
      },
    }
  }

  it("keeps members from other agents, and from files that the user's rules or OpenCode's protect", async () => {
    const session = await open({ ".env": "KEY=hunter2\n", "private/a.txt": "hunter2\n" }, "build")
    // OpenCode's interface starts with this request, which fails on a config that breaks its schema.
    assert.equal((await session.api("GET", "/config")).agent["parallax-debater"].hidden, true)
    const task = (subagent_type) => tool("task", { subagent_type, description: "Ask", prompt: "Hello" })
    const results = await session.turn([[task("parallax-debater"), task("implementer")]])
    assert.match(results[0], /debates only/)
    assert.match(results[1], /rule which prevents you/)
    await session.turn([[task("general")]])
    assert.ok(!session.requests().at(-2).tools.includes("task"), "a subagent still cannot start others")

    const reads = [".env", "private/a.txt", "sum.js"].map((filePath) => tool("read", { filePath }))
    const last = await session.command("debate", "--rounds=1 -- --tabs or  spaces?", (request) =>
      request.model === GPT && request.step === 0
        ? { toolCalls: [...reads, write("new.js", "1")] }
        : panelReply(request),
    )
    const seen = session.members(GPT)[1].results
    assert.doesNotMatch(seen.join(), /hunter2/)
    assert.match(seen[2], /exports\.sum/)
    assert.throws(() => session.project.read("new.js"))
    assert.match(last.prompt, /1 round\.[^]*The synthesis\./)
    assert.equal((await session.view()).topic, "--tabs or  spaces?")

    const calls = session.requests().length
    await assert.rejects(session.command("debate", "--rounds 11 tabs"))
    assert.equal(session.requests().length, calls)
  })

  for (const models of [Object.keys(FAILURES).slice(0, 5), Object.keys(FAILURES).slice(5)])
    it(`brings these to the gate, after one retry where that can help: ${models.join(", ")}`, async () => {
      const session = await open({ ...setFile(models), ".parallax/config.json": { debateMaxSteps: 2 } })
      const result = await session.debate({}, ({ model }) => FAILURES[model].reply)
      assert.match(
        result,
        /^BLOCKED\/DEGRADED-NOT-AUTHORIZED: [^]*not verified[^]*retry:[^]*backup:[^]*degraded:[^]*abort:/,
      )
      const asked = []
      while (asked.length < models.length) {
        const { id, question } = await session.view()
        const [, model] = /mock\/(\w+)/.exec(question.title)
        asked.push(model)
        assert.match(`${question.title} ${question.details[0]}`, FAILURES[model].cause)
        // The step past the limit is aborted as it begins, and its request may be on its way by then.
        const extra = session.members(model).length - FAILURES[model].requests
        assert.ok(extra >= 0 && extra <= (model === "endless" ? 2 : 0), `${model} got ${extra} more requests`)
        await session.engine.debates.answer(id, question.id, asked.length < models.length ? "degraded" : "abort")
      }
      assert.deepEqual(asked.sort(), models.toSorted())
    })

  it("is answered and resumed from the CLI, but not from an agent's shell", async () => {
    const session = await open(setFile([CLAUDE, GPT, "gone"]))
    await session.debate({}, (request) =>
      request.model === GPT ? httpError(402, "Pay") : panelReply(request, { agree: true }),
    )
    const { id } = await session.view()
    const cli = (args, env = {}) =>
      parallax(session.project.root, ["debate", ...args], { ...opencode.server.env, ...env })
    assert.equal((await cli(["answer", id, "degraded"], { PARALLAX_SESSION_ID: "ses_a" })).code, 2)

    const titles = []
    for (let view = await session.view(); view.question;) {
      titles.push(view.question.title)
      view = (await cli(["answer", id, view.question.title.includes("gone") ? "backup" : "degraded", "--json"])).json
    }
    assert.deepEqual(titles.sort(), [
      "m1 (mock/gpt-4.1) is rate-limited or out of quota",
      "m2 (mock/gone) is not available",
    ])

    const { code, json } = await cli(["resume", id, "--opencode", opencodeBinary(), "--json"])
    assert.deepEqual([code, json.status, json.consensus], [0, "done", "2 of 3"])
    assert.match(json.degraded, /m1 .* dropped out in round 1/)
    assert.equal(
      session.members(CLAUDE).filter(({ prompt }) => prompt.includes("<topic") && !isSynthesis({ prompt })).length,
      1,
    )
    assert.match(JSON.stringify(await session.api("GET", `/session/${session.id}/message`)), /DEGRADED Panel/)
  })

  it("stops every child on Esc, on cancel and at the cap, and does not pay twice", async () => {
    const session = await open({ ".parallax/config.json": { debateMaxCost: 2 } })
    const stuck = (request) => (request.model === CLAUDE ? panelReply(request) : never(request))
    const allHungUp = () => until(() => [GPT, GEMINI].every((model) => session.members(model).at(-1).signal.aborted))

    const interrupted = session.debate({}, stuck)
    await until(async () => session.members().length === 3 && (await session.view()).rounds[0].turns.length === 1)
    await session.api("POST", `/session/${session.id}/abort`)
    await Promise.all([interrupted, allHungUp()])
    await until(async () => (await session.view()).status === "interrupted")

    const usage = { prompt_tokens: 50_000, completion_tokens: 0 }
    const greedy = (request) =>
      request.model === GPT ? { toolCalls: [tool("read", { filePath: "sum.js" })], usage } : panelReply(request)
    assert.match((await session.command("debate-resume", "", greedy)).prompt, /BLOCKED.*reached its cap/)
    const { spend } = await session.view()
    assert.ok(spend.cost >= 2 && spend.cost < 3.1, `$${spend.cost}`)
    assert.equal(session.members(CLAUDE).length, 1)

    const calls = session.members(GPT).length
    const cancelled = session.command("debate-answer", "raise", never)
    await until(() => session.members(GPT).length > calls)
    assert.equal((await session.cli("debate", "cancel")).code, 0)
    assert.match((await cancelled).prompt, /was cancelled/)
    await until(() => session.members(GPT).at(-1).signal.aborted)
  })

  it("is started by an editor, cut off with its OpenCode, and resumed", async () => {
    const session = await open()
    const { engine } = session
    const link = await serveEngine(engine, { name: "window", onPeersChanged() {}, log() {} })
    try {
      await until(() => link.peers().length > 0)
      const [peer] = link.peers()
      const models = await peer.send({ type: "list-models" })
      assert.equal(models.find(({ id }) => id === `mock/${GPT}`).vendor, "openai")
      assert.doesNotMatch(JSON.stringify(models), /apiKey|baseURL/)
      await assert.rejects(peer.send({ type: "start-debate", kind: "panel", topic: "a", set: "x" }), /Sets: main/)

      opencode.play(
        session.script(null, (request) => (request.prompt.includes("Round 3") ? never(request) : panelReply(request))),
      )
      const { id } = await peer.send({ type: "start-debate", kind: "panel", topic: "Tabs?" })
      const has = (status) => async () => (await engine.debates.get(id)).status === status
      await until(() => session.members().length === 9)

      await session.api("POST", "/instance/dispose")
      await until(has("interrupted"))
      await until(() => session.members().at(-1).signal.aborted)
      opencode.play(session.script(null, (request) => panelReply(request, { agree: true })))
      await session.api("GET", "/config")
      await until(() => link.peers().some((other) => other !== peer))
      await link.peers().at(-1).send({ type: "resume-debate", id })
      await until(has("done"))
      assert.equal(session.members().length, 13)
    } finally {
      await link.dispose()
    }
  })

  it("freezes a plan, has the implementer carry it out, and sends FIX back to it", async () => {
    const session = await open()
    const pass = ({ model }) => (model === GPT ? reviewerSays("PASS") : authorSays("PASS"))
    const frozen = await session.debate({ kind: "plan", topic: "Add twice() to sum.js" }, pass)
    const [path] = /\.parallax\/plans\/\S+\.md/.exec(frozen)

    const work = (body) => [[preflight(), write("twice.js", body), verify, receipt()], "Done as planned."]
    await session.command("implement", path, pass, inOrder([[write("twice.js", "0")], ...work("exports.thrice = 3\n")]))
    const [, refused] = session.requests().filter(isImplementer)
    assert.match(refused.prompt, /Add twice\(\) to sum\.js/)
    assert.match(refused.results[0], /preflight/)

    const departure = finding('It adds thrice: twice.js:1 "thrice"', { departure: true })
    const fix = ({ model }) =>
      model === GPT ? reviewerSays("FIX", [departure]) : authorSays("FIX", [stance("F1", "accept")])
    const result = await session.debate({ kind: "diff", topic: "" }, fix, inOrder(work("exports.twice = 2\n")))
    assert.match(result, /\*\*FIX\.\*\*[^]*departs from the plan[^]*sent back to the implementer[^]*Verified/)
    assert.match(session.members(GPT).at(-1).prompt, /1: Add twice[^]*\+exports\.thrice/)
    assert.equal(session.project.read("twice.js"), "exports.twice = 2\n")
    assert.equal((await session.view()).reviewed.stale, true)

    assert.match((await session.command("review-diff", "", pass)).prompt, /\*\*PASS\.\*\*/)
    assert.equal((await session.cli("debate", "show")).code, 0)
    assert.equal((await session.trace()).state, "verified")
  })
})
