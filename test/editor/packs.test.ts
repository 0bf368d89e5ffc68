// The packs' commands, with every pack off, and the walkthrough.
import assert from "node:assert/strict"
import { quickConfig } from "../support/adder"
import { parallax } from "../support/cli"
import { openEditor, requireEditor, waitUntil } from "../support/editor"
import { startModel } from "../support/model"
import { makeEnv, makeHome } from "../support/opencode"
import { makeProject } from "../support/project"
import { calmOpencode, LEAN } from "./settings"

const MODELS = {
  m: { name: "Scripted model", cost: { input: 100, output: 500 } },
  deep: { name: "Deep model", reasoning: true, variants: { high: { reasoningEffort: "high" } } },
}

describe("the packs' commands in the editor", function () {
  this.timeout(300_000)
  let project, model, editor
  const cli = async (...args) => (await parallax(project.root, [...args, "--json"], editor.env)).json

  before(async function () {
    await requireEditor(this)
    project = makeProject({ ...quickConfig({ packs: [] }), ".parallax/scripts/hello.sh": "echo hello\n" })
    model = await startModel(() => ({ text: "A scripted answer." }))
    const env = makeEnv({ home: makeHome(), model, config: { provider: { mock: { models: MODELS } } } })
    calmOpencode(env)
    editor = await openEditor({ folders: [project.root], env, settings: LEAN })
    await editor.statusBar.waitFor("Parallax: Idle", { timeoutMs: 120_000 })
  })
  afterEach(async function () {
    if (this.currentTest.state === "failed") await editor.screenshot(this.currentTest.title)
  })
  after(() => Promise.all([editor?.close(), model?.close()]))

  it("approve a script after showing it", async () => {
    await editor.runCommand("Parallax: Approve a Script…")
    await editor.quickInput.click("hello.sh not approved")
    await editor.tabs.waitFor("hello.sh")
    await editor.notifications.press("Let agents run hello.sh", "Approve")
    await editor.notifications.waitFor("Approved hello.sh")
    assert.equal((await cli("scripts", "run", "hello.sh")).output, "hello")
  })

  it("start OpenCode from the walkthrough, which ticks that step", async () => {
    await editor.quickInput.choose(">Welcome: Open Walkthrough", "Welcome: Open Walkthrough...")
    await editor.quickInput.click("Get Started with Parallax")
    const steps = editor.page.locator(".getting-started-step")
    await steps.locator(".monaco-button", { hasText: "Start OpenCode" }).waitFor()
    await steps.locator(".monaco-button", { hasText: "Start OpenCode" }).click()
    await editor.terminal.waitFor("Scripted model", { timeoutMs: 120_000 })
    await editor.tabs.click("Welcome")
    await steps.filter({ hasText: "Start OpenCode" }).locator(".complete").waitFor({ state: "attached" })
    assert.equal(await steps.locator(".complete").count(), 1)
    await editor.screenshot("walkthrough")
  })

  it("show what a turn cost", async () => {
    await editor.tabs.click("OpenCode")
    await editor.terminal.submit("Say something")
    await editor.terminal.waitFor(/\$0\.0[12]/)
    await editor.runCommand("Parallax: Show Cost…")
    await editor.quickInput.click("last 7 days")
    await waitUntil(editor.editorText, (text) => /mock\/m +\$0\.0150 +1 +100 +10/.test(text), { what: "the cost" })
    await editor.screenshot("cost")
  })

  it("pick a role's model and effort among the connected ones", async () => {
    await editor.runCommand("Parallax: Choose a Role's Model…")
    await editor.quickInput.click("horizon-auditor")
    await editor.quickInput.waitFor("Deep model mock/deep · price unknown")
    await editor.screenshot("models")
    for (const choice of ["Deep model", "high", "For This Project"]) await editor.quickInput.click(choice)
    await editor.notifications.waitFor("The model of horizon-auditor is mock/deep (project)")
    const { effort } = (await cli("models")).roles.find(({ role }) => role === "horizon-auditor")
    assert.deepEqual(effort, { value: "high", origin: "project" })
  })
})
