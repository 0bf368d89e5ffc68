import assert from "node:assert/strict"
import { cpSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { mock } from "node:test"
import { pathToFileURL } from "node:url"
import vm from "node:vm"
import { Engine } from "../../src/engine/engine"
import "../support/engine"
import { PLUGIN_DIR } from "../support/opencode"
import { makeProject, tempDir } from "../support/project"

const client = { session: { get: async ({ path }) => ({ data: { agent: path.id } }) } }

describe("the plugin's entry", function () {
  this.timeout(60_000)
  const running = []
  afterEach(() => Promise.all(running.splice(0).map((hooks) => hooks.dispose())))
  afterEach(() => mock.restoreAll())

  /** Starts a copy of its own, as OpenCode does. */
  async function start({ root }, { without = undefined } = {}) {
    const folder = join(tempDir(), "plugin")
    cpSync(PLUGIN_DIR, folder, { recursive: true })
    if (without) rmSync(join(folder, without))
    const { default: plugin } = await import(pathToFileURL(join(folder, "index.js")).href)
    const hooks = await plugin.server({ client: { ...client }, directory: root, worktree: root }, {})
    const config = {}
    await hooks.config(config)
    running.push(hooks)
    return { hooks, folder, config }
  }
  const write = ({ hooks }, agent) =>
    hooks["tool.execute.before"]({ tool: "write", sessionID: agent, callID: "a" }, { args: { filePath: "a.js" } })

  it("holds no library", () => {
    assert.ok(readFileSync(join(PLUGIN_DIR, "index.js")).length < 32 * 1024)
  })

  it("gates the first call with no large library, and loads one on use even after an upgrade took its files", async () => {
    const compile = mock.method(vm, "runInThisContext")
    const loaded = () => compile.mock.calls.map(({ arguments: [, { filename }] }) => filename)
    const started = await start(makeProject())
    await assert.rejects(write(started, "parallax"), /no preflight/)
    assert.deepEqual(loaded(), [])

    rmSync(started.folder, { recursive: true })
    const call = { sessionID: "parallax", messageID: "m", callID: "c", abort: new AbortController().signal }
    const stored = await started.hooks.tool.parallax_memory.execute({ action: "store", text: "Cents only" }, call)
    assert.match(stored.output, /^\[OK\] Stored/)
    assert.ok(loaded().includes("yaml"))
  })

  it("refuses our agents' edits, and no others, when the engine is missing", async () => {
    const broken = await start(makeProject(), { without: "main.cjs" })
    await assert.rejects(write(broken, "parallax"), /Parallax could not start.*main\.cjs/)
    await write(broken, "build")
  })

  it("applies confirmPatterns however they are written, and after an agent has removed them", async () => {
    const text = '{ "confirmPatterns": ["secret.js"] }'
    const forms = [text, text.replace("c", "\\u0063"), Buffer.from(`\uFEFF${text}`, "utf16le")]
    const projects = forms.map((form) => makeProject({ ".parallax/config.json": form }))

    const altered = makeProject({ ".parallax/config.json": text })
    const { agents } = await Engine.open(altered.root)
    const owner = { pid: process.pid, started: null }
    await agents.startCall({ session: "ses_a", gated: true, subagent: false, owner, call: "a", paths: null })
    altered.write({ ".parallax/config.json": "{}" })
    await agents.endCall({ call: "a" })

    for (const project of [...projects, altered]) assert.match(JSON.stringify((await start(project)).config), /secret/)
  })
})
