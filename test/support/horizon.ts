// Horizon's loop without OpenCode: the real engine, files and check, with functions in the place of models.
import { randomUUID } from "node:crypto"
import { thisProcess } from "../../src/base/process/owner"
import { Engine } from "../../src/engine/engine"
import { NO_SPEND } from "../../src/protocol/horizon"
import { agentIn } from "./engine"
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

  /** `work` and `audit` may return `{ failure }`, `{ total }`, or `{ killed }` to end with no word. */
  async function step(running, { work = buildsIt, audit = () => ({ verdict: "accept" }) }) {
    const api = rig.engine.agents
    const next = await api.nextPlanStep({ ...running, ...RIGHTS })
    if (next.type !== "child") return next
    rig.briefs.push(next)
    const { role, feature: id, prompt } = next
    const session = `ses_${randomUUID()}`
    const calling = { ...running, call: randomUUID() }
    await api.seatPlanChild({ ...calling, role, feature: id, session })
    const attempt = (await view()).plan.features.find((one) => one.id === id)?.attempts.length
    const agent = agentIn(project, api, { session })
    if (role === "worker") await agent.startTurn()
    const done = (await (role === "worker" ? work : audit)({ agent, id, attempt, prompt })) ?? {}
    const { verdict, scores, killed, failure = null, total = {} } = done
    if (verdict)
      await tool("horizonFeature", { action: "audit", id, verdict, scores, summary: `Verdict on ${id}` }, session)
    if (role === "worker") await agent.endTurn()
    if (!killed)
      await api.endPlanChild({
        ...calling,
        total: { ...NO_SPEND, steps: 1, ...total },
        text: "All tests pass.",
        failure,
      })
    return next
  }
  async function run(models = {}, options = {}) {
    const running = await claim(options)
    for (;;) {
      const { type, text } = await step(running, models)
      if (type !== "end") continue
      await rig.engine.agents.releasePlan({ ...running, stop: null })
      return text
    }
  }

  rig.id = /^Plan (\w+)/.exec(await plan({ action: "init", goal: "A shop", ...init }))[1]
  await plan({ action: "write", milestones: features[0].features ? features : [{ name: "All", features }] })
  return rig
}
