// The real OpenCode 2. It probes the usual ports of local model servers, so it only ever runs in a network namespace
// of its own, where the scripted model is all that listens.
//
//   before(function () { requireNamespace(this) })
//   const bin = await isolatedOpencode2(model)        // a program: for --opencode, a setting, or a folder on PATH
//   const run = await runOpencode2({ cwd, model, agent: "parallax", prompt: "go", plugins: [PLUGIN_DIR] })
//   const opencode = useOpencode2()                   // as useOpencode in ./sessions
import { spawnSync } from "node:child_process"
import { writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { parallax } from "./cli"
import { binaryOf } from "./opencode-versions"
import { startModel } from "./model"
import { makeHome, PLUGIN_DIR, runOpencode, serveOpencode } from "./opencode"
import { makeProject, tempDir } from "./project"
import { loopback, relay } from "./relay.mjs"
import { inOrder, tool } from "./sessions"

export const write = (path, content) => tool("write", { path, content })
export const shell = (command, args = {}) => tool("shell", { command, ...args })
export const subagent = (agent, prompt, args = {}) => tool("subagent", { agent, description: "Work", prompt, ...args })

const RELAY = fileURLToPath(new URL("relay.mjs", import.meta.url))
const UNSHARE = [process.getuid?.() === 0 ? "-n" : "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]

export const hasNamespaces = () => spawnSync("unshare", [...UNSHARE, "true"]).status === 0

/** Skips the test or suite where no namespace can be made. */
export function requireNamespace(context) {
  if (hasNamespaces()) return
  console.log("    Skipped: OpenCode 2 is tested only in a network namespace, which takes Linux, `unshare` and `ip`.")
  context.skip()
}

/** A program named `opencode`, alone in its folder, that runs OpenCode 2 where it can reach only `model`. */
export const isolatedOpencode2 = async (model) => isolated(await binaryOf("2.x"), model)

/** The same for any program. */
export async function isolated(program, model) {
  const folder = tempDir("px2-")
  const { port } = new URL(model.url)
  await relay({ path: join(folder, "model") }, loopback(port))
  const words = ["unshare", ...UNSHARE, process.execPath, RELAY, folder, port, program]
  const quoted = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`)
  writeFileSync(join(folder, "opencode"), `#!/bin/sh\nexec ${quoted.join(" ")} "$@"\n`, { mode: 0o755 })
  return join(folder, "opencode")
}

/** As `runOpencode`. */
export const runOpencode2 = async ({ args = [], ...options }) =>
  runOpencode({ ...options, bin: await isolatedOpencode2(options.model), args: ["--standalone", ...args] })

/** As `serveOpencode`. Paths start after `/api`, and a reply's `data` is unwrapped. */
async function serveOpencode2(options) {
  const bin = await isolatedOpencode2(options.model)
  const server = await serveOpencode({ ...options, bin, env: { OPENCODE_SERVER_PASSWORD: "test", ...options.env } })
  const door = await relay(loopback(new URL(server.url).port), { path: join(dirname(bin), "api") })
  return {
    ...server,
    bin,
    api: (method, path, body = undefined) =>
      server.api(method, `/api${path}`, body).then((reply) => reply?.data ?? reply),
    stop: () => server.stop().finally(() => door.close()),
  }
}

async function startOpencode2(options = {}) {
  const home = makeHome(options)
  let script = inOrder([])
  const play = (steps) => void (script = typeof steps === "function" ? steps : inOrder(steps))
  const model = await startModel((request) => script(request))
  const server = await serveOpencode2({ cwd: home.dir, home, model, plugins: [PLUGIN_DIR], ...options })
  const opened = []

  async function open(files, { project = makeProject(files), agent = "parallax", ...settings } = {}) {
    const { id } = await server.api("POST", "/session", { agent, location: { directory: project.root }, ...settings })
    opened.push(id)
    const api = (method, path, body = undefined) => server.api(method, `/session/${id}${path}`, body)
    const cli = (...args) => parallax(project.root, args, { PARALLAX_HOME: server.env.PARALLAX_HOME })
    const idle = () => server.api("POST", `/experimental/session/${id}/wait`)
    const firstRequest = model.requests.length
    const send = (steps, text = "Go on") => (play(steps), api("POST", "/prompt", { text }))

    /** Sends a message and returns the results of the turn's tool calls, in order. */
    async function turn(steps, text = undefined) {
      await send(steps, text)
      await idle()
      return model.requests.at(-1).results
    }
    const trace = async () => (await cli("trace", "--json")).json
    return { id, project, api, cli, trace, send, idle, turn, requests: () => model.requests.slice(firstRequest) }
  }
  return {
    home,
    model,
    server,
    open,
    play,
    /** Ends what the last test left running, so that it cannot take the next one's replies. */
    reset: () => Promise.all(opened.splice(0).map((id) => server.api("POST", `/session/${id}/interrupt`))),
    stop: () => server.stop().then(model.close),
  }
}

/** Call it in a `describe`. The object is filled in before the first test. */
export function useOpencode2(options = {}) {
  const shared = Object.create(null)
  before(async function () {
    requireNamespace(this)
    this.timeout(600_000) // the first use installs OpenCode 2
    Object.assign(shared, await startOpencode2(options))
  })
  afterEach(() => shared.reset?.())
  after(() => shared.stop?.())
  return shared
}
