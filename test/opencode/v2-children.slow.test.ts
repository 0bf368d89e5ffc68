import assert from "node:assert/strict"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { execa } from "execa"
import { adder, FIXED, quickConfig } from "../support/adder"
import { CLI, parallax } from "../support/cli"
import {
  authorSays,
  CLAUDE,
  GEMINI,
  GPT,
  isSynthesis,
  panelReply,
  PER_MINUTE_LIMIT,
  PROVIDERS,
  reviewerSays,
  setFile,
} from "../support/debate"
import { feature, shop } from "../support/horizon"
import { begin, plan, roleOf, roles, trespass } from "../support/horizon-story"
import { startModel } from "../support/model"
import { makeEnv, makeHome } from "../support/opencode"
import { isolatedOpencode2, requireNamespace, shell, useOpencode2, write } from "../support/opencode2"
import { makeProject } from "../support/project"
import { inOrder, preflight, receipt, tool, verify } from "../support/sessions"
import { GUARDED, OUTCOME, taskProject, taskStory } from "../support/task-story"
import { until } from "../support/wait"

const isMember = ({ system }) => /^You (are one member|sum up)/.test(system)
const hangs = ({ signal }) => once(signal, "abort").then(() => "")
const linesOf = ({ features }) => features.map(({ id, status, attempts }) => `${id} ${status} ${attempts}`)
const httpError = (status, message, headers = {}) => ({ status, body: { error: { message } }, headers })

/** The shared scripts name a file as OpenCode 1 does. */
const withPaths = (script) => async (request) => {
  const reply = await script(request)
  const rename = ({ name, args: { filePath, ...args } }) => tool(name, filePath ? { ...args, path: filePath } : args)
  return { ...reply, toolCalls: reply.toolCalls?.map(rename) }
}

/** OpenCode 2 gives a plugin's note as a message of its own, just before the user's. */
const withNotes = (script) => (request) => {
  const asked = request.messages.findLastIndex(({ role }) => role === "user")
  const { role, content } = request.messages[asked - 1]
  return script(role === "user" ? { ...request, prompt: `${request.prompt}\n${JSON.stringify(content)}` } : request)
}

function debating(members, main = inOrder([[tool("parallax_debate", { topic: "Tabs or spaces?" })]])) {
  return async (request) => {
    const reply = await (isMember(request) ? members : main)(request)
    return typeof reply === "string" ? { text: reply } : reply
  }
}

