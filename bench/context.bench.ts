// What Parallax adds to every model request: the bytes of the system prompt and the tool definitions, as sent.
import assert from "node:assert/strict"
import { startModel } from "../test/support/model"
import { makeHome, PLUGIN_DIR, serveOpencode } from "../test/support/opencode"
import { hasNamespaces, runOpencode2 } from "../test/support/opencode2"
import { makeProject } from "../test/support/project"

// OpenCode picks its base prompt and its edit tools by the model's id.
const MODELS = ["claude-sonnet-4-5", "gpt-5", "gpt-5-codex", "gpt-4.1", "gemini-2.5-pro", "kimi-k2", "qwen3-coder"]
const FAILURE = "the-check-failed"
const PROJECT = {
  "package.json": { scripts: { test: "node check.js" } },
  "check.js": `console.error("${FAILURE}")\nprocess.exit(1)\n`,
}

/** Writes the file that the prompt names and runs the failing check, in the way that the agent's tools allow. */
function script({ prompt, step, tools }) {
  const file = /^Add (\w+\.js)/m.exec(prompt)?.[1]
  const write = tools.includes("apply_patch")
    ? { name: "apply_patch", args: { patchText: `*** Begin Patch\n*** Add File: ${file}\n+let a\n*** End Patch` } }
    : { name: "write", args: { filePath: file, content: "let a\n" } }
  const preflight = { ambiguity: "low", criteria: "The file exists", invariants: "Nothing else changes" }
  const calls = file?.startsWith("parallax")
    ? [{ name: "parallax_preflight", args: preflight }, write, { name: "parallax_verify" }]
    : [write, { name: "bash", args: { command: "node check.js", description: "Run the check" } }]
  return file && step < calls.length ? { toolCalls: [calls[step]] } : { text: "Stopping here." }
}

const contextOf = ({ body }) =>
  JSON.stringify(body.messages.filter(({ role }) => role === "system" || role === "developer")) +
  JSON.stringify(body.tools)

/** Two turns, the first with an edit and a failing check. Gives the largest context, and how many different ones came. */
async function measureSession({ server, model, project, modelID, agent, file }) {
  const inProject = `?directory=${encodeURIComponent(project.root)}`
  const post = (path, body) => server.api("POST", path + inProject, body)
  const start = model.requests.length
  const { id } = await post("/session", {})
  for (const text of [`Add ${file}`, "Where do we stand?"])
    await post(`/session/${id}/message`, {
      agent,
      model: { providerID: "mock", modelID },
      parts: [{ type: "text", text }],
    })

  const requests = model.requests.slice(start)
  const messages = await server.api("GET", `/session/${id}/message${inProject}`)
  const calls = messages.flatMap(({ parts }) => parts).filter(({ type }) => type === "tool")
  const { state } = calls.at(-1)
  assert.equal(project.read(file), "let a\n")
  assert.ok(
    state.metadata?.exit === 1 || state.output?.includes(FAILURE),
    `${agent} on ${modelID} saw no failing check: ${JSON.stringify(state)}`,
  )
  const contexts = [...new Set(requests.map(contextOf))]
  return { bytes: Math.max(...contexts.map((context) => Buffer.byteLength(context))), versions: contexts.length }
}

const ratioRow = (measure, { bytes }, plain, limit) => ({
  measure,
  value: `${(bytes / plain.bytes).toFixed(3)} (${bytes} / ${plain.bytes} bytes)`,
  target: `at most ${limit}`,
  met: bytes <= limit * plain.bytes,
})

function stabilityRow(agent, sessions) {
  const changed = MODELS.filter((_, index) => sessions[index].versions > 1)
  return {
    measure: `${agent}: sessions whose context changed`,
    value: `${changed.length} of ${sessions.length} ${changed.join(" ")}`.trim(),
    target: "0",
    met: changed.length === 0,
  }
}

async function rowsOnOpencode2(model, config) {
  const [home, { root }] = [makeHome(), makeProject(PROJECT)]
  async function measure(modelID, agent, plugins) {
    const options = { cwd: root, home, model, config, plugins, agent, args: ["--model", `mock/${modelID}`] }
    const { code, stderr } = await runOpencode2({ ...options, prompt: "Hello" })
    assert.equal(code, 0, stderr)
    return { bytes: Buffer.byteLength(contextOf(model.requests.at(-1))) }
  }
  const rows = []
  for (const id of MODELS) {
    const [plain, ours] = [await measure(id, "build", []), await measure(id, "parallax", [PLUGIN_DIR])]
    rows.push(ratioRow(`OpenCode 2: parallax / plain build, ${id}`, ours, plain, 1))
  }
  return rows
}

export default async function measureContext() {
  const model = await startModel(script)
  const config = { provider: { mock: { models: Object.fromEntries(MODELS.map((id) => [id, {}])) } } }
  // The system prompt names the folder, so the sessions that are compared share one.
  const projects = MODELS.map(() => makeProject(PROJECT))

  async function measureAgents(plugins, agents, label) {
    const server = await serveOpencode({ cwd: projects[0].root, model, config, plugins })
    const sessions = Object.fromEntries(agents.map((agent) => [agent, []]))
    try {
      for (const [index, modelID] of MODELS.entries())
        for (const agent of agents) {
          const file = `${agent}_${label}.js`
          sessions[agent].push(await measureSession({ server, model, project: projects[index], modelID, agent, file }))
        }
      return sessions
    } finally {
      await server.stop()
    }
  }

  try {
    const { build: plain } = await measureAgents([], ["build"], "alone")
    const { parallax, build } = await measureAgents([PLUGIN_DIR], ["parallax", "build"], "plugin")
    return [
      ...MODELS.map((id, index) => ratioRow(`parallax / plain build, ${id}`, parallax[index], plain[index], 0.95)),
      ...MODELS.map((id, index) => ratioRow(`build / plain build, ${id}`, build[index], plain[index], 1.01)),
      stabilityRow("parallax", parallax),
      stabilityRow("build", build),
      ...(hasNamespaces() ? await rowsOnOpencode2(model, config) : []),
    ]
  } finally {
    await model.close()
  }
}
