import assert from "node:assert/strict"
import { once } from "node:events"
import { BUGGY, FIXED } from "../support/adder"
import { parallax } from "../support/cli"
import { makeEnv, opencodeBinary, PLUGIN_DIR, runOpencode } from "../support/opencode"
import { makeProject } from "../support/project"
import { bash, preflight, useOpencode, write } from "../support/sessions"
import { GUARDED, jobOf, OUTCOME, PLAN, taskProject, taskStory } from "../support/task-story"
import { until } from "../support/wait"

const CONFIG = { snapshot: false, permission: { bash: { "rm *": "ask" } } }

describe("the guided flow in OpenCode", function () {
  this.timeout(300_000)
  const opencode = useOpencode({ config: CONFIG })

  async function open(overrides = {}) {
    const session = await opencode.open(taskProject())
    opencode.play(taskStory(overrides))
    const task = async () => (await session.cli("task", "--json")).json
    return {
      ...session,
      task,
      command: (command, args = "") =>
        session.api("POST", `/session/${session.id}/command`, { command, arguments: args }),
      reaches: (status) => until(async () => (await task()).status === status && task(), status, 180_000),
    }
  }

  it("refuses every write before approval, and then runs to the receipt on the same prompt and tools", async () => {
    const early = [preflight(), write("src/add.js", FIXED), bash("echo x > src/add.js")]
    const session = await open({ plan: [early, PLAN], other: [[write("src/add.js", FIXED)], `${PLAN}\n4. Be brief.`] })
    await session.command("parallax", OUTCOME)
    await session.reaches("approval")
    assert.match(session.requests()[1].results.slice(1).join("\n"), /^(.*until the user approves.*\n?){2}$/)
    await session.api("POST", `/session/${session.id}/message`, {
      agent: "parallax",
      parts: [{ type: "text", text: "/task-approve" }],
    })
    await until(async () => (await session.task()).plan.endsWith("Be brief."))
    assert.equal(session.project.read("src/add.js"), BUGGY)
    const env = { PARALLAX_HOME: opencode.server.env.PARALLAX_HOME, PARALLAX_SESSION_ID: session.id }
    assert.match((await parallax(session.project.root, ["task", "approve"], env)).stderr, /Only a person/)

    await session.cli("task", "approve")
    const done = await session.reaches("done")
    assert.equal(session.project.read("src/add.js"), GUARDED)
    assert.deepEqual([done.receipt.state, done.crossVendorPass], ["verified", false])
    assert.match((await session.cli("task", "message")).stdout, /^Make add add numbers\n\nIt subtracted\.$/)
    const [reviewers, own] = [true, false].map((is) =>
      session.requests().filter((one) => (jobOf(one) === "review") === is),
    )
    assert.match(own.find((one) => jobOf(one) === "build" && one.step === 1).results[2], /State: verified/)
    assert.equal(reviewers.length, 4)
    assert.ok(reviewers.every(({ tools }) => !tools.some((name) => /write|edit|bash/.test(name))))
    assert.equal(new Set(own.map(({ system, body }) => JSON.stringify([system, body.tools]))).size, 1)
  })

  it("stops at Esc and at a rejected permission, and goes on after a restart only when told", async () => {
    const session = await open({ build: [({ signal }) => once(signal, "abort").then(() => "")] })
    void session.command("parallax", "--no-plan Fix add")
    await until(() => session.requests().length === 1)
    await session.api("POST", `/session/${session.id}/abort`)
    assert.match((await session.reaches("paused")).detail, /cancelled/)

    await session.restart()
    opencode.play(taskStory({ build: [[bash("rm README.md")]] }))
    assert.equal((await session.task()).status, "paused")
    void session.command("task-resume")
    const asked = await until(async () => (await session.api("GET", "/permission"))[0])
    await session.api("POST", `/permission/${asked.id}/reply`, { reply: "reject", message: "Keep it" })
    assert.match((await session.reaches("paused")).detail, /rejected a permission/)

    opencode.play(taskStory())
    await session.command("parallax")
    assert.equal((await session.reaches("done")).receipt.state, "verified")
  })

  it("only plans under `opencode run`, and the CLI takes it on from there", async () => {
    const { home, model } = opencode
    const project = makeProject(taskProject())
    opencode.play(taskStory())
    const run = await runOpencode({
      cwd: project.root,
      home,
      model,
      plugins: [PLUGIN_DIR],
      prompt: `/parallax ${OUTCOME}`,
    })
    assert.deepEqual([run.code, run.text, project.read("src/add.js")], [0, PLAN, BUGGY])
    assert.match(run.stderr, /Waiting for approval[^]*parallax task approve/)

    const cli = (...args) => parallax(project.root, ["task", ...args], makeEnv({ home, model, config: CONFIG }))
    assert.equal((await cli()).code, 1)
    await cli("approve")
    const done = await cli("resume", "--opencode", opencodeBinary())
    assert.match(done.stdout, /Done\. Verified[^]*same-vendor.*sent back once[^]*Nothing was committed/, done.stderr)
    assert.equal(done.code, 0)
  })
})
