import assert from "node:assert/strict"
import { cpSync, readFileSync, rmSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import * as z from "zod"
import { Engine } from "../../src/engine/engine"
import "../support/engine"
import { PLUGIN_DIR } from "../support/opencode"
import { makeProject, tempDir } from "../support/project"

const { cache } = createRequire(import.meta.url)
const client = { session: { get: async ({ path }) => ({ data: { agent: path.id } }) } }

describe("the plugin's entry", function () {
  this.timeout(60_000)
  const running = []
  afterEach(() => Promise.all(running.splice(0).map((hooks) => hooks.dispose())))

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
    const hasEngine = join(folder, "main.cjs") in cache
    return { hooks, hasEngine, config: JSON.parse(JSON.stringify(config).replaceAll(folder, "")) }
  }
  const toolsOf = ({ hooks }) =>
    Object.entries(hooks.tool).map(([name, { description, args }]) => [
      name,
      description,
      z.toJSONSchema(z.object(args), { unrepresentable: "any" }),
    ])
  const write = ({ hooks }, agent) =>
    hooks["tool.execute.before"]({ tool: "write", sessionID: agent, callID: "a" }, { args: { filePath: "a.js" } })

  it("holds no library", () => {
    assert.ok(readFileSync(join(PLUGIN_DIR, "index.js")).length < 32 * 1024)
  })

  it("gives OpenCode the same agents, commands and tools before the engine has loaded as after", async () => {
    const early = await start(makeProject({ ".parallax/config.json": { timeoutMs: 5000 } }))
    const loaded = await start(makeProject({ ".parallax/config.json": { packs: {} } }))
    assert.deepEqual([early.hasEngine, loaded.hasEngine], [false, true])
    assert.deepEqual(early.config, loaded.config)
    assert.deepEqual(toolsOf(early), toolsOf(loaded))
    assert.deepEqual(Object.keys(early.hooks).sort(), Object.keys(loaded.hooks).sort())
  })

  it("gates the very first call", async () => {
    await assert.rejects(write(await start(makeProject()), "parallax"), /no preflight/)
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
