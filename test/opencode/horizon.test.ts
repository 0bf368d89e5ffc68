import assert from "node:assert/strict"
import { once } from "node:events"
import { readdirSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { execa } from "execa"
import { CLI, parallax } from "../support/cli"
import { PROVIDERS, setFile } from "../support/debate"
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
    permission: { bash: { "*": "allow", "deploy*": "ask" }, read: { "*": "allow", "*secret*": "ask" } },
    provider: { mock: { models: { ...PROVIDERS.provider.mock.models, dear: { cost: { input: 5000, output: 0 } } } } },
  }
  const opencode = useOpencode({ config })

  async function open(horizon = {}, agent = "horizon") {
    const session = await opencode.open(shop(horizon, setFile()), { agent })
    const status = async () => (await session.cli("horizon", "status", "--json")).json
    const asked = (role) => session.requests().filter((request) => roleOf(request) === role)
    const prompted = () => until(async () => (await session.api("GET", "/permission"))[0], "a permission prompt")
    const answer = async (reply) => session.api("POST", `/permission/${(await prompted()).id}/reply`, reply)
    const ended = (pattern) =>
      until(() => pattern.test(session.requests().at(-1)?.results.at(-1)), String(pattern), 200_000)
    return { ...session, status, asked, answer, ended }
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
    await session.answer({ reply: "reject", message: "Not now" })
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
    assert.deepEqual([spent.cost, session.asked("worker").length], [2, 4])
  })

  it("pauses when nobody answers a worker's permission prompt, and fails no attempt for it", async () => {
    // On a slow machine, early attempts run out before they get to ask.
    const session = await open({ attempts: 100, attemptBudget: { minutes: 0.05 } })
    await session.turn(
      roles({ supervisor: ({ step }) => step === 0 && begin([feature("a")]), worker: () => [bash("deploy")] }),
    )
    const { pause, features } = await session.status()
    assert.deepEqual([pause.reason, features[0].status], ["Nobody answered a permission prompt.", "running"])
  })

  it("asks no question under full autonomy, and goes on when a permission is granted after all", async () => {
    const session = await open()
    const questions = [{ question: "Which?", header: "Which", options: [{ label: "A", description: "A" }] }]
    const secret = [tool("read", { filePath: "secret" })]
    const steps = [[...begin([feature("a")]).slice(0, 2)], [tool("question", { questions })], secret, secret]
    const turn = session.turn(
      roles({
        supervisor: ({ step, prompt }) => (prompt.includes("goes on") ? step === 0 && [plan("run")] : steps[step]),
      }),
    )
    await session.answer({ reply: "reject", message: "Not that" })
    await until(async () => (await session.status()).pause?.kind === "permission")
    assert.match(session.requests()[2].results.at(-1), /autonomy is full/)
    await session.answer({ reply: "once" })
    await turn
    await session.ended(/is completed/)
  })

  it("counts a Hyperplan against the plan's budget, and pauses when a critic is cancelled", async () => {
    const session = await open({ planBudget: { cost: 0.002 } })
    const topic = "Add oauth, replication and a database migration"
    const harden = [tool("parallax_debate", { kind: "hyperplan", topic }), plan("run")]
    const script = (opening, critic) => {
      const others = roles({ supervisor: ({ step }) => opening[step] })
      return (request) => (request.model === "m" ? others(request) : critic(request))
    }
    const critics = () => session.requests().filter(({ model }) => model !== "m")
    const first = session.turn(script([begin([feature("a")]).slice(0, 2), ...harden.map((call) => [call])], hangs))
    await until(() => critics().length > 0)
    const [child] = await session.api("GET", `/session/${session.id}/children`)
    await until(async () => (await session.api("GET", "/session/status"))[child.id])
    await session.api("POST", `/session/${child.id}/abort`)
    assert.match((await first).at(-1), /The user cancelled it/)

    const reads = () => ({ toolCalls: [tool("read", { filePath: `src/${Math.random()}` })] })
    const results = await session.turn(script([[harden[0]]], reads))
    assert.match(results[0], /was interrupted/)
    const { spent } = await session.status()
    assert.ok(spent.cost >= 0.002 && spent.cost < 0.02, `It spent ${spent.cost}`)
    assert.equal(session.asked("worker").length, 0)
  })

  it("obeys approve, pause and resume on the command line", async () => {
    const session = await open()
    let act = hangs
    const supervisor = ({ step, prompt }) =>
      step === 0 && begin([feature("a")], { autonomy: "manual" }).slice(prompt.includes("goes on") ? 2 : 0)
    assert.match((await session.turn(roles({ supervisor, worker: (task) => act(task) }))).at(-1), /approve a/)
    await session.cli("horizon", "approve")
    const worker = await until(() => session.asked("worker")[0], "a worker", 200_000)
    await session.cli("horizon", "pause")
    await session.ended(/A person paused it/)
    assert.ok(worker.signal.aborted)

    act = ({ id, step }) => step === 0 && builds(id)
    assert.equal((await session.cli("horizon", "resume")).code, 0)
    await session.ended(/is completed/)
    assert.deepEqual(linesOf(await session.status()), ["a completed 1"])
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
    await session.ended(/is completed/)
  })
})

describe("parallax horizon run", function () {
  this.timeout(900_000)

  it("outlives OpenCode being killed under a worker and under an auditor, and Ctrl+C", async () => {
    const project = makeProject(shop())
    const toKill = new Set(["worker b", "auditor b", "final"])
    let cli
    const script = roles({
      supervisor: ({ step, prompt }) =>
        step === 0 && begin([feature("a"), feature("b")]).slice(prompt.includes("goes on") ? 2 : 0),
      worker: ({ id, step }) => step === 0 && builds(id).slice(0, 2),
    })
    const model = await startModel((request) => {
      const role = roleOf(request)
      if (request.prompt.startsWith("Audit final") && toKill.delete("final"))
        return (cli.kill("SIGINT"), hangs(request))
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
      const options = { cwd: project.root, env, extendEnv: false, reject: false }
      const horizon = (...args) =>
        (cli = execa(process.execPath, [CLI, "horizon", ...args, "--json", "--opencode", opencodeBinary()], options))
      const stopped = await horizon("run", "Open the shop")
      assert.deepEqual([stopped.exitCode, JSON.parse(stopped.stdout).pause.kind], [1, "person"])
      const { exitCode, stdout, stderr } = await horizon("resume", "--run")
      assert.equal(exitCode, 0, stdout + stderr)
      assert.deepEqual([toKill.size, ...linesOf(JSON.parse(stdout))], [0, "a completed 1", "b completed 1"])
      assert.match(stopped.stderr, /Budget for the plan: \$20.00[^]*b Feature b: completed/)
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
