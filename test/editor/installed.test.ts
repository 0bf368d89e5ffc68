// The editor's OpenCode, on a machine where the terminal's Parallax and the predecessor are installed.
import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { adder } from "../support/adder"
import { openEditor, requireEditor } from "../support/editor"
import { startModel } from "../support/model"
import { makeEnv, makeHome, PLUGIN_DIR } from "../support/opencode"
import { makeProject } from "../support/project"
import { calmOpencode, LEAN } from "./settings"

describe("the editor beside installed plugins", function () {
  this.timeout(240_000)
  const installed = pathToFileURL(PLUGIN_DIR).href
  let home, model, editor

  before(async function () {
    await requireEditor(this)
    home = makeHome({ userConfig: { plugin: ["parallax-opencode", installed] } })
    model = await startModel(() => ({ text: "Done." }))
    const env = makeEnv({ home, model })
    calmOpencode(env)
    editor = await openEditor({ folders: [makeProject(adder()).root], env, settings: LEAN })
  })
  after(() => Promise.all([editor?.close(), model?.close()]))

  it("names the predecessor, removes it when asked, and connects to its own copy", async () => {
    await editor.statusBar.waitFor(/Parallax: Idle/)
    await editor.openContainer("Parallax")
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.notifications.waitFor("parallax-opencode is installed in OpenCode")
    await editor.screenshot("clash")
    const config = () => JSON.parse(readFileSync(join(home.configDir, "opencode.json"), "utf8"))
    await editor.notifications.press("parallax-opencode is installed", "Remove and Restart")
    await editor.notifications.waitFor("Removed parallax-opencode")
    assert.deepEqual(config().plugin, [installed])

    await editor.terminal.waitFor("Parallax")
    await editor.view("Protocol").welcome.waitFor("OpenCode is running")
    await editor.statusBar.waitFor(/Parallax: Idle/)
    await editor.screenshot("installed-and-injected")
  })
})