describe("debates and Horizon in OpenCode 2", function () {
  this.timeout(400_000)
  const provider = {
    mock: { models: { ...PROVIDERS.provider.mock.models, auth: {}, wait: {}, down: {}, limited: {} } },
  }
  // These rules come after a plugin's, and must not make a read-only agent write.
  const permission = { "*": "allow", read: { "private/*": "ask" }, bash: { "deploy*": "ask" } }
  const opencode = useOpencode2({ config: { ...PROVIDERS, provider, snapshot: false, permission } })
  const membersOf = (session) => session.requests().filter(isMember)
  const newest = async (session) => (await session.cli("debate", "show", "--json")).json

  it("runs a panel side by side, in sessions that can only read", async () => {
    const session = await opencode.open({ ...setFile(), "a.txt": "plain", ".env": "hunter2", "private/b": "hunter2" })
    const reads = ["a.txt", ".env", "private/b"].map((path) => tool("read", { path }))
    const [result] = await session.turn(
      debating(async (request) => {
        await until(() => membersOf(session).length >= 3)
        const isFirst = request.model === GPT && !request.messages.some(({ role }) => role === "assistant")
        return isFirst ? { toolCalls: [...reads, write("c.txt", "1"), shell("touch c.txt")] } : panelReply(request)
      }),
    )
    assert.match(result, /3 rounds.*Consensus: No.*tokens · \$0\.01[^]*The synthesis\./)
    const [first, second, ...later] = membersOf(session).filter(({ model }) => model === GPT)
    assert.deepEqual(
      first.tools.filter((name) => !/^(read|grep|glob|web\w+)$/.test(name)),
      [],
    )
    assert.match(second.results.join("\n"), /plain[^]*denied[^]*denied[^]*no write tool[^]*no shell tool/)
    assert.equal(existsSync(session.project.path("c.txt")), false)
    assert.equal(later[1].messages.filter(({ role }) => role === "assistant").length, 3, "its session was resumed")
    const synthesis = membersOf(session).at(-1)
    assert.deepEqual([isSynthesis(synthesis), synthesis.model, synthesis.tools], [true, CLAUDE, []])
  })

  it("names the cause when a member's provider fails, and waits for none", async () => {
    const failures = {
      auth: httpError(401, "Bad key"),
      wait: httpError(429, "Slow down", { "retry-after": "3600" }),
      down: httpError(503, "Overloaded", { "retry-after-ms": "10" }),
    }
    for (const [name, requests, cause] of [
      ["auth", 1, /sign in again/],
      ["wait", 1, /out of quota/],
      ["down", 2, /overloaded/i],
    ]) {
      const session = await opencode.open(setFile([CLAUDE, name]))
      const [result] = await session.turn(debating((request) => failures[request.model] ?? panelReply(request)))
      assert.match(result, cause)
      assert.equal(membersOf(session).filter(({ model }) => model === name).length, requests, name)
    }
  })

  it("waits out a limit by the minute", async () => {
    const session = await opencode.open(setFile([CLAUDE, "limited"]))
    const limits = [httpError(429, PER_MINUTE_LIMIT)]
    const members = (request) => (request.model === "limited" && limits.pop()) || panelReply(request, { agree: true })
    assert.match((await session.turn(debating(members)))[0], /Consensus: Yes/)
  })

  it("stops every member on a cancel, and is resumed from the CLI", async () => {
    const session = await opencode.open(setFile([CLAUDE, GEMINI]))
    await session.send(debating(hangs))
    await until(() => membersOf(session).length === 2)
    await session.api("POST", "/interrupt")
    await until(() => membersOf(session).every(({ signal }) => signal.aborted), "the members to stop")
    await until(async () => (await newest(session)).status === "interrupted")

    opencode.play(debating((request) => panelReply(request, { agree: true })))
    const { OPENCODE_CONFIG_CONTENT: content, ...env } = opencode.server.env
    env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ ...JSON.parse(content), plugin: [] })
    const args = ["debate", "resume", "--opencode", opencode.server.bin, "--opencode-version", "v2"]
    const { code, stdout, stderr } = await parallax(session.project.root, args, env)
    assert.equal(code, 0, stdout + stderr)
    assert.match(stdout, /The synthesis\./)
    assert.equal(session.requests().filter((request) => !isMember(request)).length, 1)
  })

  it("starts a debate from a slash command", async () => {
    const session = await opencode.open(setFile([CLAUDE, GEMINI]))
    opencode.play(debating(panelReply, inOrder([])))
    await session.api("POST", "/command", { name: "debate", text: "--rounds 1 Tabs or spaces?" })
    await session.idle()
    assert.match(session.requests().at(-1).prompt, /^I ran \/debate --rounds 1 Tabs[^]*The synthesis\./)
  })

  it("takes a task of the guided flow from its plan to the final receipt", async () => {
    const session = await opencode.open(taskProject(setFile()))
    const reaches = (status) =>
      until(async () => (await session.cli("task", "--json")).json.status === status, status, 180_000)
    opencode.play(withPaths(withNotes(taskStory())))
    await session.api("POST", "/command", { name: "parallax", text: OUTCOME })
    await reaches("approval")
    await session.cli("task", "approve")
    await reaches("done")
    assert.deepEqual([session.project.read("src/add.js"), (await session.trace()).state], [GUARDED, "verified"])
  })

  it("freezes a reviewed plan, and has the gated implementer carry it out", async () => {
    const session = await opencode.open(adder({ ...quickConfig(), ...setFile() }))
    const pass = ({ model }) => JSON.stringify(model === GPT ? reviewerSays("PASS") : authorSays("PASS"))
    const review = inOrder([[tool("parallax_debate", { kind: "plan", topic: "Make add add" })]])
    const [path] = /\.parallax\/plans\/\S+\.md/.exec((await session.turn(debating(pass, review)))[0])

    const fix = write("src/add.js", FIXED)
    opencode.play([[fix], [preflight(), fix, verify, receipt()], "Done as planned."])
    await session.api("POST", "/command", { name: "implement", text: path })
    const { system, messages, results } = session.requests().at(-1)
    assert.match(system + JSON.stringify(messages), /^You carry out a frozen plan[^]*Make add add/)
    assert.match(results[0], /preflight/)
    assert.equal((await session.trace()).state, "verified")
    await session.turn([])
    assert.match(JSON.stringify(session.requests().at(-1).messages), /The implementer replied.*Done as planned/)
  })

  async function openPlan(agent = "horizon") {
    const session = await opencode.open(shop(), { agent })
    const status = async () => (await session.cli("horizon", "status", "--json")).json
    return { ...session, status, asked: (role) => session.requests().filter((request) => roleOf(request) === role) }
  }

  it("completes a plan, and gives each role only its own tools", async () => {
    const session = await openPlan()
    const script = roles({ supervisor: ({ step }) => step === 0 && begin([feature("a")]) })
    assert.match((await session.turn(withPaths(script))).at(-1), /is completed, with 1 of 1/)
    const among = (role, pattern) => session.asked(role)[0].tools.filter((name) => pattern.test(name))
    assert.deepEqual(among("supervisor", /edit|write$|shell|subagent|parallax_(pre|verify)/), [])
    assert.deepEqual(among("worker", /horizon|subagent|question|debate|mode/), [])
    assert.deepEqual(among("auditor", /edit|write|shell|subagent|execute|parallax|horizon/), ["horizon_feature"])
    assert.equal((await session.trace()).state, "verified")
  })

  it("keeps a worker's tools and shell out of the user's folder, and ends what it leaves running", async () => {
    const session = await openPlan()
    const play = trespass(session.project, { write, shell })
    await session.turn(withPaths(play.script))
    await play.check(session.requests())
  })

  it("takes over in horizon mode, and pauses at a cancel and at a rejected permission", async () => {
    const session = await openPlan("parallax")
    let act = hangs
    const script = (calls) => roles({ supervisor: ({ step }) => step === 0 && calls, worker: (task) => act(task) })
    const pause = (kind) => until(async () => (await session.status()).pause?.kind === kind, `a pause: ${kind}`)
    await session.turn([[tool("parallax_mode", { mode: "horizon" })]])
    await session.send(script(begin([feature("a")])))
    const worker = await until(() => session.asked("worker")[0], "a worker", 200_000)
    await session.api("POST", "/interrupt")
    await until(() => worker.signal.aborted)
    await pause("cancelled")

    act = () => [shell("deploy now")]
    await session.send(script([plan("run")]))
    const [, folder] = /Working directory: (.*)/.exec(worker.system)
    const open = `/permission/request?location[directory]=${encodeURIComponent(folder)}`
    const { id, sessionID } = await until(async () => (await opencode.server.api("GET", open))[0])
    await opencode.server.api("POST", `/session/${sessionID}/permission/${id}/reply`, { decision: "reject" })
    await pause("permission")
  })
})

describe("parallax horizon run on OpenCode 2", function () {
  this.timeout(600_000)
  before(function () {
    requireNamespace(this)
  })

  it("detects the generation and completes a plan, over two runs", async () => {
    const project = makeProject(shop())
    const opening = begin([feature("a")])
    const supervisor = ({ step, prompt }) =>
      step === 0 && (prompt.includes("goes on") ? opening.slice(2) : opening.slice(0, 2))
    const model = await startModel(withPaths(roles({ supervisor })))
    const env = makeEnv({ home: makeHome(), model, config: { snapshot: false } })
    const args = [CLI, "horizon", "run", "Open the shop", "--json", "--opencode", await isolatedOpencode2(model)]
    const run = (...more) =>
      execa(process.execPath, [...args, ...more], { cwd: project.root, env, extendEnv: false, reject: false })
    try {
      const wrong = await run("--opencode-version", "v1")
      assert.match(wrong.stdout + wrong.stderr, /--opencode-version is v1, but .* is OpenCode 2\./)
      const { exitCode, stdout, stderr } = await run()
      assert.equal(exitCode, 0, stdout + stderr)
      assert.deepEqual(linesOf(JSON.parse(stdout)), ["a completed 1"])
    } finally {
      await model.close()
    }
  })
})
