import assert from "node:assert/strict"
import { createHash } from "node:crypto"
import {
  chmodSync,
  cpSync,
  existsSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from "node:fs"
import { join, normalize } from "node:path"
import { pathToFileURL } from "node:url"
import { execa } from "execa"
import { CLI, parallax } from "../support/cli"
import { homeEnv } from "../support/home"
import { PLUGIN_DIR } from "../support/opencode"
import { makeProject } from "../support/project"

const ENTRY = pathToFileURL(PLUGIN_DIR).href
const DIR = ".config/opencode"
const [JSON_FILE, JSONC_FILE] = [`${DIR}/opencode.json`, `${DIR}/opencode.jsonc`]
const V2 = ["--opencode-version", "v2"]
const isWindows = process.platform === "win32"

/** A home with a project in it, and no OpenCode. */
function machine(files = {}) {
  const home = makeProject({ "project/.git/HEAD": "", "project/src/a.js": "", ...files }, { git: false })
  const env = { ...homeEnv({ dir: home.root }), PATH: "", OPENCODE_CONFIG_DIR: "", OPENCODE_CONFIG: "" }
  const withEnv = (extra, ...args) => parallax(home.path("project/src"), [...args, "--json"], { ...env, ...extra })
  return { ...home, withEnv, run: (...args) => withEnv({}, ...args), json: (file) => JSON.parse(home.read(file)) }
}

describe("parallax install, uninstall, status and update", function () {
  this.timeout(120_000)

  it("add one entry through a link, change no other byte, and restore the original", async () => {
    const lines = ["\ufeff{", "\t// mine", '\t"plugin": [', '\t\t"theirs", // why', "\t],", '\t"model": "é",', "}"]
    const original = lines.join("\r\n")
    const { run, path, read } = machine({ "dotfiles/oc.jsonc": original, [`${DIR}/keep`]: "" })
    symlinkSync(path("dotfiles/oc.jsonc"), path(JSONC_FILE))
    chmodSync(path("dotfiles/oc.jsonc"), 0o640)

    const dry = await run("install", "--dry-run")
    assert.deepEqual(dry.json.changes, [{ action: "add", file: path(JSONC_FILE), entry: ENTRY }])
    assert.deepEqual([read(JSONC_FILE), existsSync(path(".parallax"))], [original, false])

    const { code, json } = await run("install")
    const installed = lines.toSpliced(4, 0, `\t\t"${ENTRY}",`).join("\r\n")
    assert.deepEqual([code, json.generation, read("dotfiles/oc.jsonc")], [0, "v1", installed])
    assert.match(json.note, /OpenCode was not found.*Taking v1/)
    assert.equal(readFileSync(json.backups[0], "utf8"), original)
    assert.ok(lstatSync(path(JSONC_FILE)).isSymbolicLink())
    if (!isWindows) assert.equal(statSync(path(JSONC_FILE)).mode & 0o777, 0o640)

    const again = (await run("install")).json
    assert.deepEqual([again.changes, again.backups, read(JSONC_FILE)], [[], [], installed])
    assert.equal((await run("status")).code, 0)
    await run("uninstall")
    assert.equal(read("dotfiles/oc.jsonc"), original)
    assert.deepEqual([(await run("status")).code, (await run("update")).code], [1, 1])
  })

  it("never leave an entry for both generations, nor a file that they made", async () => {
    const { run, path, json } = machine()
    await run("install")
    await run("install", ...V2)
    assert.deepEqual([json(JSON_FILE).plugin, json(JSON_FILE).plugins], [undefined, [ENTRY]])
    assert.equal((await run("status")).json.problems[0].code, "not-read")
    assert.deepEqual((await run("update")).json.changes, [])
    await run("uninstall")
    assert.deepEqual(readdirSync(path(DIR)), [])
  })

  it("keep what was written after the install, and a hard link", async () => {
    const { run, path, read, write } = machine({ "project/opencode.json": '{"model":"a"}' })
    linkSync(path("project/opencode.json"), path("twin.json"))
    await run("install", "--project")
    assert.equal(existsSync(path(DIR)), false)
    write({ "twin.json": read("twin.json").replace('"a"', '"b"') })
    assert.equal((await run("uninstall", "--project")).json.changes.length, 1)
    assert.equal(read("twin.json"), '{"model":"b"}')
  })

  it("name a copy inside the project by a path that holds in every clone", async () => {
    const { path, json } = machine()
    const dist = path("project/node_modules/parallax/dist")
    cpSync(PLUGIN_DIR, join(dist, "plugin"), { recursive: true })
    for (const name of ["cli.js", "cli-main.js"]) cpSync(join(CLI, "..", name), join(dist, name))
    const args = [join(dist, "cli.js"), "install", "--project", "--opencode-version", "v1"]
    await execa(process.execPath, args, { cwd: path("project/src"), env: homeEnv({ dir: path("") }) })
    assert.deepEqual(json("project/opencode.json").plugin, ["./node_modules/parallax/dist/plugin"])
  })

  it("do not start a second list, which would hide the user's plugins", async () => {
    const { run, json } = machine({ [JSON_FILE]: { plugin: ["theirs"] }, [JSONC_FILE]: { model: "a" } })
    await run("install")
    assert.deepEqual([json(JSON_FILE), json(JSONC_FILE)], [{ plugin: ["theirs", ENTRY] }, { model: "a" }])
  })

  it("point the entry of an earlier version at this one, in its place and with its options", async () => {
    const gone = pathToFileURL("/gone/node_modules/parallax/dist/plugin").href
    const { run, path, json } = machine({ "oc/opencode.json": { plugin: [[gone, { editor: "a" }], "parallax"] } })
    assert.equal((await run("status", "--config-dir", path("oc"))).json.problems[0].code, "missing")
    await run("update", "--config-dir", "../../oc")
    assert.deepEqual(json("oc/opencode.json").plugin, [[ENTRY, { editor: "a" }], "parallax"])
  })

  it("remove the predecessor only when told to, and only what is unmodified", async () => {
    const asset = (path, managed = true) => ({
      path,
      managed,
      sha256: createHash("sha256").update("old").digest("hex"),
    })
    const assets = [
      "agents/parallax.md",
      "agents/horizon.md",
      "skills/parallax-plan/SKILL.md",
      "agents/../../outside.md",
    ]
    const { run, path, json, read } = machine({
      [JSON_FILE]: { plugin: ["parallax-opencode", "theirs"] },
      [`${DIR}/.parallax-install.json`]: {
        package: "parallax-opencode",
        assets: [...assets.map((name) => asset(name)), asset("agents/horizon-worker.md", false)],
      },
      [`${DIR}/agents/parallax.md`]: "old",
      [`${DIR}/agents/horizon.md`]: "old, with my edit",
      [`${DIR}/agents/horizon-worker.md`]: "old",
      [`${DIR}/skills/parallax-plan/SKILL.md`]: "old",
      ".config/outside.md": "old",
    })
    assert.match((await run("install")).json.problems[0].message, /lists parallax-opencode.*install --yes/)
    assert.deepEqual(json(JSON_FILE).plugin, ["parallax-opencode", "theirs", ENTRY])
    assert.equal((await run("status")).code, 1)

    const { backups, problems } = (await run("install", "--yes")).json
    assert.deepEqual(json(JSON_FILE).plugin, ["theirs", ENTRY])
    assert.deepEqual(
      readdirSync(path(DIR), { recursive: true }).sort(),
      [".parallax-install.json", "agents", "agents/horizon-worker.md", "agents/horizon.md", "opencode.json"].map(
        (name) => normalize(name),
      ),
    )
    assert.equal(read(".config/outside.md"), "old")
    assert.equal(backups.filter((file) => readFileSync(file, "utf8") === "old").length, 2)
    assert.match(problems.map(({ message }) => message).join(), /horizon\.md is left from parallax-opencode/)
  })

  it("leave a broken file alone, and refuse an agent and wrong use", async () => {
    const { run, withEnv, read } = machine({ [JSON_FILE]: "{}", [JSONC_FILE]: '{\n"plugin": [' })
    const { code, json } = await run("install")
    assert.deepEqual([code, json.status, read(JSON_FILE)], [2, "CORRUPT_DATA", "{}"])
    assert.match(json.error, /opencode\.jsonc:2: not valid JSON/)
    assert.equal((await withEnv({ PARALLAX_SESSION_ID: "s" }, "uninstall")).json.status, "ESCALATE")
    assert.equal((await run("install", "--project", "--global")).json.status, "INVALID_INPUT")
    assert.equal((await run("install", "--config-dir", "")).json.status, "INVALID_INPUT")
  })
})
