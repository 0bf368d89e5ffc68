import assert from "node:assert/strict"
import { spawn } from "node:child_process"
import { once } from "node:events"
import {
  chownSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { findConfinement } from "../../src/base/confinement"
import { busyPorts } from "../../src/base/confinement/seatbelt"
import { runInScratch } from "../../src/core/evidence"
import { PATHS, requireBubblewrap, startService } from "../support/confinement"
import { openProject } from "../support/evidence"
import { contentOf, makeProject, tempDir } from "../support/project"
import { until } from "../support/wait"

async function runScript(project, source, context = {}) {
  const check = { id: "x", command: "node", args: ["-e", source], dir: ".", ecosystem: "configured", runsTests: true }
  return runInScratch({ ...project.context, ...context }, (await project.context.store.snapshot()).tree, check)
}

const isRunning = (word) =>
  readdirSync("/proc").some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(word)
    } catch {
      return false
    }
  })

for (const machine of ["withOverlays", "withoutOverlays"]) {
  describe(`a confined run, ${machine === "withOverlays" ? "with" : "without"} overlays`, () => {
    // The temporary folder is hidden as a whole, so the user's things must lie elsewhere to be put to the test.
    let outside
    before(function () {
      requireBubblewrap(this)
      outside = mkdtempSync(join(homedir(), ".parallax-test-"))
    })
    after(() => outside && rmSync(outside, { recursive: true }))
    async function open(files = { "a.js": "" }) {
      const base = mkdtempSync(join(outside, "p"))
      for (const name of ["home", "other"]) mkdirSync(join(base, name))
      const env = { PATH: PATHS[machine](), HOME: join(base, "home") }
      return { base, ...(await openProject(files, { env, root: join(base, "app") })) }
    }

    it("writes to its copy and its temporary folder, and nowhere that lasts", async () => {
      const project = await open({ ".gitignore": "data\n", "data/shop.db": "rows" })
      const temp = tempDir()
      const targets = ["app/data/shop.db", "app/new", "home/new", "other/new"].map((path) => join(project.base, path))
      const before = contentOf(project.base)
      const run = await runScript(
        project,
        `for (const path of ${JSON.stringify([...targets, join(temp, "new")])}) try { fs.writeFileSync(path, "") } catch {}
        fs.writeFileSync("own", ""); fs.writeFileSync(path.join(os.tmpdir(), "own"), "")
        console.log(/CapEff:\\s*(\\w+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1])`,
      )
      assert.equal(run.verdict, "pass", run.output)
      assert.equal(run.output.trim(), "0".repeat(16), "with a capability, root could mount things writable again")
      assert.deepEqual([contentOf(project.base), readdirSync(temp)], [before, []])
    })

    it("reaches its own servers, and none of the machine's", async () => {
      const project = await open()
      const sockets = ["app/s", "home/s", "other/s"].map((path) => join(project.base, path))
      sockets.push(join(tempDir(), "s"))
      const services = await Promise.all([undefined, ...sockets].map(startService))
      const [renamed, relative] = [join(project.base, "other/renamed"), mkdtempSync(join(outside, "r"))]
      services.push(await startService(`${renamed}.new`))
      renameSync(`${renamed}.new`, renamed)
      const other = spawn("node", ["-e", `net.createServer().listen("s", () => console.log())`], { cwd: relative })
      try {
        await once(other.stdout, "data")
        const places = [services[0].port, ...sockets, renamed, join(relative, "s")]
        const run = await runScript(
          project,
          `const reaches = (at) => new Promise((say) => net.connect(at).on("connect", () => say(at)).on("error", () => say([])))
          const serve = (at) => events.once(net.createServer().listen(at), "listening")
          Promise.all([serve(1025), serve("own")])
            .then(() => Promise.all([1025, "own", ...${JSON.stringify(places)}].map(reaches)))
            .then((reached) => { console.log(reached.flat().join()); process.exit() })`,
        )
        assert.equal(run.output.trim(), "1025,own")
        assert.deepEqual(new Set(services.map(({ calls }) => calls)), new Set([0]))
      } finally {
        other.kill()
        for (const service of services) service.close()
      }
    })

    it("starts although a socket lies in a folder that only another user may enter", async () => {
      const project = await open()
      const folder = mkdtempSync(join(project.base, "other/private-"))
      const service = await startService(join(folder, "s"))
      if (process.getuid() === 0) chownSync(folder, 65534, 65534)
      const run = await runScript(project, "").finally(service.close)
      assert.equal(run.verdict, "pass", run.reason)
    })

    it("may write to installed packages, which neither the user nor the next run sees", async () => {
      const project = await open({
        ".gitignore": "node_modules\n",
        "node_modules/left/index.js": "module.exports = 'first'",
        "node_modules/left/gone.js": "",
      })
      const spoil = `console.log(require("left"), fs.readdirSync("node_modules/left").join())
        fs.writeFileSync("node_modules/left/index.js", "module.exports = 'spoil'")
        fs.renameSync("node_modules/left/gone.js", "node_modules/left/new.js")`
      const before = contentOf(project.path("node_modules"))
      for (let times = 0; times < 2; times++)
        assert.equal((await runScript(project, spoil)).output.trim(), "first gone.js,index.js")
      assert.deepEqual(contentOf(project.path("node_modules")), before)

      project.write({ "node_modules/left/index.js": "module.exports = 'later'" })
      assert.equal((await runScript(project, spoil)).output.trim(), "later gone.js,index.js")
    })
  })
}

