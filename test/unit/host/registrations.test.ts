import assert from "node:assert/strict"
import { pathToFileURL } from "node:url"
import { problemsOf } from "../../../src/opencode/install/problems"
import { readRegistrations } from "../../../src/opencode/install/registrations"
import { makeProject } from "../../support/project"

const GLOBAL = "home/.config/opencode"

const pluginAt = (folder, manifest) => ({
  [`${folder}/index.js`]: "",
  [`${folder}/package.json`]: manifest,
  [`${folder}/agents/parallax.md`]: "",
  [`${folder}/agents/synthesiser.md`]: "",
})

function machine(files) {
  const disk = makeProject({ "project/.git/HEAD": "", ...files }, { git: false })
  const url = (path) => pathToFileURL(disk.path(path)).href
  const read = (env = {}) => readRegistrations({ root: disk.path("project/app"), home: disk.path("home"), env })
  return { ...disk, url, read }
}

const codes = (found, generation) => problemsOf(found, generation, "2.0.0").map(({ code }) => code)

describe("what is registered with OpenCode", () => {
  it("tells our entries from the predecessor's and from everybody else's", async () => {
    const { write, url, read } = machine({
      ...pluginAt("new/dist/plugin", { version: "2.0.0" }),
      ...pluginAt("old/dist/plugin", { type: "module" }),
      "old/package.json": { name: "parallax", publisher: "parallax", version: "0.1.0" },
      "fork/package.json": { name: "parallax-opencode" },
      "theirs/parallax/dist/plugin/index.js": "",
    })
    const ours = [url("new/dist/plugin"), url("old"), url("ext/parallax.parallax-0.0.9/dist/plugin")]
    const old = [
      "parallax-opencode@0.7.4",
      "@parallax/opencode",
      "./plugins/parallax-engine.js",
      url("fork/dist/plugin.js"),
    ]
    const others = [
      "parallax",
      "parallax-opencode-theme",
      "@me/parallax-opencode",
      url("theirs/parallax/dist/plugin"),
      "file://host/%",
      5,
    ]
    write({
      [`${GLOBAL}/opencode.json`]: { plugin: [...others, [ours[0], {}], ...ours.slice(1), ...old] },
      "project/opencode.jsonc": { plugins: [{ package: "../new/dist/plugin" }] },
      "opencode.json": "beyond the repository",
    })

    const found = await read()
    assert.deepEqual(
      found.ours.map(({ scope, generation, version, state }) => [scope, generation, version, state]),
      [
        ["global", "v1", "2.0.0", "present"],
        ["global", "v1", "0.1.0", "older"],
        ["global", "v1", null, "missing"],
        ["project", "v2", "2.0.0", "present"],
      ],
    )
    assert.deepEqual(
      found.predecessor.entries.map(({ entry }) => entry),
      old,
    )
    assert.deepEqual(codes(found, "v1"), ["out-of-step", "missing", "not-read", ...old.map(() => "predecessor")])
  })

  it("sees that a later global list hides ours from OpenCode 1 only", async () => {
    const { write, url, read } = machine(pluginAt("new", { version: "2.0.0" }))
    write({ [`${GLOBAL}/opencode.json`]: { plugin: [url("new")] }, [`${GLOBAL}/opencode.jsonc`]: { plugin: [] } })
    assert.deepEqual([codes(await read(), "v1"), codes(await read(), "v2")], [["not-read"], []])
  })

  it("sees that OpenCode 2 turns ours off where a minus has the last word", async () => {
    const { write, url, read } = machine(pluginAt("new", { version: "2.0.0" }))
    for (const [user, project, expected] of [
      [[url("new"), "-parallax"], [], ["turned-off"]],
      [[url("new")], ["-*"], ["turned-off"]],
      [["-parallax", url("new")], ["-parallax-theme"], []],
      [[url("new"), "-parallax"], ["parallax"], []],
    ]) {
      write({ [`${GLOBAL}/opencode.json`]: { plugins: user }, "project/opencode.json": { plugins: project } })
      assert.deepEqual(codes(await read(), "v2"), expected, `${user} then ${project}`)
    }
  })

  it("follows OpenCode's variables, and reads on past a broken file", async () => {
    const listed = { plugin: ["parallax-opencode"] }
    const { path, read } = machine({
      "xdg/opencode/opencode.json": listed,
      "extra/opencode.json": "{",
      "extra/opencode.jsonc": listed,
      "one.json": listed,
    })
    const env = { XDG_CONFIG_HOME: path("xdg"), OPENCODE_CONFIG_DIR: path("extra"), OPENCODE_CONFIG: path("one.json") }
    const { predecessor, errors } = await read(env)
    assert.equal(predecessor.entries.length, 3)
    assert.match(errors.join(), /extra.opencode\.json:1: not valid JSON/)
  })

  it("takes an agent file for the user's own unless the predecessor is there", async () => {
    const { write, read } = machine({ [`${GLOBAL}/agents/parallax.md`]: "mine" })
    assert.deepEqual((await read()).predecessor.files, [])
    write({ [`${GLOBAL}/plugins/parallax-engine.js`]: "0.2" })
    assert.deepEqual(codes(await read(), "v1"), ["predecessor-files", "predecessor"])
  })
})
