// Other systems are simulated: each process here is told that it runs on one, and asks the real `ps`.
import assert from "node:assert/strict"
import childProcess, { spawn } from "node:child_process"
import { once } from "node:events"
import { syncBuiltinESMExports } from "node:module"
import { mock } from "node:test"
import { isAlive } from "../../src/base/process/owner"
import { agentIn } from "../support/engine"
import { tempDir } from "../support/project"
import { startReview } from "../support/review"

const HOUR_MS = 3_600_000
const { platform } = process
const children = []
const pretend = (value) => Object.defineProperty(process, "platform", { value })

/** A process on macOS, and the record that it makes of itself. */
async function startOwner({ agoMs = 0, env = {} } = {}) {
  const script = `const { thisProcess } = await import("./src/base/process/owner.ts")
    Object.defineProperty(process, "platform", { value: "darwin" })
    const now = Date.now()
    Date.now = () => now - ${agoMs}
    console.log(JSON.stringify(thisProcess()))
    process.stdin.resume()`
  const child = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], {
    env: { ...process.env, ...env },
  })
  children.push(child)
  return { child, owner: JSON.parse(String(await once(child.stdout, "data"))) }
}

/** The record of a process that ran an hour ago, whose id a living one has now. */
async function replacedOwner() {
  const { child, owner } = await startOwner({ agoMs: HOUR_MS })
  child.stdin.end()
  await once(child, "exit")
  const successor = spawn(process.execPath, ["-e", "process.stdin.resume()"])
  children.push(successor)
  return { ...owner, pid: successor.pid }
}

function watchPrograms(answer = childProcess.execFileSync) {
  const { mock: programs } = mock.method(childProcess, "execFileSync", answer)
  syncBuiltinESMExports()
  return programs
}

describe("a process id off Linux", () => {
  before(function () {
    if (platform === "win32") this.skip()
  })
  afterEach(() => {
    pretend(platform)
    mock.restoreAll()
    syncBuiltinESMExports()
    for (const child of children.splice(0)) child.stdin.end()
  })

  it("that was reused does not give the user's later work to a dead agent", async () => {
    const { project, engine, agent, authors, undo } = await startReview({ "a.txt": "a\n", "b.txt": "b\n" })
    await agent.edit({ "a.txt": "agent\n" })
    await agent.endTurn()
    const owner = await replacedOwner()
    pretend("darwin")
    const dead = agentIn(project, engine.agents, { session: "ses_dead", owner })
    await engine.agents.startCall({
      session: dead.session,
      gated: true,
      subagent: false,
      owner,
      call: "c",
      paths: null,
    })
    project.write({ "b.txt": "mine\n" })
    assert.deepEqual([await authors("a.txt"), await authors("b.txt")], [["agent"], ["unknown"]])
    await undo()
    assert.deepEqual([project.read("a.txt"), project.read("b.txt")], ["a\n", "mine\n"])
  })

  it("of a running process is trusted without starting a program", async () => {
    const { owner } = await startOwner()
    pretend("darwin")
    const programs = watchPrograms()
    for (let look = 0; look < 20; look++) assert.equal(isAlive(owner), true)
    assert.equal(programs.callCount(), 0)
  })

  it("of a silent process is asked about, and not at each look", async () => {
    const { owner } = await startOwner({ env: { TMPDIR: tempDir() } })
    pretend("darwin")
    const programs = watchPrograms()
    for (let look = 0; look < 20; look++) assert.equal(isAlive(owner), true)
    assert.equal(programs.callCount(), 1)
  })

  it("is judged by PowerShell's answer on Windows, and counts as alive without one", async () => {
    const [replaced, unknown] = [await replacedOwner(), await replacedOwner()]
    pretend("win32")
    const answers = [`${new Date().toISOString().replace("Z", "1234Z")}\r\n`, ""]
    const programs = watchPrograms((() => answers.shift()) as never)
    assert.deepEqual([replaced, replaced, unknown].map(isAlive), [false, false, true])
    assert.match(programs.calls[0].arguments.flat().slice(0, -1).join(" "), RegExp(`powershell.*=${replaced.pid}'`))
  })
})
