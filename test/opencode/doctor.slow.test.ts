import assert from "node:assert/strict"
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { requireOpencode } from "../../src/opencode/program/program"
import { adder } from "../support/adder"
import { parallax } from "../support/cli"
import { byCheck, handOver, standIn } from "../support/doctor"
import { homeEnv } from "../support/home"
import { startModel } from "../support/model"
import { makeEnv, makeHome, opencodeBinary, PLUGIN_DIR, runOpencode } from "../support/opencode"
import { contentOf, makeProject } from "../support/project"

const KEY = "sk-never-show-this"

describe("`parallax doctor` with the real OpenCode", function () {
  this.timeout(400_000)
  let model
  before(async () => {
    model = await startModel(({ model: id }) =>
      id === "locked" ? { status: 401, body: { error: { message: `Incorrect API key: ${KEY}` } } } : { text: "Yes" },
    )
  })
  after(() => model.close())

  function doctor(project, home, args, env = {}) {
    const whole = makeEnv({ home, model, env: { OPENCODE_CONFIG_CONTENT: "", ...env } })
    return parallax(project.root, ["doctor", "--opencode", opencodeBinary(), ...args], whole)
  }

  it("greets the registered plugin, asks each model once, shows no key and changes no file", async () => {
    const options = { baseURL: model.url, apiKey: "{file:./key.txt}" }
    const mock = { npm: "@ai-sdk/openai-compatible", options, models: { m: {}, locked: {} } }
    const home = makeHome({ userConfig: { provider: { mock }, model: "mock/m", enabled_providers: ["mock"] } })
    writeFileSync(join(home.configDir, "key.txt"), KEY)
    mkdirSync(join(home.configDir, "opencode-debate"))
    writeFileSync(
      join(home.configDir, "opencode-debate", "config.yaml"),
      "version: 2\nparticipants: { a: { model: mock/m }, b: { model: mock/locked }, c: { model: away/x } }\nsets: { s: { participants: [a, b, c] } }",
    )
    const project = makeProject(adder({ ".opencode/opencode.json": { plugin: [pathToFileURL(PLUGIN_DIR).href] } }))
    const all = () => [project.root, home.configDir].map(contentOf)
    const before = all()

    const { code, json, stdout, stderr } = await doctor(project, home, ["--live", "--json"])
    const rows = byCheck(json.checks)
    assert.match(rows["Plugin handshake"].detail, /the registered plugin/)
    assert.deepEqual(
      json.checks.filter(({ state }) => !["OK", "N/A"].includes(state)).map(({ check, detail }) => [check, detail]),
      [
        ["Debate members", "c: the provider of away/x is not connected."],
        ["Model mock/locked", "The provider answered with HTTP 401."],
        ["Model away/x", "Its provider does not offer it, or is not connected."],
      ],
    )
    assert.deepEqual([code, json.ok, rows["Model mock/m"].state], [1, false, "OK"])
    assert.deepEqual(
      [...model.requests, ...model.titleRequests].map((request) => [request.model, request.headers.authorization]),
      ["m", "locked"].map((id) => [id, `Bearer ${KEY}`]),
    )
    assert.ok(!(stdout + stderr).includes(KEY))
    assert.deepEqual(all(), before)
    assert.doesNotMatch(readdirSync(join(home.dir, "tmp")).join(), /parallax/)
  })

  it("names a config that OpenCode refuses, and does not quote it", async () => {
    const project = makeProject({ "opencode.json": `{ "provider": { "p": { "options": { "apiKey": ${KEY} } } } }` })
    const { code, stdout, stderr } = await doctor(project, makeHome(), [])
    assert.equal(code, 1)
    assert.match(stdout, /Plugin handshake +BROKEN +OpenCode refuses its config opencode\.json/)
    assert.ok(!(stdout + stderr).includes(KEY))
  })

  it("fails an OpenCode that skips plugins, and shows that until the self-test passes", async () => {
    const [project, home] = [makeProject(adder()), makeHome()]
    const { version } = await requireOpencode({ program: opencodeBinary(), env: homeEnv(home), home: home.dir })
    const skipping = ["--opencode", standIn(version, handOver(opencodeBinary(), { OPENCODE_PURE: "1" })).path]

    const { code, json } = await doctor(project, home, ["--drift", "--json", ...skipping])
    assert.deepEqual([code, json.drift.outcome], [1, "failed"])
    assert.equal(byCheck(json.checks)["The gate refuses a write without a preflight"].detail, "The file was changed.")
    const rows = byCheck((await doctor(project, home, ["--json", ...skipping])).json.checks)
    assert.deepEqual([rows["Plugin handshake"].state, rows["Drift watch"].state], ["BROKEN", "BROKEN"])

    // With no editor, the plugin warns. A day later it also tests again by itself.
    const file = join(home.dir, ".parallax", "drift", `${version}.json`)
    writeFileSync(file, JSON.stringify({ ...json.drift, at: new Date(Date.now() - 25 * 3_600_000) }))
    const command = { args: ["--command", "parallax-drift"], prompt: "report.json", timeoutMs: 300_000 }
    const run = await runOpencode({ cwd: project.root, home, model, plugins: [PLUGIN_DIR], ...command })
    assert.match(run.stderr, /self-test failed, so do not rely on the gate/)
    const { outcome, summary } = JSON.parse(readFileSync(file, "utf8"))
    assert.equal(outcome, "clean", summary)

    const { prompt, system, body } = model.requests.at(-1)
    assert.match(prompt, /The user adds: report\.json[^]*create the branch `drift\//)
    assert.ok(prompt.includes(join(home.dir, ".parallax", "drift")))
    assert.doesNotMatch(system + JSON.stringify(body.tools), /parallax-drift|Triage/)
  })
})
