// What the tests of waiting edits need, the same for both generations of OpenCode.
import { createRequire } from "node:module"
import { join } from "node:path"
import { buildSync } from "esbuild"
import { version } from "../../package.json"
import { subagent, useOpencode2 } from "../support/opencode2"
import { tempDir } from "../support/project"
import { tool, useOpencode } from "../support/sessions"
import { until } from "../support/wait"

// OpenCode offers its patch tool to models of this name alone.
const OPTIONS = {
  config: { provider: { mock: { models: { "gpt-5": {} } } } },
  userConfig: { permission: { edit: { "asked*": "ask" } } },
}

const patchText = (lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n")

export const V1 = {
  name: "OpenCode 1",
  use: (options = OPTIONS) => useOpencode(options),
  write: (filePath, content) => tool("write", { filePath, content }),
  edit: (filePath, oldString, newString) => tool("edit", { filePath, oldString, newString }),
  read: (filePath) => tool("read", { filePath }),
  patch: (...lines) => tool("apply_patch", { patchText: patchText(lines) }),
  delegate: (prompt) => tool("task", { subagent_type: "general", description: "Work", prompt }),
  async open(opencode, files, { model, ...options }) {
    const session = await opencode.open(files, options)
    const { api, id } = session
    return {
      ...session,
      turn: (steps) => session.turn(steps, { model }),
      prompts: () => api("GET", "/permission"),
      answer: (prompt, reply) => api("POST", `/permission/${prompt.id}/reply`, { reply }),
      cancel: () => api("POST", `/session/${id}/abort`),
    }
  },
}

export const V2 = {
  name: "OpenCode 2",
  use: (options = OPTIONS) => useOpencode2(options),
  write: (path, content) => tool("write", { path, content }),
  edit: (path, oldString, newString) => tool("edit", { path, oldString, newString }),
  read: (path) => tool("read", { path }),
  patch: (...lines) => tool("patch", { patchText: patchText(lines) }),
  delegate: (prompt) => subagent("general", prompt),
  async open(opencode, files, { model, ...options }) {
    const chosen = model && { providerID: model.providerID, id: model.modelID }
    const session = await opencode.open(files, { ...options, model: chosen })
    const { api } = opencode.server
    const location = `location[directory]=${encodeURIComponent(session.project.root)}`
    return {
      ...session,
      prompts: () => api("GET", `/permission/request?${location}`),
      answer: ({ sessionID, id }, decision) =>
        api("POST", `/session/${sessionID}/permission/${id}/reply`, { decision }),
      cancel: () => session.api("POST", "/interrupt"),
    }
  },
}

let built
/** The plugin asks only an editor of its own version, and the sources have none until they are bundled. */
function editorsCode() {
  if (built) return built
  const contents = 'export { Engine } from "./src/engine/engine"; export { serveEngine } from "./src/link/server"'
  const outfile = join(tempDir(), "editor.cjs")
  const define = { PARALLAX_VERSION: JSON.stringify(version) }
  const target = { bundle: true, platform: "node", mainFields: ["module", "main"], logLevel: "error" }
  buildSync({ stdin: { contents, resolveDir: process.cwd() }, outfile, define, ...target })
  return (built = createRequire(import.meta.url)(outfile))
}

/** The editor's own engine and link, once OpenCode has connected. `questions` are what its user is asked. */
export async function openWindow(root, home, unsaved = new Set()) {
  const { Engine, serveEngine } = editorsCode()
  const questions = []
  const ask = (withoutAnswer) => (about, signal) =>
    new Promise((answer) => {
      questions.push({ about, answer, signal })
      signal.addEventListener("abort", () => answer(withoutAnswer))
    })
  const options = { home, unsavedFiles: () => [...unsaved], askAboutUnsaved: ask(false), askAboutEdit: ask(null) }
  const engine = await Engine.open(root, options)
  const server = await serveEngine(engine, { name: "window", onPeersChanged() {}, log() {} })
  const peer = await until(() => server.peers().find(({ compatible }) => compatible), "OpenCode to connect")
  // Its answer comes after it has read the welcome.
  await peer.send({ type: "list-models" })
  return {
    engine,
    question: () => until(() => questions.shift(), "a question in the editor"),
    async type(file) {
      unsaved.add(file)
      peer.tellUnsaved()
      await peer.send({ type: "list-models" })
    },
    close: () => Promise.all([server.dispose(), engine.dispose()]),
  }
}