describe("a confined run", () => {
  before(function () {
    requireBubblewrap(this)
  })

  it("takes the processes that it detached with it when it is cancelled", async () => {
    const project = await openProject({ "a.js": "" })
    const [logFile, word, cancel] = [join(tempDir(), "log"), `linger-${process.pid}`, new AbortController()]
    const running = runScript(
      project,
      `child_process.spawn(process.execPath, ["-e", "console.log('under' + 'way'); setInterval(() => {}, 1000)", "${word}"],
        { detached: true, env: {}, stdio: "inherit" })`,
      { logFile, signal: cancel.signal },
    )
    await until(() => existsSync(logFile) && readFileSync(logFile, "utf8").includes("underway"))
    assert.ok(isRunning(word))
    cancel.abort(new Error("Cancelled"))
    await assert.rejects(running, /Cancelled/)
    await until(() => !isRunning(word))
  })

  it("is not had from a bubblewrap that is missing, forbidden or confines nothing", async () => {
    const cause = async (PATH) => (await findConfinement({ PATH })).obstacle?.cause
    assert.equal(await cause(process.env.PATH), undefined)
    assert.match(await cause(tempDir()), /not installed/)
    assert.match(await cause(PATHS.withoutNamespaces()), /No permissions to create new namespace/)
    assert.match(await cause(PATHS.withSham()), /let a write through/)
  })
})

describe("an unconfined run", () => {
  it("writes through no link, to a package in the project or outside it", async function () {
    if (process.platform !== "linux") this.skip()
    const linked = makeProject({ "index.js": "module.exports = 'linked'" }, { git: false })
    const files = { ".gitignore": "node_modules\n", "node_modules/left/index.js": "module.exports = 'left'" }
    const prepare = ({ path }) => symlinkSync(linked.root, path("node_modules/linked"))
    const project = await openProject(files, { prepare, env: { PATH: PATHS.withoutNamespaces() } })
    const before = contentOf(project.path("node_modules"))
    const spoil = `for (const name of ["left", "linked"]) { console.log(require(name)); fs.writeFileSync(require.resolve(name), "") }`
    const run = await runScript(project, spoil, { mayRunUnconfined: async () => true })
    assert.deepEqual([run.verdict, run.output], ["pass", "left\nlinked\n"])
    assert.deepEqual(contentOf(project.path("node_modules")), before)
    assert.equal(linked.read("index.js"), "module.exports = 'linked'")
  })
})

describe("confinement on macOS", () => {
  it("closes the ports on which something listens", () => {
    const netstat = `Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp46      0      0  *.6379                 *.*                    LISTEN
tcp4       0      0  127.0.0.1.50123        127.0.0.1.5432         ESTABLISHED
udp4       0      0  *.8125                 *.*
udp4       0      0  *.*                    *.*`
    assert.deepEqual(busyPorts(netstat), ["5432", "6379", "8125"])
  })
})
