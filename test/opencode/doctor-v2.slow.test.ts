import assert from "node:assert/strict"
import { execa } from "execa"
import { TESTED_VERSIONS } from "../../src/opencode/drift/records"
import { OPENCODE_2_LIMITS } from "../../src/protocol/opencode-2"
import { adder } from "../support/adder"
import { CLI } from "../support/cli"
import { byCheck } from "../support/doctor"
import { binaryOf } from "../support/opencode-versions"
import { startModel } from "../support/model"
import { makeEnv, makeHome } from "../support/opencode"
import { isolated, requireNamespace } from "../support/opencode2"
import { contentOf, makeProject } from "../support/project"

describe("`parallax doctor` with OpenCode 2", function () {
  this.timeout(600_000)
  let model, node
  before(async function () {
    requireNamespace(this)
    model = await startModel(({ model: id }) =>
      id === "locked" ? { status: 401, body: { error: { message: "Incorrect API key: sk-secret" } } } : { text: "Yes" },
    )
    // Doctor serves a model and calls OpenCode's server itself, so all of it goes into the namespace.
    node = await isolated(process.execPath, model)
  })
  after(() => model?.close())

  async function doctor(project, ...args) {
    const env = makeEnv({ home: makeHome(), model, config: { provider: { mock: { models: { locked: {} } } } } })
    env.OPENCODE_DISABLE_FREE_MODELS = "1"
    const words = [CLI, "doctor", "--json", "--opencode", await binaryOf("2.x"), ...args]
    const { stdout } = await execa(node, words, { cwd: project.root, env, extendEnv: false, reject: false })
    assert.doesNotMatch(stdout, /sk-secret/)
    return JSON.parse(stdout)
  }

  it("greets the plugin, asks each model, and names what this generation cannot carry", async () => {
    const project = makeProject(adder({ ".parallax/config.json": { horizon: { models: { auditor: "mock/locked" } } } }))
    const before = contentOf(project.root)
    const { checks } = await doctor(project, "--live")
    const rows = byCheck(checks)
    for (const check of ["Plugin handshake", "Versions", "Roles' models", "Model mock/m"])
      assert.equal(rows[check]?.state, "OK", JSON.stringify(checks, null, 1))
    assert.equal(rows["Model mock/locked"].detail, "The provider answered with HTTP 401.")
    assert.deepEqual(
      OPENCODE_2_LIMITS.filter(({ name }) => !checks.some(({ detail }) => detail.includes(name))),
      [],
    )
    assert.deepEqual(contentOf(project.root), before)
  })

  it("finds the self-test clean", async () => {
    const { drift } = await doctor(makeProject({}), "--drift")
    assert.equal(drift.outcome, "clean", JSON.stringify(drift, null, 1))
    assert.ok(TESTED_VERSIONS.includes(drift.opencode))
  })
})
