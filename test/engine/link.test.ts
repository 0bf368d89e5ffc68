import assert from "node:assert/strict"
import { once } from "node:events"
import { existsSync, readFileSync, statSync } from "node:fs"
import { connect, createServer } from "node:net"
import { dirname, join } from "node:path"
import { execa } from "execa"
import { isAlive, thisProcess } from "../../src/base/process/owner"
import { WaitingEdit } from "../../src/core/review/waiting"
import { Engine } from "../../src/engine/engine"
import { EngineClient } from "../../src/link/client"
import { connectionOver } from "../../src/link/connection"
import { findEndpoints, publishEndpoint } from "../../src/link/endpoints"
import { serveEngine } from "../../src/link/server"
import { REQUESTS } from "../../src/protocol/requests"
import { VERSION } from "../../src/protocol/version"
import { adder, FIXED, quickConfig } from "../support/adder"
import { agentIn } from "../support/engine"
import { makeProject, tempDir } from "../support/project"
import { until } from "../support/wait"

describe("the link", () => {
  const cleanUps = []
  afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())))

  async function serve(project, host = {}) {
    const engine = await Engine.open(project.root, host)
    const server = await serveEngine(engine, { name: "window", onPeersChanged() {}, log: assert.fail })
    cleanUps.push(server.dispose)
    return { engine, server }
  }

  async function serveElsewhere(project) {
    const source = `const { Engine } = await import("./src/engine/engine.ts")
      const { serveEngine } = await import("./src/link/server.ts")
      await serveEngine(await Engine.open(process.argv[1]), { name: "window", onPeersChanged() {}, log() {} })`
    const args = ["--import=tsx", "--input-type=module", "-e", source, project.root]
    const host = execa(process.execPath, args, { reject: false, env: { TMPDIR: tempDir("px-") } })
    cleanUps.push(() => (host.kill("SIGKILL"), host))
    return host
  }

  async function plugIn(project, options = {}) {
    const local = await Engine.open(project.root)
    const requests = []
    const client = new EngineClient(local, {
      onEditorRequest: async (request) => void requests.push(request),
      ...options,
    })
    cleanUps.push(() => client.dispose())
    const api = Object.fromEntries(Object.keys(REQUESTS).map((name) => [name, (...args) => client.ask(name, ...args)]))
    await until(() => client.hasEditor)
    return { local, client, requests, agent: agentIn(project, api) }
  }

  it("carries requests to the editor's engine, refusals included, and the editor's back", async () => {
    const project = makeProject(adder(quickConfig()))
    let output = ""
    const { server } = await serve(project, { onOutput: (text) => (output += text) })
    const { agent, requests } = await plugIn(project, { launch: "one" })
    await assert.rejects(agent.edit({ "src/add.js": FIXED }), /no preflight/)
    await agent.shell({ "src/add.js": FIXED })
    assert.match(await agent.verify(), /State: verified/)
    assert.match(output, /keeps zero/)
    const [peer] = server.peers()
    await peer.send({ type: "append-prompt", text: "@a.js" })
    assert.deepEqual([peer.hello.launch, requests], ["one", [{ type: "append-prompt", text: "@a.js" }]])
  })

  it("takes a build of the same version from before revisions for another version, on both sides", async () => {
    const { engine, server } = await serve(makeProject())
    const [{ address, token }] = await findEndpoints(engine.paths.editors, "window")
    const socket = connect(address)
    const olderPlugin = connectionOver(socket)
    olderPlugin.listen()
    await olderPlugin.sendRequest("hello", { token, version: VERSION, pid: 1, env: {} })
    assert.equal(server.peers()[0].compatible, false)
    socket.destroy()

    let welcomed = false
    const olderEditor = createServer((socket) => {
      const connection = connectionOver(socket)
      connection.onRequest("hello", () => {
        // The plugin answers this only after it has read the welcome.
        setImmediate(() => connection.sendRequest("editor", { type: "list-models" }).then(() => (welcomed = true)))
        return { compatible: true }
      })
      connection.listen()
    })
    const local = await Engine.open(makeProject().root)
    await once(olderEditor.listen(`${address}2`), "listening")
    await publishEndpoint(local.paths.editors, "window", `${address}2`, token)
    const client = new EngineClient(local, { onEditorRequest: async () => [] })
    cleanUps.push(() => (client.dispose(), olderEditor.close()))
    await until(() => welcomed)
    assert.equal(client.hasEditor, false)
  })

  it("is private, and refuses a client without the token", async () => {
    const { engine, server } = await serve(makeProject(adder()))
    const [{ address }] = await findEndpoints(engine.paths.editors, "window")
    for (const path of [dirname(address), join(engine.paths.editors, "window.json")])
      assert.equal(statSync(path).mode & 0o077, 0)
    const attempts = [
      ["hello", { token: "guess", version: "source", pid: 1, env: {} }],
      ["approveCommands", { commands: ["make"] }],
    ]
    for (const [method, params] of attempts) {
      const socket = connect(address)
      const connection = connectionOver(socket)
      const closed = once(socket, "close")
      connection.listen()
      await assert.rejects(connection.sendRequest(method, params))
      await closed
    }
    assert.deepEqual([server.peers(), await engine.isUsed()], [[], false])
  })

  it("loses nothing and passes nothing when the editor is killed in a check, and reconnects", async () => {
    const pidFile = join(tempDir(), "pid")
    const check = `const fs = require("fs"), file = ${JSON.stringify(pidFile)}
      if (!fs.existsSync(file)) { fs.writeFileSync(file, String(process.pid)); setInterval(() => {}, 1000) }`
    const project = makeProject(
      adder({ ...quickConfig({ checks: [{ command: "node check.js" }] }), "check.js": check }),
    )
    const host = serveElsewhere(project)
    const { local, client, agent } = await plugIn(project)
    await agent.preflight()
    await agent.edit({ "src/add.js": FIXED })
    const answer = agent.verify()
    const pid = await until(() => existsSync(pidFile) && Number(readFileSync(pidFile, "utf8")))
    process.kill((await findEndpoints(local.paths.editors, "window"))[0].pid, "SIGKILL")
    await host
    assert.match(await answer, /unknown[^]*cut off[^]*State: inconclusive/)
    await until(() => !isAlive({ pid, started: null }))

    await serve(project)
    await until(() => client.hasEditor)
    assert.match(await agent.verify(), /State: verified/)
    const { unknown, pass } = await local.tally()
    assert.deepEqual([unknown, pass, (await local.trace(agent.session)).files], [1, 1, ["src/add.js"]])
  })

  describe("when the window goes while an edit waits for unsaved typing", () => {
    async function holdEdit(typingWaits) {
      const project = makeProject(adder())
      let isAsked = false
      const { engine, server } = await serve(project, {
        unsavedFiles: () => [project.path("src/add.js")],
        askAboutUnsaved: () => new Promise(() => (isAsked = true)),
      })
      await engine.begin()
      const { local, client } = await plugIn(project, { typingWaits })
      const call = {
        session: "s",
        gated: false,
        subagent: false,
        owner: thisProcess(),
        call: "c",
        paths: ["src/add.js"],
      }
      const notices = []
      function start() {
        const edit = new WaitingEdit(local.workspace, client.typing, call.call, call.paths)
        const startCall = () => client.ask("startCall", call)
        return edit.start({
          startCall,
          onEditorAbsent: (notice) => notices.push(notice),
          signal: new AbortController().signal,
        })
      }
      const held = start()
      held.catch(() => {})
      await until(() => isAsked)
      await server.dispose()
      return { project, held, start, notices }
    }

    it("refuses the edit if no editor comes back, and holds up no later one", async () => {
      const waits = { returnMs: Infinity, restoreMs: 0 }
      const { held, start, notices } = await holdEdit(waits)
      await until(() => notices[0])
      waits.returnMs = 0
      await assert.rejects(held, /unsaved changes in src\/add\.js.*has not come back.*Ask them/)
      await start()
      assert.equal(notices.length, 1)
      assert.match(notices[0], /src\/add\.js waits for the editor/)
    })

    it("lets the edit go on if the window comes back without that typing", async () => {
      const { project, held } = await holdEdit({ returnMs: Infinity, restoreMs: 0 })
      const { server } = await serve(project)
      await held
      assert.equal(server.peers().length, 1)
    })
  })

  it("keeps the gate shut when the editor stops answering", async () => {
    const project = makeProject(adder())
    void serveElsewhere(project)
    const { local, agent } = await plugIn(project, { deadlineMs: 1500 })
    process.kill((await findEndpoints(local.paths.editors, "window"))[0].pid, "SIGSTOP")
    await assert.rejects(agent.edit({ "src/add.js": FIXED }), /no preflight/)
  })

  it("takes a check over from an editor that is stuck in it, and counts nothing that it reports later", async () => {
    const begun = join(tempDir(), "begun")
    const slowAtFirst = `const fs = require("node:fs"), begun = ${JSON.stringify(begun)}
      if (!fs.existsSync(begun)) fs.writeFileSync(begun, ""), setTimeout(() => {}, 3000)`
    const project = makeProject(adder({ ...quickConfig(), "test/slow.test.js": slowAtFirst }))
    void serveElsewhere(project)
    const { local, client, agent } = await plugIn(project, { deadlineMs: 1500 })
    await agent.shell({ "src/add.js": FIXED })
    const verifying = agent.verify()
    await until(() => existsSync(begun))
    const [{ pid }] = await findEndpoints(local.paths.editors, "window")
    process.kill(pid, "SIGSTOP")
    assert.match(await verifying, /State: verified/)

    process.kill(pid, "SIGCONT")
    await until(() => client.hasEditor)
    await agent.verify()
    const receipts = (await local.receipts({ limit: 9 })).map(({ receipt }) => receipt)
    assert.deepEqual(
      receipts.map(({ verdict }) => verdict),
      ["pass", "pass", "unknown"],
    )
    assert.match(receipts[2].reason, /stopped responding/)
  })
})
