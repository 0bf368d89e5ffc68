import assert from "node:assert/strict"
import { existsSync } from "node:fs"
import { adder, BUGGY, FIXED, quickConfig, WRONG } from "../support/adder"
import { bash, inOrder, preflight, receipt, tool, useOpencode, verify, write } from "../support/sessions"
import { until } from "../support/wait"

const fix = write("src/add.js", FIXED)
const project = (settings = {}, files = {}) => adder({ ...quickConfig({ autoVerify: "off", ...settings }), ...files })
const textOf = (request) => JSON.stringify(request.messages)

describe("the plugin in OpenCode", () => {
  const opencode = useOpencode({
    config: { provider: { mock: { models: { "gpt-5": {} } } }, agent: { parallax: { temperature: 0.25 } } },
    userConfig: { permission: { edit: { "db/locked.sql": "deny" } } },
  })

  it("runs a whole change in one model step, in the order given", async () => {
    const session = await opencode.open(project())
    const results = await session.turn([[fix], [preflight(), fix, verify, receipt()]])
    assert.match(results[0], /no preflight/)
    assert.match(results.at(-1), /Closed: full, 1 file\. State: verified/)
    const { state, decision, files } = await session.trace()
    assert.deepEqual([state, decision, files, session.requests().length], ["verified", "full", ["src/add.js"], 3])
  })

  it("refuses blank, missing and mistyped arguments", async () => {
    const session = await opencode.open(project())
    const bad = [preflight({ criteria: " \n" }), preflight({ ambiguity: "none" }), tool("parallax_receipt"), fix]
    const results = await session.turn([bad])
    const expected = [/criteria: is blank/, /ambiguity: .*"low"/, /decision: .*summary: /, /no preflight/]
    expected.forEach((pattern, index) => assert.match(results[index], pattern))
  })

  it("gates a patch by every file that it touches, a move's target too", async () => {
    const session = await opencode.open(project({ strictness: "standard", highRiskPatterns: ["src/auth/**"] }))
    const patch = (body) => tool("apply_patch", { patchText: `*** Begin Patch\n${body}\n*** End Patch` })
    const move = patch(`*** Update File: src/add.js\n*** Move to:src/auth/add.js\n@@\n-${BUGGY}+${FIXED.trim()}`)
    const model = { providerID: "mock", modelID: "gpt-5" }
    const results = await session.turn(
      [
        [patch("*** Add File: src/new.js\n+1"), move],
        [preflight(), move],
      ],
      { model },
    )
    assert.match(results[1], /no preflight/)
    assert.deepEqual((await session.trace()).files, ["src/add.js", "src/auth/add.js", "src/new.js"])
  })

  it("holds a subagent to its parent's change", async () => {
    const session = await opencode.open(project())
    const task = tool("task", { description: "Fix", prompt: "Subtask", subagent_type: "general" })
    const parent = inOrder([[task], [preflight(), task, verify]])
    const refusals = []
    await session.turn((request) => {
      if (!request.prompt.includes("Subtask")) return parent(request)
      refusals.push(...request.results)
      return request.step === 0 ? { toolCalls: [fix] } : { text: "Done" }
    })
    assert.match(refusals[0], /Ask the agent that started you/)
    const { state, files, session: id } = await session.trace()
    assert.deepEqual([state, files, id], ["verified", ["src/add.js"], session.id])
  })

  it("counts a shell's edit, and gives shells the session and the mode", async () => {
    const session = await opencode.open(project())
    const results = await session.turn([
      [tool("parallax_mode", { mode: "debug" }), bash('echo "$PARALLAX_MODE $PARALLAX_SESSION_ID" | tee src/seen.js')],
    ])
    assert.match(results[1], new RegExp(`debug ${session.id}[^]*without a preflight`))
    assert.deepEqual((await session.trace()).files, ["src/seen.js"])
  })

  it("leaves other agents ungated, without our tools or skills, and writes nothing for them", async () => {
    const session = await opencode.open(adder(), { agent: "build" })
    await session.turn([[fix]])
    const [request] = session.requests()
    assert.equal(session.project.read("src/add.js"), FIXED)
    assert.doesNotMatch(JSON.stringify(request.body).replaceAll(session.project.root, ""), /parallax[_-]/)
    assert.equal(existsSync(session.project.path(".parallax")), false)
  })

  it("registers the skills, and lets the user's agent settings win", async () => {
    const session = await opencode.open(project())
    const results = await session.turn([
      ["plan", "debug", "audit"].map((name) => tool("skill", { name: `parallax-${name}` })),
    ])
    ;[/Planning a change/, /Debugging from evidence/, /Analysis and audit/].forEach((title, n) =>
      assert.match(results[n], title),
    )
    assert.equal((await session.api("GET", "/agent")).find(({ name }) => name === "parallax").temperature, 0.25)
  })

  const hang = 'require("fs").writeFileSync("started.log", ""); setInterval(() => {}, 1000)'
  for (const [name, slow] of [
    ["check", verify],
    ["command", bash("node hang.js")],
  ]) {
    it(`never lands a call that was waiting behind a cancelled ${name}`, async () => {
      const session = await opencode.open(project({ checks: [{ command: "node hang.js" }] }, { "hang.js": hang }))
      const turn = session.turn([[preflight(), slow, fix]])
      await until(() => existsSync(session.project.path("started.log")))
      await session.api("POST", `/session/${session.id}/abort`)
      await turn
      await until(async () => (await session.trace()).state !== "checking")
      await session.turn([[bash("true")]])
      assert.equal(session.project.read("src/add.js"), BUGGY)
      if (name === "check") assert.equal((await session.trace()).state, "inconclusive")
    })
  }

  it("keeps the last failure before the model across turns and compaction, until a check passes", async () => {
    const session = await opencode.open(project())
    await session.turn([[preflight(), write("src/add.js", WRONG), verify]])
    await session.turn(["Thinking."])
    assert.match(session.requests().at(-1).prompt, /6 !== 5/)
    opencode.play(["A summary that forgets it."])
    await session.api("POST", `/session/${session.id}/summarize`, { providerID: "mock", modelID: "m" })
    await session.turn([[fix, verify]])
    assert.match(textOf(session.requests().at(-2)), /6 !== 5/)
    await session.turn(["Fine."])
    assert.doesNotMatch(session.requests().at(-1).prompt, /failed/)
  })

  it("checks a turn that ends on a claim, and sends the failure back once", async () => {
    const session = await opencode.open(project({ autoVerify: "turn" }))
    const again = write("src/add.js", `${WRONG}// again\n`)
    await session.turn([[preflight(), write("src/add.js", WRONG)], "All tests pass.", [again], "Now they do."])
    await until(async () => (await session.cli("receipts", "--json")).json.fail === 2)
    await session.turn(["Bye."])
    const prompts = session.requests().filter(({ step }) => step === 0)
    assert.deepEqual(
      prompts.map(({ prompt }) => prompt.startsWith("Parallax checked")),
      [false, true, false],
    )
    assert.ok(prompts[1].tools.includes("parallax_verify"))
    assert.equal((await session.trace()).state, "failed")
  })

  it("checks once after each batch of edits when asked to", async () => {
    const session = await opencode.open(project({ autoVerify: "write" }))
    const results = await session.turn([[preflight(), write("src/b.js", ""), fix], [receipt()]])
    assert.match(results[2], /Parallax checked your edits[^]*State: verified/)
    assert.match(results[3], /Closed: full/)
    assert.equal((await session.cli("receipts", "--json")).json.total, 1)
  })

  it("takes a slash command as the user's choice of mode", async () => {
    const session = await opencode.open(project({ strictness: "relaxed" }))
    opencode.play([[tool("parallax_mode", { mode: "build" }), fix]])
    await session.api("POST", `/session/${session.id}/command`, { command: "parallax-mode", arguments: "plan fix add" })
    const { prompt, results } = session.requests().at(-1)
    assert.match(prompt, /^fix add\n.*Mode: plan/)
    for (const result of results) assert.match(result, /The user set plan mode/)
  })

  describe("permissions", () => {
    const withRules = (permission) => project({}, { "opencode.json": { permission } })

    it("does not grant an edit that the user denies", async () => {
      const session = await opencode.open(
        withRules({ edit: { "*": "allow", "src/*": "deny" }, bash: { "node *": "deny" } }),
      )
      const results = await session.turn([[preflight(), fix, verify]])
      assert.equal(session.project.read("src/add.js"), BUGGY)
      assert.match(results[2], /skipped[^]*bash permission/)
    })

    it("leaves confirmPatterns to OpenCode's prompt, keeps the user's deny, and tells any agent of an undo", async () => {
      const session = await opencode.open(quickConfig({ confirmPatterns: ["*.sql"] }), { agent: "build" })
      const { project, api } = session
      const turn = session.turn([[write("a.txt", "a\n")], [write("db/locked.sql", "1")], [write("db/b.sql", "2")]])
      const asked = await until(async () => (await api("GET", "/permission"))[0])
      assert.deepEqual([asked.patterns, existsSync(project.path("db"))], [["db/b.sql"], false])
      await api("POST", `/permission/${asked.id}/reply`, { reply: "once" })
      assert.match((await turn)[1], /rule which prevents/)
      assert.deepEqual([project.read("db/b.sql"), existsSync(project.path("db/locked.sql"))], ["2", false])

      assert.equal((await session.cli("undo", "a.txt", "--yes")).code, 0)
      await session.turn([])
      assert.match(session.requests().at(-1).prompt, /The user undid these edits in a\.txt/)
    })

    it("asks before a check, records a refusal as skipped, and asks no more once approved", async () => {
      const session = await opencode.open(withRules({ bash: "ask" }))
      async function answer(reply, steps) {
        const turn = session.turn(steps)
        const asked = await until(async () => (await session.api("GET", "/permission"))[0])
        assert.deepEqual(asked.patterns, ["node --test"])
        await session.api("POST", `/permission/${asked.id}/reply`, { reply })
        await turn
      }
      await answer("reject", [[preflight(), verify, fix]])
      assert.equal(session.project.read("src/add.js"), BUGGY)
      await answer("once", [[fix, verify], [verify]])
      const { skipped, pass } = (await session.cli("receipts", "--json")).json
      assert.deepEqual([skipped, pass], [1, 2])
    })
  })
})
