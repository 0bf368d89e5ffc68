// Horizon without OpenCode: the real driver, engine, files and check, with functions in the place of agents.
import { randomUUID } from "node:crypto"
import { thisProcess } from "../../src/base/process/owner"
import { Engine } from "../../src/engine/engine"
import { NO_SPEND } from "../../src/protocol/horizon"
import { runPlan } from "../../src/runs/horizon/run"
import { agentIn } from "./engine"
import { contextOf, FakeHost } from "./fake-host"
import { makeProject } from "./project"

const RIGHTS = { env: process.env, rules: [{ pattern: "*", action: "allow" }] }
export const DEAD = { pid: process.pid, started: "before this process" }
if (process.platform !== "linux") DEAD.pid = 2 ** 22 + 1

/** The check fails while any file of src/ says BROKEN, and covers nothing outside that folder. */
export const shop = (horizon = {}, files = {}) => ({
  ".parallax/config.json": { checks: [{ command: "node check.js", files: ["src/**"] }], horizon },
  "check.js": `const fs = require("fs")
for (const name of fs.readdirSync("src"))
  if (fs.readFileSync("src/" + name, "utf8").includes("BROKEN")) throw new Error(name + " is broken")
`,
  "src/index.js": "// one\n// two\n// three\n// four\n// five\n",
  ...files,
})

export const feature = (id, more = {}) => ({ id, name: `Feature ${id}`, criteria: `src/${id}.js exists`, ...more })

export async function build(agent, files) {
  await agent.preflight()
  await agent.edit(files)
}
const buildsIt = ({ agent, id }) => build(agent, { [`src/${id}.js`]: `// ${id}\n` })

export async function startPlan(features, { config = {}, files = {}, init = {} } = {}) {
  const project = makeProject(shop(config, files))
  const rig = {
    project,
    engine: await Engine.open(project.root),
    id: "",
    briefs: [],
    ...{ plan, tool, run, step, claim, view, statuses },
  }
  async function tool(name, args, session = "ses_boss") {
    return (await rig.engine.agents[name]({ session, agent: "horizon", request: randomUUID(), args })).text
  }
  function plan(args) {
    return tool("horizonPlan", args)
  }
  function view() {
    return rig.engine.horizon.view(rig.id)
  }
  async function statuses() {
    return (await view()).plan.features.map(({ id, status, attempts }) => `${id} ${status} ${attempts.length}`)
  }
  async function claim({ owner = thisProcess(), askedAt = 0, session = "ses_boss" } = {}) {
    const running = { id: rig.id, run: randomUUID() }
    await rig.engine.agents.claimPlan({ ...running, session, owner, askedAt })
    return running
  }

  /** `work` and `audit` may return a `failure`, the `usage` of each model call, or `killed` to end with no word. */
  async function act(session, { work = buildsIt, audit = () => ({ verdict: "accept" }) }, call = undefined) {
    const { role, feature: id, prompt } = rig.briefs.at(-1)
    const attempt = (await view()).plan.features.find((one) => one.id === id)?.attempts.length
    const agent = agentIn(project, rig.engine.agents, { session })
    if (role === "worker") await agent.startTurn()
    const done = (await (role === "worker" ? work : audit)({ agent, id, attempt, prompt, call })) ?? {}
    const { verdict, scores } = done
    if (verdict)
      await tool("horizonFeature", { action: "audit", id, verdict, scores, summary: `Verdict on ${id}` }, session)
    if (role === "worker") await agent.endTurn()
    return done
  }

  /** One step of the engine with no driver, for a process that dies right after it. */
  async function step(running, agents) {
    const api = rig.engine.agents
    const next = await api.nextPlanStep({ ...running, ...RIGHTS })
    if (next.type !== "child") return next
    rig.briefs.push(next)
    const session = `ses_${randomUUID()}`
    const calling = { ...running, call: randomUUID() }
    await api.seatPlanChild({ ...calling, role: next.role, feature: next.feature, session })
    const { killed } = await act(session, agents)
    if (!killed) await api.endPlanChild({ ...calling, total: NO_SPEND, text: "All tests pass.", failure: null })
    return next
  }

  async function run(agents = {}, { askedAt = 0, session = "ses_boss", call = {}, settings = {} } = {}) {
    const thrown = []
    async function play(child) {
      const { failure, usage = [undefined] } = await act(child.session, agents, child).catch((error) => {
        thrown.push(error)
        throw error
      })
      for (const one of usage) await child.step(one)
      return failure ?? "All tests pass."
    }
    const context = contextOf(rig.engine, new FakeHost(play, settings), (_method, _params, result) => {
      if (result?.type === "child") rig.briefs.push(result)
    })
    const text = await runPlan(
      context,
      { session, signal: undefined, askToRun: undefined, ...call },
      { id: rig.id, askedAt },
    )
    // The driver would make a pause of a failed assertion.
    if (thrown.length > 0) throw thrown[0]
    return text
  }

  rig.id = /^Plan (\w+)/.exec(await plan({ action: "init", goal: "A shop", ...init }))[1]
  await plan({ action: "write", milestones: features[0].features ? features : [{ name: "All", features }] })
  return rig
}
