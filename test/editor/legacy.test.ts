// One window on a project that both versions of parallax-opencode worked in, with it and the terminal's Parallax installed.
import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { openEditor, requireEditor, waitUntil } from "../support/editor"
import { shop } from "../support/horizon"
import { oldProject, plan07 } from "../support/legacy"
import { startModel } from "../support/model"
import { makeEnv, makeHome, PLUGIN_DIR } from "../support/opencode"
import { makeProject } from "../support/project"
import { calmOpencode, LEAN } from "./settings"

const INSTALLED = pathToFileURL(PLUGIN_DIR).href

describe("the predecessor and its data in the editor", function () {
  this.timeout(400_000)
  let home, editor, model

  before(async function () {
    await requireEditor(this)
    const project = makeProject(shop())
    project.write(oldProject(project.root))
    model = await startModel(() => ({ text: "Done." }))
    home = makeHome({ userConfig: { plugin: ["parallax-opencode", INSTALLED] } })
    const env = makeEnv({ home, model, config: { snapshot: false } })
    calmOpencode(env)
    makeProject(plan07(project.root), { git: false, root: env.PARALLAX_HOME })
    editor = await openEditor({ folders: [project.root], env, settings: LEAN })
  })
  afterEach(async function () {
    if (this.currentTest.state === "failed") await editor?.screenshot("legacy-failed")
  })
  after(() => Promise.all([editor?.close(), model?.close()]))

  async function showOnly(name) {
    await editor.runCommand(`Parallax: Focus on ${name} View`)
    await editor.showOnly(name)
    return editor.view(name)
  }
  const shows = (text) => editor.page.locator(".editor-instance").getByText(text).first().waitFor()

  it("names the predecessor, removes it when asked, and connects to its own copy", async () => {
    await editor.statusBar.waitFor(/Parallax: Idle/, { timeoutMs: 120_000 })
    await editor.openContainer("Parallax")
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.notifications.waitFor("parallax-opencode is installed in OpenCode")
    await editor.screenshot("clash")
    const config = () => JSON.parse(readFileSync(join(home.configDir, "opencode.json"), "utf8"))
    await editor.notifications.press("parallax-opencode is installed", "Remove and Restart")
    await editor.notifications.waitFor("Removed parallax-opencode")
    assert.deepEqual(config().plugin, [INSTALLED])

    await editor.terminal.waitFor("Parallax")
    await editor.view("Protocol").welcome.waitFor("OpenCode is running")
    await editor.statusBar.waitFor(/Parallax: Idle/)
    await editor.screenshot("installed-and-injected")
    await editor.runCommand("Terminal: Kill All Terminals")
    await editor.tabs.waitForNo("OpenCode")
  })

  it("lists old receipts and traces as history, and opens them", async () => {
    const tree = await showOnly("Receipts")
    await tree.click(/^History not evidence · claims fail/)
    await shows(/The.cart:.fail/)
    await tree.click(/^Old traces/)
    await tree.click(/^src\/cart\.js score 91/)
    await shows(/analysis:.rounding/)
    await editor.screenshot("legacy-receipts")
    await editor.assertNamed()
  })

  it("shows an old plan, and hands it to OpenCode on Resume", async () => {
    const tree = await showOnly("Horizon")
    await tree.waitFor(/^Open the shop history · paused · 1\/3/)
    await tree.waitFor(/^Payment blocked · credentials/)
    await editor.screenshot("legacy-horizon")
    await editor.runCommand("Parallax: Resume Horizon Plan")
    const asked = () => model.requests.find(({ prompt }) => /^Horizon plan \w+ goes on/.test(prompt))
    await waitUntil(asked, Boolean, { what: "the supervisor's prompt", timeoutMs: 200_000 })
    assert.doesNotMatch((await tree.rows()).join("\n"), /history/)
  })
})
