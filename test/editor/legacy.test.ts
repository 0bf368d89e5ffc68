// One window on a project that both versions of parallax-opencode worked in.
import assert from "node:assert/strict"
import { openEditor, requireEditor, waitUntil } from "../support/editor"
import { shop } from "../support/horizon"
import { oldProject, plan07 } from "../support/legacy"
import { startModel } from "../support/model"
import { makeEnv, makeHome } from "../support/opencode"
import { makeProject } from "../support/project"
import { calmOpencode, LEAN } from "./settings"

describe("the predecessor's data in the editor", function () {
  this.timeout(400_000)
  let editor, model

  before(async function () {
    await requireEditor(this)
    const project = makeProject(shop())
    project.write(oldProject(project.root))
    model = await startModel(() => ({ text: "Done." }))
    const env = makeEnv({ home: makeHome(), model, config: { snapshot: false } })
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
    const others = editor.page.locator('.sidebar .pane-header[aria-expanded="true"]', { hasNotText: name })
    while ((await others.count()) > 0) await others.first().press("Enter")
    return editor.view(name)
  }
  const shows = (text) => editor.page.locator(".editor-instance").getByText(text).first().waitFor()

  it("lists old receipts and traces as history, and opens them", async () => {
    const tree = await showOnly("Receipts")
    await tree.click(/^History not evidence · claims fail/)
    await shows(/The.cart:.fail/)
    await tree.click(/^Old traces/)
    await tree.click(/^src\/cart\.js score 91/)
    await shows(/analysis:.rounding/)
    await editor.screenshot("legacy-receipts")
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
