import assert from "node:assert/strict"
import { once } from "node:events"
import { execa } from "execa"
import { CLI, parallax } from "../support/cli"
import { PROVIDERS } from "../support/debate"
import { feature, shop } from "../support/horizon"
import { begin, builds, plan, roleOf, roles, trespass } from "../support/horizon-story"
import { startModel } from "../support/model"
import { makeEnv, makeHome, opencodeBinary } from "../support/opencode"
import { descendantsOf } from "../support/process"
import { makeProject } from "../support/project"
import { bash, tool, useOpencode, write } from "../support/sessions"
import { until } from "../support/wait"

const linesOf = ({ features }) => features.map(({ id, status, attempts }) => `${id} ${status} ${attempts}`)
const hangs = ({ signal }) => once(signal, "abort")

describe("Horizon in OpenCode", function () {
  this.timeout(300_000)
  const config = {
    snapshot: false,
    permission: { bash: { "*": "allow", "deploy*": "ask" } },
    provider: { mock: { models: { ...PROVIDERS.provider.mock.models, dear: { cost: { input: 5000, output: 0 } } } } },
  }
  const opencode = useOpencode({ config })

  async function open(horizon = {}, agent = "horizon") {
    const session = await opencode.open(shop(horizon), { agent })
    const status = async () => (await session.cli("horizon", "status", "--json")).json
    const asked = (role) => session.requests().filter((request) => roleOf(request) === role)
    /** A worker's prompt is known to the instance of its own folder. */
    async function answer(reply) {
      const { directory } = (await session.api("GET", `/session/${session.id}/children`))[0]
      const api = (method, path, body = undefined) =>
        opencode.server.api(method, `${path}?directory=${encodeURIComponent(directory)}`, body)
      const { id } = await until(async () => (await api("GET", "/permission"))[0], "a permission prompt")
      await api("POST", `/permission/${id}/reply`, reply)
    }
    const ended = (pattern) =>
      until(() => pattern.test(session.requests().at(-1)?.results.at(-1)), String(pattern), 200_000)
    return { ...session, status, asked, answer, ended }
  }

  it("stops at a cancel and at a rejected permission, and goes on only when asked", async () => {
    const session = await open()
    let act = hangs
    const script = (calls) => roles({ supervisor: ({ step }) => step === 0 && calls, worker: (task) => act(task) })
    const first = session.turn(script(begin([feature("a")])))
    const worker = await until(() => session.asked("worker")[0], "a worker", 200_000)
    await session.api("POST", `/session/${session.id}/abort`)
    await first
    await until(() => worker.signal.aborted)
    await until(async () => (await session.status()).pause?.kind === "cancelled")

    act = () => [bash("deploy now")]
    // It calls `run` twice, and the second call has no word from the user behind it.
    const second = session.turn(script([plan("run"), plan("run")]))
    await until(async () => /Waiting for your permission/.test((await session.status()).detail), "the wait to show")
    await session.answer({ reply: "reject", message: "Not now" })
    assert.match((await second).at(-1), /Only the user can ask to go on/)
    const status = await session.status()
    assert.deepEqual([status.status, status.pause.kind, ...linesOf(status)], ["paused", "permission", "a running 1"])
  })

  it("keeps a worker's tools and shell out of the user's folder, and ends what it leaves running", async () => {
    const session = await open()
    const play = trespass(session.project, { write, shell: bash })
    await session.turn(play.script)
    await play.check(session.requests())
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

  it("obeys approve, pause and resume on the command line", async () => {
    const session = await open()
    let act = hangs
    const supervisor = ({ step, prompt }) =>
      step === 0 && begin([feature("a")], { autonomy: "manual" }).slice(prompt.includes("goes on") ? 2 : 0)
    assert.match((await session.turn(roles({ supervisor, worker: (task) => act(task) }))).at(-1), /approve Feature a/)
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
        step === 0 &&
        begin([feature("a"), feature("b", { dependsOn: ["a"] })]).slice(prompt.includes("goes on") ? 2 : 0),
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
