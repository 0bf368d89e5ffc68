// One real `opencode serve` with the built plugin for a whole suite, and a session in a project of its own for each test.
//
//   const opencode = useOpencode()
//   it("...", async () => {
//     const session = await opencode.open(adder())
//     const results = await session.turn([[write("a.js", "1"), verify], [receipt()]])
//   })
import { createInterface } from "node:readline"
import { Readable } from "node:stream"
import { PREFLIGHT } from "./adder"
import { parallax } from "./cli"
import { startModel } from "./model"
import { makeHome, PLUGIN_DIR, serveOpencode } from "./opencode"
import { makeProject } from "./project"

export const tool = (name, args = {}) => ({ name, args })
export const write = (filePath, content) => tool("write", { filePath, content })
export const bash = (command) => tool("bash", { command, description: "Run it" })
export const preflight = (args = {}) => tool("parallax_preflight", { ...PREFLIGHT, ...args })
export const verify = tool("parallax_verify")
export const receipt = (decision = "full") => tool("parallax_receipt", { decision, summary: "Done" })

/** A model script that gives these replies in turn: a list of calls, a text, or a function of the request. */
export function inOrder(steps) {
  const left = [...steps]
  return async (request) => {
    const next = left.shift() ?? "Done."
    const step = typeof next === "function" ? await next(request) : next
    return Array.isArray(step) ? { toolCalls: step } : typeof step === "string" ? { text: step } : step
  }
}

export async function startOpencode(options = {}) {
  const home = options.home ?? makeHome(options)
  let script = inOrder([])
  const model = await startModel((request) => script(request))
  const server = await serveOpencode({ cwd: home.dir, home, model, plugins: [PLUGIN_DIR], ...options })
  const folders = []

  async function open(files, { project = makeProject(files), agent = "parallax" } = {}) {
    const api = (method, path, body = undefined) =>
      server.api(method, `${path}?directory=${encodeURIComponent(project.root)}`, body)
    folders.push(api)
    const { id } = await api("POST", "/session", {})
    const cli = (...args) => parallax(project.root, args, { PARALLAX_HOME: server.env.PARALLAX_HOME })
    const firstRequest = model.requests.length

    /** Sends a message and returns the results of the turn's tool calls, in order. */
    async function turn(steps, body = {}) {
      script = typeof steps === "function" ? steps : inOrder(steps)
      await api("POST", `/session/${id}/message`, { agent, parts: [{ type: "text", text: "Go on" }], ...body })
      return model.requests.at(-1).results
    }
    /**
     * Ends this folder's instance, plugin and all. OpenCode answers before it has done so.
     * Its stream says "connected" before it listens for that end, so the first heartbeat is awaited.
     */
    async function restart() {
      const { body } = await fetch(`${server.url}/event?directory=${encodeURIComponent(project.root)}`)
      let isAsked = false
      for await (const line of createInterface({ input: Readable.fromWeb(body) })) {
        if (line.includes("server.instance.disposed")) return
        if (isAsked || !line.includes("server.heartbeat")) continue
        isAsked = true
        await api("POST", "/instance/dispose")
      }
    }
    const trace = async () => (await cli("trace", "--json")).json
    return { id, project, api, cli, trace, turn, restart, requests: () => model.requests.slice(firstRequest) }
  }
  return {
    home,
    model,
    server,
    open,
    play: (steps) => void (script = typeof steps === "function" ? steps : inOrder(steps)),
    /** Ends what the last test left running, so that it cannot take the next one's replies. */
    reset: () => Promise.all(folders.splice(0).map((api) => api("POST", "/instance/dispose"))),
    stop: () => server.stop().then(model.close),
  }
}

/** Call it in a `describe`. The object is filled in before the first test. */
export function useOpencode(options = {}) {
  const shared = Object.create(null)
  before(async function () {
    this.timeout(120_000)
    Object.assign(shared, await startOpencode(options))
  })
  afterEach(() => shared.reset?.())
  after(() => shared.stop?.())
  return shared
}
