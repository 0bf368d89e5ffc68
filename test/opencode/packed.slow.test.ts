// The product as a user gets it: packed by npm, in a prefix and a home of its own, far from this checkout.
import assert from "node:assert/strict"
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath, pathToFileURL } from "node:url"
import { execa } from "execa"
import { adder, FIXED, quickConfig } from "../support/adder"
import { homeEnv } from "../support/home"
import { binaryOf } from "../support/opencode-versions"
import { startModel } from "../support/model"
import { makeHome, runOpencode } from "../support/opencode"
import { isolatedOpencode2, requireNamespace, runOpencode2, write as writeOnV2 } from "../support/opencode2"
import { makeProject, tempDir } from "../support/project"
import { inOrder, preflight, receipt, verify, write } from "../support/sessions"

const ROOT = fileURLToPath(new URL("../..", import.meta.url))
const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"))
const isWindows = process.platform === "win32"

/** A repository with this checkout's sources and no build, so that packing cannot disturb the other tests. */
function copyOfSources() {
  const root = tempDir()
  const parts = ["src", "webview-ui", "agents", "skills", "scripts", "schemas", "docs", "README.md", "LICENSE"]
  for (const part of [...parts, "package.json", "package-lock.json", "tsconfig.json", ".npmignore", ".gitignore"])
    cpSync(join(ROOT, part), join(root, part), { recursive: true })
  return makeProject({}, { root })
}

async function installGlobally(spec) {
  const prefix = join(tempDir(), "my prefix")
  await execa("npm", ["install", "--global", "--prefix", prefix, "--prefer-offline", spec], { cwd: tempDir() })
  return {
    bin: join(prefix, isWindows ? "parallax.cmd" : "bin/parallax"),
    folder: join(prefix, isWindows ? "" : "lib", "node_modules", "parallax"),
  }
}

describe("the npm package", function () {
  this.timeout(600_000) // the first run downloads OpenCode
  let sources, tarball, installed

  before(async () => {
    sources = copyOfSources()
    symlinkSync(join(ROOT, "node_modules"), sources.path("node_modules"), "junction")
    const pack = async () => JSON.parse((await execa("npm", ["pack", "--json"], { cwd: sources.root })).stdout)[0]
    tarball = process.env.PARALLAX_TEST_TARBALL || sources.path((await pack()).filename)
    installed = await installGlobally(tarball)
  })

  /** Runs a change from a refused edit to a receipt, and has the installed command judge it. */
  async function runLoop({ home, edit = write("src/add.js", FIXED), run = runOpencode, ...options }) {
    const project = makeProject(adder(quickConfig()))
    const model = await startModel(inOrder([[edit], [preflight(), edit, verify, receipt()]]))
    const { code, stderr } = await run({
      cwd: project.root,
      home,
      model,
      agent: "parallax",
      prompt: "Fix",
      ...options,
    }).finally(model.close)
    assert.equal(code, 0, stderr)
    assert.match(model.requests.at(-1).results[0], /no preflight/)
    const { state, decision } = await cli(home, ["trace"], project.root)
    assert.deepEqual([state, decision, (await cli(home, ["receipts"], project.root)).total], ["verified", "full", 1])
  }

  async function cli(home, args, cwd = home.dir) {
    const { stdout } = await execa(installed.bin, [...args, "--json"], { cwd, env: homeEnv(home), extendEnv: false })
    return JSON.parse(stdout)
  }

  for (const name of ["1.18.33", "1.x"])
    it(`installs from a tarball, and runs the loop in OpenCode ${name}`, async () => {
      const [home, bin] = [makeHome(), await binaryOf(name)]
      const { generation, note, entry } = await cli(home, ["install", "--opencode", bin])
      assert.deepEqual(
        [generation, note, entry],
        ["v1", null, pathToFileURL(join(installed.folder, "dist/plugin")).href],
      )
      await runLoop({ home, bin })
      await cli(home, ["uninstall"])
      assert.equal(existsSync(join(home.configDir, "opencode.json")), false)
    })

  it("installs from a tarball, and runs the loop in OpenCode 2.x", async function () {
    requireNamespace(this)
    const [home, model] = [makeHome(), await startModel(inOrder([]))]
    await cli(home, ["install", "--opencode-version", "v1"])
    const { generation, entry } = await cli(home, ["update", "--opencode", await isolatedOpencode2(model)]).finally(
      model.close,
    )
    const { plugin, plugins } = JSON.parse(readFileSync(join(home.configDir, "opencode.json"), "utf8"))
    assert.deepEqual([generation, plugin, plugins], ["v2", undefined, [entry]])
    await runLoop({ home, run: runOpencode2, edit: writeOnV2("src/add.js", FIXED) })
  })

  it("is a plugin that OpenCode can install by itself", () =>
    runLoop({ home: makeHome({ userConfig: { plugin: [`parallax@file:${tarball}`] } }) }))

  it("installs from a git URL, and holds only what runs and its manual", async () => {
    const { bin, folder } = await installGlobally(`git+${pathToFileURL(sources.root).href}`)
    assert.equal((await execa(bin, ["--version"])).stdout, version)
    assert.deepEqual(readdirSync(folder).sort(), ["LICENSE", "README.md", "dist", "docs", "package.json", "schemas"])
    // A copy that has run keeps its compiled code.
    const filesIn = (root) => new Set(readdirSync(root, { recursive: true }).filter((name) => !name.endsWith(".cache")))
    assert.deepEqual(filesIn(folder), filesIn(installed.folder))
  })
})
