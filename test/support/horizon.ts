// Horizon without OpenCode: the real driver, engine, files and check, with functions in the place of agents.
import { randomUUID } from "node:crypto"
import { existsSync, readdirSync } from "node:fs"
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
export const buildsIt = ({ agent, id }) => build(agent, { [`src/${id}.js`]: `// ${id}\n` })

/** As the instance of the plugin that OpenCode starts for a working copy. */
export async function agentInCopy(folder, session, { paths, workspace }) {
  const engine = await Engine.open(folder, {
    home: paths.home,
    gradesInBackground: workspace.options.gradesInBackground,
  })
  const copy = makeProject({}, { git: false, root: folder })
  return { engine, copy, agent: agentIn(copy, engine.agents, { session }) }
}

/** With a project that has a plan already, give no features. */
export async function startPlan(
  features,
  { config = {}, files = {}, init = {}, project = makeProject(shop(config, files)), host = {} } = {},
) {
  const rig = {
    project,
    engine: await Engine.open(project.root, host),
    id: "",
    briefs: [],
    ...{ plan, tool, run, step, claim, view, statuses, copies },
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
  function copies() {
    const folder = rig.engine.horizon.plans.pathOf(rig.id, "copies")
    return existsSync(folder) ? readdirSync(folder) : []
  }
  async function claim({ owner = thisProcess(), askedAt = 0, session = "ses_boss" } = {}) {
    const running = { id: rig.id, run: randomUUID() }
    await rig.engine.agents.claimPlan({ ...running, session, owner, askedAt })
    return running
  }

  /** `work` and `audit` may return a `failure`, the `usage` of each model call, or `killed` to end with no word. */
  async function act(session, brief, { work = buildsIt, audit = () => ({ verdict: "accept" }) }, call = undefined) {
    const { role, feature: id, prompt, folder } = brief
    const attempt = (await view()).plan.features.find((one) => one.id === id)?.attempts.length
    const { agent, copy, engine } = await agentInCopy(folder, session, rig.engine)
    if (role === "worker") await agent.startTurn()
    const done = (await (role === "worker" ? work : audit)({ agent, copy, engine, id, attempt, prompt, call })) ?? {}
    const { verdict, scores } = done
    const args = { action: "audit", id, verdict, scores, summary: `Verdict on ${id}` }
    if (verdict) await engine.agents.horizonFeature({ session, agent: "horizon-auditor", request: randomUUID(), args })
    if (role === "worker") await agent.endTurn()
    return done
  }

  /** One step of the engine with no driver, for a process that dies right after it. `pick` chooses whose. */
  async function step(running, agents = {}, pick = (features) => features[0]) {
    const api = rig.engine.agents
    const due = await api.duePlanWork(running)
    if (due.type !== "features") return due
    const next = await api.nextPlanStep({ ...running, ...RIGHTS, feature: pick(due.features) })
    if (next.type !== "child") return next
    rig.briefs.push(next)
    const session = `ses_${randomUUID()}`
    const calling = { ...running, call: randomUUID() }
    await api.seatPlanChild({ ...calling, role: next.role, feature: next.feature, session })
    const { killed } = await act(session, next, agents)
    if (!killed) await api.endPlanChild({ ...calling, total: NO_SPEND, text: "All tests pass.", failure: null })
    return next
  }

  async function run(agents = {}, { askedAt = 0, session = "ses_boss", call = {}, settings = {} } = {}) {
    const thrown = []
    async function play(child) {
      const brief = rig.briefs.findLast(({ folder }) => folder === child.folder)
      const { failure, usage = [undefined] } = await act(child.session, brief, agents, child).catch((error) => {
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

  if (!features) return Object.assign(rig, { id: (await rig.engine.horizon.view()).plan.setup.id })
  rig.id = /^Plan (\w+)/.exec(await plan({ action: "init", goal: "A shop", ...init }))[1]
  await plan({ action: "write", milestones: features[0].features ? features : [{ name: "All", features }] })
  return rig
}
