// Every kind of run on one fake host, with agents that do honest work unless a test steps in.
import { Engine } from "../../src/engine/engine"
import { Runs } from "../../src/runs"
import { authorSays, CLAUDE, connected, GPT, panelReply, reviewerSays, setFile } from "./debate"
import { agentIn } from "./engine"
import { contextOf, FakeHost } from "./fake-host"
import { agentInCopy, build, shop } from "./horizon"
import { makeProject } from "./project"
import { withMessage } from "./task-story"

export const SESSION = "ses_user"

/** `stepIn(call)` comes first, and the agent works as usual if that gives nothing. */
export async function openRuns({ config = {}, files = {}, host: settings = {}, stepIn = (_call) => undefined } = {}) {
  const base = shop()
  const configured = { ".parallax/config.json": { ...base[".parallax/config.json"], ...config } }
  const project = makeProject({ ...base, ...setFile([CLAUDE, GPT]), ...configured, ...files })
  const engine = await Engine.open(project.root)
  const models = connected([CLAUDE, GPT])
  const host = new FakeHost(play, { connected: models, model: { id: models[0].id }, ...settings })
  const runs = new Runs(contextOf(engine, host), engine)
  const tool = (name, args, { session = SESSION, agent = "horizon" } = {}) =>
    engine.agents[name]({ session, agent, request: String(Math.random()), args })

  async function play(call) {
    if (call.text !== "Hello") return (await stepIn(call)) ?? workOf(call)
    await agentIn(project, engine.agents, call).startTurn()
    return "Hello."
  }

  async function workOf({ agent: name, session, text, model, title, folder }) {
    const agent = folder
      ? (await agentInCopy(folder, session, engine)).agent
      : agentIn(project, engine.agents, { session })
    if (text.startsWith("You are the Author")) return JSON.stringify(authorSays("PASS"))
    if (text.startsWith("You are the Reviewer")) return JSON.stringify(reviewerSays("PASS"))
    if (name.startsWith("parallax-")) return panelReply({ prompt: text, model: model.id }, { agree: true })
    if (text.includes("reply with a short plan")) return "# Plan\n\n1. Add a."
    if (name === "horizon-auditor") {
      const [, id] = /^Audit (?:feature )?(\w+)/.exec(text)
      await tool(
        "horizonFeature",
        { action: "audit", id, verdict: "accept", summary: "Good" },
        { session, agent: name },
      )
      return "Audited."
    }
    await agent.startTurn()
    await build(agent, { "src/a.js": "// a\n" })
    if (title?.startsWith("Go on with the goal")) {
      await agent.verify()
      await engine.goals.update((await engine.goals.get()).id, { status: "done" }, "agent")
    }
    await agent.endTurn()
    return withMessage("Add a")
  }

  /** A message of the user's, with its turn. */
  const say = () => host.turn(SESSION, { agent: "parallax", text: "Hello" })
  return { project, engine, host, runs, tool, say }
}
