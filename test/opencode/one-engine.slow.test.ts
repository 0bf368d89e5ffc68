import assert from "node:assert/strict"
import { cpSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { adder, BUGGY, FIXED, quickConfig } from "../support/adder"
import { PLUGIN_DIR } from "../support/opencode"
import { tempDir } from "../support/project"
import { preflight, receipt, tool, useOpencode, verify, write } from "../support/sessions"
import { until } from "../support/wait"

const fix = write("src/add.js", FIXED)

/** Our build under another version number, as `parallax install` would have registered it. */
function copyOfPlugin(version) {
  const folder = join(tempDir(), "plugin")
  cpSync(PLUGIN_DIR, folder, { recursive: true })
  const read = (file) => readFileSync(join(folder, file), "utf8")
  const present = JSON.stringify(JSON.parse(read("package.json")).version)
  for (const file of ["index.js", "main.cjs", "package.json"])
    writeFileSync(join(folder, file), read(file).replaceAll(present, JSON.stringify(version)))
  return pathToFileURL(folder).href
}

/** Like parallax-opencode, it has a tool of the same name as one of ours. */
const PREDECESSOR = `export default async () => ({
  tool: { parallax_verify: { description: "Old", args: {}, execute: async () => "the old engine" } },
})`

describe("an injected Parallax beside another", () => {
  const opencode = useOpencode()

  /** Opens a project whose own config lists `plugin`, and collects the toasts that it gets. */
  async function open(plugin, files = {}) {
    const session = await opencode.open(adder({ ...quickConfig(), "opencode.json": { plugin }, ...files }))
    const { body } = await fetch(`${opencode.server.url}/event?directory=${encodeURIComponent(session.project.root)}`)
    let events = ""
    void (async () => {
      for await (const chunk of body.pipeThrough(new TextDecoderStream())) events += chunk
    })().catch(() => {})
    return { ...session, toast: (pattern) => until(() => pattern.test(events), `a toast like ${pattern}`) }
  }

  it("acts alone when the other is an installed copy, and names one of another version", async () => {
    const session = await open([copyOfPlugin("0.0.7")])
    const results = await session.turn([[fix], [preflight(), fix, verify, receipt()]])
    assert.match(results[0], /no preflight/)
    assert.match(results.at(-1), /State: verified/)
    assert.equal((await session.cli("receipts", "--json")).json.total, 1)
    const { tools } = session.requests()[0]
    assert.deepEqual(tools, [...new Set(tools)])
    assert.deepEqual((await session.api("GET", "/config")).skills.paths, [join(PLUGIN_DIR, "skills")])
    await session.toast(/Parallax 0\.0\.7 is installed too, and stands aside/)
  })

  it("stands aside for parallax-opencode, and says so", async () => {
    const session = await open(["./plugins/parallax-engine.js"], { "plugins/parallax-engine.js": PREDECESSOR })
    assert.equal((await session.turn([[fix, tool("parallax_verify")]]))[1], "the old engine")
    assert.equal(session.project.read("src/add.js"), FIXED)
    assert.equal((await session.trace()).state, "idle")
    await session.toast(/parallax-opencode \(.*parallax-engine\.js\) is in OpenCode's config too/)
  })

  it("refuses edits when the one that it stood aside for did not load", async () => {
    const session = await open(["parallax-opencode"]) // npm is offline here
    assert.match((await session.turn([[fix]]))[0], /no Parallax is checking them.*parallax-opencode/)
    assert.equal(session.project.read("src/add.js"), BUGGY)
  })
})
