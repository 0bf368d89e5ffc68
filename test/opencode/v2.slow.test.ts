import assert from "node:assert/strict"
import { cpSync, existsSync, writeFileSync } from "node:fs"
import { join, relative } from "node:path"
import { pathToFileURL } from "node:url"
import { inject } from "../../src/opencode/program/launch"
import { adder, BUGGY, FIXED, quickConfig, testOfAdd, WRONG } from "../support/adder"
import { CLI, parallax } from "../support/cli"
import { homeEnv } from "../support/home"
import { startModel } from "../support/model"
import { makeEnv, makeHome, PLUGIN_DIR } from "../support/opencode"
import { requireNamespace, runOpencode2, shell, subagent, useOpencode2, write } from "../support/opencode2"
import { makeProject, tempDir } from "../support/project"
import { inOrder, preflight, receipt, tool, verify } from "../support/sessions"
import { until } from "../support/wait"

const fix = write("src/add.js", FIXED)
const project = (settings = {}, files = {}) => adder({ ...quickConfig({ autoVerify: "off", ...settings }), ...files })
const withRules = (permission, settings = {}) => project(settings, { "opencode.json": { permission } })
const promptOf = (session) => until(async () => (await session.api("GET", "/permission"))[0], "a permission prompt")

describe("the plugin in OpenCode 2", () => {
  const opencode = useOpencode2({
    config: { provider: { mock: { models: { "gpt-5": {} } } }, agent: { mine: { mode: "primary", prompt: "Mine" } } },
  })

  it("runs a whole change in one model step, in the order given, with the same prompt and tools throughout", async () => {
    const session = await opencode.open(project())
    const results = await session.turn([
      [fix, preflight({ criteria: " " })],
      [preflight(), fix, verify, receipt()],
    ])
    assert.match(results[0], /no preflight/)
    assert.match(results[1], /criteria: is blank/)
    assert.match(results.at(-1), /Closed: full, 1 file\. State: verified/)
    const { state, decision, files } = await session.trace()
    assert.deepEqual([state, decision, files], ["verified", "full", ["src/add.js"]])
    const fixedParts = session.requests().map(({ system, body }) => JSON.stringify([system, body.tools]))
    assert.deepEqual([fixedParts.length, new Set(fixedParts).size], [3, 1])
    assert.match(session.requests()[0].system, /parallax-debug/)
  })

  it("carries the packs' tools, and a role's model", async () => {
    const files = {
      "opencode.json": { permission: { read: { "secret.txt": "deny" } } },
      "secret.txt": "hunter2\n",
      ".parallax/models.json": { roles: { parallax: { model: "mock/gpt-5" } } },
      ".parallax/scripts/make.sh": "echo made > made.txt\n",
    }
    const session = await opencode.open(project({ packs: ["hashline", "scripts", "cost", "models"] }, files))
    await session.cli("scripts", "approve", "make.sh", "--yes")
    const replace = (file, ref) => tool("hashline_edit", { file, edits: [{ op: "replace", ref, content: FIXED }] })
    const [, , edited, secret, script, models, cost] = await session.turn([
      [tool("read", { path: "src/add.js" }), preflight()],
      ({ results }) => [
        replace("src/add.js", /1#\w{6}(?=\|)/.exec(results[0])?.[0]),
        replace("secret.txt", "1#000000"),
        tool("parallax_script", { name: "make.sh" }),
        tool("parallax_model", { action: "set", role: "horizon", model: "mock/gpt-5" }),
        tool("parallax_cost", { by: "model" }),
      ],
    ])
    assert.match(edited, /^\[OK\] Edited src\/add\.js/)
    assert.doesNotMatch(secret, /hunter2/)
    assert.match(script, /^\[OK\] make\.sh exited with 0/)
    assert.match(models, /horizon +mock\/gpt-5 \(project\)/)
    assert.match(cost, /^\[OK\] Cost of this project[^]*mock\/gpt-5/)
    assert.deepEqual((await session.trace()).files, ["made.txt", "src/add.js"])
  })

  it("gates an edit by the file that `~/` names", async () => {
    const files = project({ strictness: "standard", highRiskPatterns: ["src/add.js"] })
    const inHome = makeProject(files, { root: `${opencode.home.dir}/work` })
    const session = await opencode.open(null, { project: inHome })
    const path = `~/${relative(opencode.home.dir, inHome.path("src/add.js"))}`
    const edit = tool("edit", { path, oldString: "a - b", newString: "a + b" })
    assert.match((await session.turn([[edit], [preflight(), edit]]))[0], /no preflight/)
    assert.deepEqual((await session.trace()).files, ["src/add.js"])
  })

  it("gates a patch by every file that it touches, a move's target too", async () => {
    const files = project({ strictness: "standard", highRiskPatterns: ["src/auth/**"] })
    const session = await opencode.open(files, { model: { providerID: "mock", id: "gpt-5" } })
    const patch = (body) => tool("patch", { patchText: `*** Begin Patch\n${body}\n*** End Patch` })
    const move = patch(`*** Update File: src/add.js\n*** Move to: src/auth/add.js\n@@\n-${BUGGY}+${FIXED.trim()}`)
    const results = await session.turn([
      [patch("*** Add File: src/new.js\n+1"), move],
      [preflight(), move],
    ])
    assert.match(results[1], /no preflight/)
    assert.deepEqual((await session.trace()).files, ["src/add.js", "src/auth/add.js", "src/new.js"])
  })

  it("holds a subagent to its parent's change, and reports one that says nothing", async () => {
    const session = await opencode.open(project())
    const task = subagent("general", "Subtask")
    const parent = inOrder([[task], [preflight(), task, verify], [subagent("parallax-debater", "Hello")]])
    const seen = []
    const results = await session.turn((request) => {
      if (!request.prompt.includes("Subtask")) return parent(request)
      seen.push(...request.results)
      return request.step === 0 ? { toolCalls: [fix] } : { text: seen.length === 1 ? "" : "Done" }
    })
    assert.match(seen[0], /Ask the agent that started you/)
    assert.match(results[0], /The subagent returned nothing.*with sessionID ses_/)
    assert.match(results.at(-1), /takes part in debates only/)
    const { state, files, session: id } = await session.trace()
    assert.deepEqual([state, files, id], ["verified", ["src/add.js"], session.id])
  })

  it("ends a turn only after its background subagent, and checks that one's edit", async () => {
    const session = await opencode.open(adder(quickConfig()))
    const parent = inOrder([[preflight(), subagent("general", "Subtask", { background: true })], "Started."])
    const isChild = ({ prompt }) => prompt.includes("Subtask")
    await session.turn(async (request) => {
      if (!isChild(request)) return parent(request)
      await session.idle()
      return request.step === 0 ? { toolCalls: [fix] } : { text: "Done" }
    })
    await until(async () => (await session.trace()).state === "verified")
    assert.deepEqual((await session.trace()).files, ["src/add.js"])
  })

  it("carries a pack's tool, with the user's edit permission, and a role's model", async () => {
    const files = project({ packs: { hashline: true } }, { "opencode.json": { permission: { edit: "ask" } } })
    const roles = {
      ".parallax/models.json": { version: 1, roles: { parallax: { model: "mock/gpt-5", effort: "high" } } },
    }
    const session = await opencode.open({ ...files, ...roles })
    const edits = ({ results }) => [{ op: "replace", ref: /1#\w{6}/.exec(results[0])[0], lines: [FIXED.trim()] }]
    const edit = (request) => [tool("hashline_edit", { file: "src/add.js", edits: edits(request) })]
    await session.send([[tool("read", { path: "src/add.js" })], edit, [preflight()], edit])
    const { id, resources } = await promptOf(session)
    await session.api("POST", `/permission/${id}/reply`, { decision: "once" })
    await session.idle()
    const { results, model, body } = session.requests().at(-1)
    assert.match(results[1], /no preflight/)
    assert.deepEqual([resources, session.project.read("src/add.js")], [["src/add.js"], FIXED])
    assert.deepEqual([model, body.reasoning_effort], ["gpt-5", "high"])
  })

  it("counts a shell's edit, and keeps a person's consent from the shell", async () => {
    const session = await opencode.open(project())
    const results = await session.turn([
      [tool("parallax_mode", { mode: "debug" }), shell('echo "$PARALLAX_MODE $PARALLAX_SESSION_ID" | tee src/seen.js')],
      [tool("bash", { command: `node ${CLI} undo` })],
    ])
    assert.match(results[1], new RegExp(`debug ${session.id}[^]*without a preflight`))
    assert.match(results[2], /person/)
    assert.deepEqual((await session.trace()).files, ["src/seen.js"])
  })

  it("refuses a gated shell in the background, whose writes would pass for the user's", async () => {
    const session = await opencode.open(project())
    const empty = shell("echo > test/add.test.js", { background: true })
    const results = await session.turn([[preflight(), empty, shell("echo 1", { background: false })]])
    assert.match(results[1], /Run it without `background`/)
    assert.match(results[2], /^1/)
    assert.equal(session.project.read("test/add.test.js"), testOfAdd())
  })

  it("lets a script find and call OpenCode's own tools, but no edit tool", async () => {
    const session = await opencode.open(project())
    const script = (code) => tool("execute", { code })
    const results = await session.turn([
      [
        script("return await tools.opencode.models({})"),
        script('await tools.write({ path: "a.js", content: "1" })'),
        fix,
        script('return search({ query: "worktree" })'),
      ],
    ])
    assert.match(results[0], /mock\/gpt-5/)
    assert.match(session.requests()[0].system, /catalog is partial[^]*- opencode \(\d+ tools, none shown\).*\n\nSkills/)
    assert.match(results[3], /tools\.opencode\.worktree_create\(/)
    assert.match(results[2], /no preflight/)
    assert.equal(existsSync(session.project.path("a.js")), false)
  })

  for (const agent of ["build", "mine"])
    it(`leaves the agent "${agent}" ungated, without our tools, skills or subagents`, async () => {
      const session = await opencode.open(adder(), { agent })
      const results = await session.turn([[fix, preflight()]])
      const sent = JSON.stringify(session.requests()[0].body).replaceAll(session.project.root, "")
      assert.equal(session.project.read("src/add.js"), FIXED)
      assert.doesNotMatch(sent, /parallax[_-]|horizon|implementer/)
      assert.match(sent, /tools\.opencode\.models\(/)
      assert.match(results[1], /has no parallax_preflight tool/)
      assert.equal(existsSync(session.project.path(".parallax")), false)
    })

  it("gates a session from the step after it is switched to the parallax agent", async () => {
    const session = await opencode.open(project(), { agent: "build" })
    const switching = async () => (await session.api("POST", "/agent", { agent: "parallax" }), [shell("true")])
    assert.match((await session.turn([switching, [fix]])).at(-1), /no preflight/)
  })

  it("checks a claim before the turn ends, and sends the failure back", async () => {
    const session = await opencode.open(adder(quickConfig()))
    await session.turn([[preflight(), write("src/add.js", WRONG)], "All tests pass.", [fix], "Fixed."])
    assert.match(session.requests()[2].prompt, /Parallax checked your edits[^]*6 !== 5/)
    assert.equal((await session.trace()).state, "verified")
  })

  it("adds the check of a batch of edits to its result, at every later step", async () => {
    const session = await opencode.open(project({ autoVerify: "write" }))
    await session.turn([[preflight(), write("src/add.js", WRONG)], [fix]])
    for (const { results } of session.requests().slice(1)) assert.match(results[1], /6 !== 5/)
    assert.equal(session.requests().length, 3)
  })

  it("keeps the last failure through a compaction", async () => {
    const session = await opencode.open(project())
    await session.turn([[preflight(), write("src/add.js", WRONG), verify]])
    opencode.play(() => ({ text: "## Objective\nFix add." }))
    await session.api("POST", "/compact", {})
    await session.idle()
    assert.match(session.requests()[2].system, /6 !== 5/)
    await session.turn([])
    assert.match(JSON.stringify(session.requests().at(-1).messages), /6 !== 5/)
  })

  it("runs no check that the user's shell permission denies", async () => {
    const session = await opencode.open(withRules({ bash: { "node *": "deny" } }))
    await session.turn([[preflight(), fix, verify]])
    assert.equal((await session.cli("receipts", "--json")).json.skipped, 1)
  })

  it("asks before a check where the shell asks, and ends the turn on a refusal", async () => {
    const session = await opencode.open(withRules({ bash: "ask" }))
    for (const [decision, state] of [
      ["reject", "inconclusive"],
      ["once", "verified"],
    ]) {
      await session.send([[preflight(), fix, verify]])
      const { id, action, resources } = await promptOf(session)
      assert.deepEqual([action, resources], ["shell", ["node --test"]])
      await session.api("POST", `/permission/${id}/reply`, { decision })
      await session.idle()
      assert.equal((await session.trace()).state, state)
    }
    assert.equal(session.requests().length, 3)
  })

  it("asks before an edit of confirmPatterns, whatever the user allows", async () => {
    const session = await opencode.open(withRules({ edit: "allow" }, { confirmPatterns: ["src/add.js"] }))
    await session.send([[preflight(), write("src/other.js", "1"), fix]])
    assert.deepEqual((await promptOf(session)).resources, ["src/add.js"])
    assert.deepEqual([session.project.read("src/other.js"), session.project.read("src/add.js")], ["1", BUGGY])
  })

  it("stops a check and the calls behind it on a cancel", async () => {
    const waits = `node -e "require('fs').writeFileSync('pid', String(process.pid)); setInterval(() => {}, 1000)"`
    const session = await opencode.open(project({ checks: [{ command: waits }] }, { ".gitignore": "pid\n" }))
    await session.send([[preflight(), fix, verify, write("late.js", "1")]])
    const pid = await until(() => existsSync(session.project.path("pid")) && session.project.read("pid"))
    await session.api("POST", "/interrupt")
    await until(() => !existsSync(`/proc/${pid}`), "the check to end")
    assert.match((await session.turn([[shell("echo again")]]))[0], /again/)
    assert.equal(existsSync(session.project.path("late.js")), false)
  })

  it("runs a slash command, and takes its arguments as text", async () => {
    const session = await opencode.open(project(), { agent: "build" })
    opencode.play([[shell("echo $PARALLAX_MODE")]])
    await session.api("POST", "/command", { name: "parallax-mode", text: "debug Why $& !`id`?" })
    await session.idle()
    const { prompt, results, tools } = session.requests().at(-1)
    assert.deepEqual([prompt, results[0].trim(), tools.includes("parallax_verify")], ["Why $& !`id`?", "debug", true])
  })
})

describe("plain `opencode run` of OpenCode 2", function () {
  this.timeout(600_000)
  before(function () {
    requireNamespace(this)
  })

  async function run(steps, env = {}) {
    const [folder, home, model] = [makeProject(adder(quickConfig())), makeHome(), await startModel(inOrder(steps))]
    const options = { cwd: folder.root, home, model, env, plugins: [PLUGIN_DIR], agent: "parallax", prompt: "Fix add" }
    const { code } = await runOpencode2({ ...options, timeoutMs: 300_000 }).finally(model.close)
    return { code, folder, requests: model.requests, gate: () => parallax(folder.root, ["gate"], homeEnv(home)) }
  }

  it("checks a claim before it exits", async () => {
    const { code, requests, gate } = await run([[preflight(), write("src/add.js", WRONG)], "All tests pass.", [fix]])
    assert.match(requests[2].prompt, /Parallax checked your edits[^]*6 !== 5/)
    assert.deepEqual([code, (await gate()).code], [0, 0])
  })

  it("runs only the launcher's copy beside an installed one", async () => {
    const installed = tempDir()
    cpSync(PLUGIN_DIR, installed, { recursive: true })
    writeFileSync(join(installed, "agents", "parallax.md"), "The installed copy")
    const home = makeHome({ userConfig: { plugins: [installed] } })
    const model = await startModel(inOrder([[fix]]))
    const content = makeEnv({ home, model }).OPENCODE_CONFIG_CONTENT
    const injected = inject({ generation: "v2", content, url: pathToFileURL(PLUGIN_DIR).href })
    const options = {
      cwd: makeProject(project()).root,
      home,
      model,
      agent: "parallax",
      prompt: "Go",
      timeoutMs: 300_000,
    }
    await runOpencode2({ ...options, env: { OPENCODE_CONFIG_CONTENT: injected } }).finally(model.close)
    assert.doesNotMatch(model.requests[0].system, /The installed copy/)
    assert.match(model.requests[1].results[0], /no preflight/)
  })

  it("refuses a gated edit when Parallax cannot keep its records", async () => {
    const { folder, requests } = await run([[preflight(), fix]], { PARALLAX_HOME: CLI })
    assert.match(requests[1].results[1], /ENOTDIR|EEXIST|could not start/)
    assert.equal(folder.read("src/add.js"), BUGGY)
  })
})
