import assert from "node:assert/strict"
import { execFileSync, spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { chmodSync, existsSync, readFileSync, statSync } from "node:fs"
import { join, resolve } from "node:path"
import { buildSync } from "esbuild"
import { runCheck } from "../../src/core/checks/run"
import { CheckRun } from "../../src/protocol/checks"
import { makeProject, tempDir } from "../support/project"
import { until } from "../support/wait"

const project = (files = {}) => makeProject(files, { git: false, root: join(tempDir(), "with space") })
const check = (command, ...args) => ({ id: "a", command, args, dir: ".", ecosystem: "configured", runsTests: true })
const NPM_TEST = { ...check("npm", "run", "test"), ecosystem: "node" }

const run = async (given, root, options = {}) =>
  CheckRun.parse(await runCheck(given, { root, env: process.env, timeoutMs: 50_000, ...options }))
const runNode = (code, options = {}) => run(check("node", "-e", code), tempDir(), options)
const runScript = (test) => run(NPM_TEST, project({ "package.json": { scripts: { test } } }).root)
const onPosix = process.platform === "win32" ? describe.skip : describe

describe("running a check", () => {
  it("gives the environment, made fit for an unattended run, and no input", async () => {
    const env = { PATH: process.env.PATH, MINE: "1", NODE_TEST_CONTEXT: "child", FORCE_COLOR: "1", GIT_DIR: "x" }
    const code = "fs.readFileSync(0); console.log(JSON.stringify(process.env))"
    const seen = JSON.parse((await runNode(code, { env })).output)
    assert.deepEqual([seen.MINE, seen.CI, seen.NO_COLOR], ["1", undefined, "1"])
    for (const name of ["NODE_TEST_CONTEXT", "FORCE_COLOR", "GIT_DIR", "HOME"]) assert.equal(seen[name], undefined)
  })

  it("passes arguments as they are, and appends each run to the log", async () => {
    const logFile = join(tempDir(), "logs", "a.log")
    let live = ""
    const echo = check("node", "-p", "process.exitCode = 3, process.argv[1]", "a b; $HOME *")
    const result = await run(echo, tempDir(), { logFile, onOutput: (text) => (live += text) })
    assert.deepEqual(
      [result.verdict, result.exitCode, result.output, live],
      ["fail", 3, "a b; $HOME *\n", result.output],
    )
    await runNode("console.log('second')", { logFile })
    assert.match(readFileSync(logFile, "utf8"), /^\$ node -p .*\na b; \$HOME \*\n[^]*\n\$ node -e .*\nsecond\n/)
  })

  it("is unknown for a missing program, folder or manifest, and says where it looked", async () => {
    const root = tempDir()
    for (const [given, reason] of [
      [check("no-such-tool"), "no-such-tool was not found on PATH"],
      [check("python"), join(root, ".venv")],
      [check("./gradlew"), join(root, "gradlew")],
      [{ ...check("node"), dir: "gone" }, join(root, "gone")],
      [NPM_TEST, join(root, "package.json")],
      [check(process.execPath, "a\0b"), "could not start"],
    ]) {
      const result = await run(given, root, { env: { PATH: root } })
      assert.equal(result.verdict, "unknown")
      assert.ok(result.reason.includes(reason), result.reason)
    }
    assert.match((await runScript("no-such-tool --x")).reason, /no-such-tool was not found in node_modules/)
  })

  it("keeps a failure in the middle of 100 MB, and the end of the log", async () => {
    const logFile = join(tempDir(), "a.log")
    const code = `const half = "some progress was made here, and all is well\\n".repeat(1_150_000)
      process.stdout.write(half + "AssertionError: the needle\\n" + half + "the end\\n"); process.exitCode = 1`
    const result = await runNode(code, { logFile })
    assert.ok(result.truncated && result.output.length <= 16_384)
    assert.match(result.output, /AssertionError: the needle[^]*the end\n$/)
    assert.ok(statSync(logFile).size < 40e6)
    assert.match(readFileSync(logFile).subarray(-100).toString(), /\nthe end\n/)
  })

  it("reads only the JUnit reports that this run wrote", async () => {
    const xml = (name) => `<testsuite name="s" tests="1"><testcase name="${name}"/></testsuite>`
    const { root } = project({ "out/old.xml": xml("old") })
    const writing = (code) => run({ ...check("node", "-e", code), junit: "out" }, root)
    assert.equal((await writing("")).report, null)
    const { report } = await writing(`fs.writeFileSync("out/new.xml", '${xml("new")}')`)
    assert.match(report.tests.map(({ name }) => name).join(), /^[^,]*new$/)
  })
})

onPosix("a check's processes", () => {
  /** Three workers that ignore SIGTERM: in the group, outside it with no environment, and outside it as an orphan. */
  const TREE = {
    "worker.cjs": `process.on("SIGTERM", () => {}); setInterval(() => {}, 1000)
      require("fs").appendFileSync("pids", process.pid + "\\n")`,
    "tree.cjs": `const { spawn } = require("child_process")
      const start = (args, options) => spawn(process.execPath, args, { stdio: "inherit", ...options })
      if (process.argv[2]) start(["worker.cjs"], { detached: true }).unref()
      else { start(["worker.cjs"]); start(["worker.cjs"], { detached: true, env: {} }); start(["tree.cjs", "orphan"]) }`,
  }
  const isAlive = (pid) => /^[^Z]/.test(spawnSync("ps", ["-o", "state=", "-p", pid]).stdout.toString().trim())
  const pidsOf = (tree) => (existsSync(tree.path("pids")) ? tree.read("pids").trim().split("\n") : [])

  it("are ended after a script leaves one behind, with the real exit code", async () => {
    const result = await runScript("sleep 600 & echo pid $!; exit 4")
    assert.deepEqual([result.verdict, result.exitCode], ["fail", 4])
    assert.equal(isAlive(/^pid (\d+)/m.exec(result.output)[1]), false)
  })

  it("are ended on timeout", async () => {
    const result = await run(check("sh", "-c", "trap '' TERM; sleep 600 & echo $!; wait"), tempDir(), {
      timeoutMs: 1000,
    })
    assert.deepEqual([result.verdict, result.timedOut, result.exitCode], ["unknown", true, null])
    assert.match(result.reason, /timeoutMs/)
    assert.equal(isAlive(/\d+/.exec(result.output)[0]), false)
  })

  it("are ended on cancel, wherever they went, and never started after it", async () => {
    const tree = project(TREE)
    const controller = new AbortController()
    const start = () => run(check("node", "tree.cjs"), tree.root, { signal: controller.signal })
    const running = start()
    await until(() => pidsOf(tree).length === 3)
    controller.abort()
    assert.match((await running).reason, /cancelled/)
    assert.deepEqual(pidsOf(tree).filter(isAlive), [])
    assert.match((await start()).reason, /cancelled/)
    assert.equal(pidsOf(tree).length, 3)
  })

  it("give unknown when a signal ends them", async () => {
    assert.match((await runNode("process.kill(process.pid, 'SIGKILL')")).reason, /SIGKILL/)
    assert.match((await run(check("sh", "-c", "sh -c 'kill -9 $$'; exit $?"), tempDir())).reason, /SIGKILL/)
  })

  it("give unknown when the program's interpreter is missing", async () => {
    const { root, path } = project({ "run.sh": "#!/no/such/shell\n" })
    chmodSync(path("run.sh"), 0o755)
    assert.equal((await run(check("./run.sh"), root)).verdict, "unknown")
  })

  for (const [name, runtime] of [
    ["Node", process.execPath],
    ["OpenCode's Bun", resolve("node_modules/.bin/opencode")],
  ]) {
    it(`are ended when their ${name} host is killed`, async () => {
      const tree = project(TREE)
      const contents = `import { runCheck } from "./src/core/checks/run"
        const result = await runCheck(JSON.parse(process.argv[2]), { root: ".", env: process.env, timeoutMs: 50000 })
        console.log(result.verdict, result.output)`
      const banner = {
        js: `import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url)`,
      }
      const outfile = tree.path("host.mjs")
      buildSync({
        stdin: { contents, resolveDir: "." },
        bundle: true,
        platform: "node",
        mainFields: ["module", "main"],
        format: "esm",
        banner,
        outfile,
      })
      const options = { cwd: tree.root, env: { ...process.env, BUN_BE_BUN: "1", HOME: tempDir() } }

      const printed = execFileSync(
        runtime,
        [outfile, JSON.stringify(check("sh", "-c", "sleep 600 & echo ok"))],
        options,
      )
      assert.equal(printed.toString().trim(), "pass ok")

      const host = spawn(runtime, [outfile, JSON.stringify(check("node", "tree.cjs"))], { ...options, stdio: "ignore" })
      await until(() => pidsOf(tree).length === 3)
      host.kill("SIGKILL")
      await once(host, "exit")
      await until(() => !pidsOf(tree).some(isAlive))
    })
  }
})
