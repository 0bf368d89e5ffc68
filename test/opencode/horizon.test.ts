import assert from "node:assert/strict"
import { once } from "node:events"
import { readdirSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { execa } from "execa"
import { CLI, parallax } from "../support/cli"
import { feature, shop } from "../support/horizon"
import { begin, builds, plan, roleOf, roles, story } from "../support/horizon-story"
import { startModel } from "../support/model"
import { makeEnv, makeHome, opencodeBinary } from "../support/opencode"
import { descendantsOf } from "../support/process"
import { makeProject } from "../support/project"
import { bash, tool, useOpencode } from "../support/sessions"
import { until } from "../support/wait"

const linesOf = ({ features }) => features.map(({ id, status, attempts }) => `${id} ${status} ${attempts}`)
const hangs = ({ signal }) => once(signal, "abort")
/** Long enough for a continuation that should not be sent to show. */
const quiet = () => sleep(1000)

describe("Horizon in OpenCode", function () {
  this.timeout(300_000)
  const config = {
    snapshot: false,
    permission: { bash: { "*": "allow", "deploy*": "ask" } },
    provider: { mock: { models: { dear: { cost: { input: 5000, output: 0 } } } } },
  }
  const opencode = useOpencode({ config })

  async function open(horizon = {}, agent = "horizon") {
    const session = await opencode.open(shop(horizon), { agent })
    const status = async () => (await session.cli("horizon", "status", "--json")).json
    const asked = (role) => session.requests().filter((request) => roleOf(request) === role)
    return { ...session, status, asked }
  }

  it("gives each feature of a plan its true outcome, and goes on when a person unblocks one", async () => {
    const session = await open()
    const results = await session.turn(story())
    assert.match(results.at(-1), /is blocked, with 3 of 4 features/)
    const status = await session.status()
    assert.equal(status.status, "blocked")
    assert.deepEqual(linesOf(status), ["cart completed 2", "tax completed 2", "pay blocked 1", "mail completed 2"])
    assert.deepEqual(readdirSync(session.project.path("src")), ["cart.js", "index.js", "mail.js", "tax.js"])
    assert.equal(session.asked("supervisor").length, 3)
    const cost = ["cost", "--by", "plan", "--opencode", opencodeBinary(), "--json"]
    const { by } = (await parallax(session.project.root, cost, opencode.server.env)).json
    assert.deepEqual(
      by.plan.map(({ calls }) => calls),
      [session.requests().length],
    )
    const briefs = session
      .asked("worker")
      .map(({ prompt }) => prompt)
      .join("\n")
    for (const failure of [/cart.js is broken/, /sent it back: My view of tax/, /changed nothing/])
      assert.match(briefs, failure)

    const toolsOf = (role) => session.asked(role)[0].tools
    const among = (role, pattern) =>
      toolsOf(role)
        .filter((name) => pattern.test(name))
        .sort()
    assert.deepEqual(among("supervisor", /edit|write$|bash|task|parallax/), ["parallax_debate"])
    assert.deepEqual(among("worker", /horizon|task|question|debate|mode/), [])
    assert.deepEqual(among("auditor", /edit|write|bash|task|parallax|horizon/), ["horizon_feature"])

    await session.cli("horizon", "unblock", "pay")
    await until(
      () => session.asked("supervisor").at(-1).results.at(-1)?.includes("is completed, with 4 of 4"),
      "the plan's end",
      200_000,
    )
    assert.equal((await session.trace()).state, "verified")
  })

  it("stops at a cancel and at a rejected permission, and goes on only when asked", async () => {
    const session = await open()
    let act = hangs
    const script = (calls) => roles({ supervisor: ({ step }) => step === 0 && calls, worker: (task) => act(task) })
    const first = session.turn(script(begin([feature("a")])))
    const worker = await until(() => session.asked("worker")[0], "a worker", 200_000)
    await session.api("POST", `/session/${session.id}/abort`)
    await first
    await until(() => worker.signal.aborted)
    await session.turn(script("Because you asked."))
    await quiet()
    assert.deepEqual([(await session.status()).pause.kind, session.requests().length], ["cancelled", 3])

    act = () => [bash("deploy now")]
    // It calls `run` twice, and the second call has no word from the user behind it.
    const second = session.turn(script([plan("run"), plan("run")]))
    const [{ id }] = await until(
      async () => (await session.api("GET", "/permission")).filter(Boolean).length && session.api("GET", "/permission"),
    )
    await session.api("POST", `/permission/${id}/reply`, { reply: "reject", message: "Not now" })
    assert.match((await second).at(-1), /Only the user can ask to go on/)
    const status = await session.status()
    assert.deepEqual([status.status, status.pause.kind, ...linesOf(status)], ["paused", "permission", "a running 1"])
  })

  it("cuts into a worker that never stops", async () => {
    const session = await open({ planBudget: { cost: 2 }, models: { worker: "mock/dear" } })
    await session.turn(
      roles({
        supervisor: ({ step }) => step === 0 && begin([feature("a")]),
        worker: () => [tool("read", { filePath: `src/${Math.random()}` })],
      }),
    )
    const { pause, spent } = await session.status()
    assert.equal(pause.kind, "budget")
    assert.ok(spent.cost >= 2 && spent.cost <= 2.5, `It spent ${spent.cost}`)
  })

  it("takes over from the parallax agent in horizon mode, and goes on by itself when idle", async () => {
    const session = await open({}, "parallax")
    await session.turn([[tool("parallax_mode", { mode: "horizon" })]])
    assert.deepEqual(
      session.requests()[0].tools.filter((name) => name.startsWith("horizon")),
      [],
    )
    await session.turn(
      roles({
        supervisor: ({ step, prompt }) =>
          step === 0 && (prompt.includes("goes on") ? [plan("run")] : begin([feature("a")]).slice(0, 2)),
      }),
    )
    await until(() => session.requests().at(-1).results.at(-1)?.includes("is completed"), "the plan's end", 200_000)
  })
})

describe("parallax horizon run", function () {
  this.timeout(900_000)

  it("outlives OpenCode being killed under a worker and under an auditor", async () => {
    const project = makeProject(shop())
    const toKill = new Set(["worker b", "auditor b"])
    let cli
    const script = roles({
      supervisor: ({ step, prompt }) =>
        step === 0 && begin([feature("a"), feature("b")]).slice(prompt.includes("goes on") ? 2 : 0),
      worker: ({ id, step }) => step === 0 && builds(id).slice(0, 2),
    })
    const model = await startModel((request) => {
      const role = roleOf(request)
      if (
        request.step === Number(role === "worker") &&
        toKill.delete(`${role} ${/feature (\w+):/.exec(request.prompt)?.[1]}`)
      ) {
        for (const { pid, command } of descendantsOf(cli.pid))
          if (command.includes(" run --agent")) process.kill(pid, "SIGKILL")
        return hangs(request)
      }
      return script(request)
    })
    try {
      const env = makeEnv({ home: makeHome(), model, config: { snapshot: false } })
      const args = [CLI, "horizon", "run", "Open the shop", "--json", "--opencode", opencodeBinary()]
      cli = execa(process.execPath, args, { cwd: project.root, env, extendEnv: false, reject: false })
      const { exitCode, stdout, stderr } = await cli
      assert.equal(exitCode, 0, stdout + stderr)
      assert.deepEqual([toKill.size, ...linesOf(JSON.parse(stdout))], [0, "a completed 1", "b completed 1"])
      assert.match(stderr, /Budget for the plan: \$20.00[^]*b Feature b: completed/)
      assert.equal(
        model.requests.filter(({ prompt, step }) => step === 0 && prompt.startsWith("Build feature a")).length,
        1,
      )
      assert.equal((await parallax(project.root, ["horizon", "list", "--json"], env)).json.plans.length, 1)
      assert.equal(
        (await parallax(project.root, ["horizon", "approve"], { ...env, PARALLAX_SESSION_ID: "ses_a" })).code,
        2,
      )
    } finally {
      await model.close()
    }
  })
})
