// One window and OpenCode 2's own interface.
import assert from "node:assert/strict"
import { delimiter, dirname } from "node:path"
import { adder, FIXED, quickConfig } from "../support/adder"
import { CLAUDE, GEMINI, panelReply, PROVIDERS, setFile } from "../support/debate"
import { waitUntil } from "../support/editor"
import { isolatedOpencode2, requireNamespace } from "../support/opencode2"
import { makeProject } from "../support/project"
import { call, preflight, startPuppet } from "./puppet"
import { calmEnv, inOneWindow } from "./window"

const write = (path, content) => call("write", { path, content })

describe("OpenCode 2 in the editor", function () {
  let project, model, editor, changes

  inOneWindow(this, async (openEditor, context) => {
    requireNamespace(context)
    project = makeProject(adder({ ...quickConfig({ confirmPatterns: ["NOTES.md"] }), ...setFile([CLAUDE, GEMINI]) }))
    model = await startPuppet({ title: "Fix add" })
    const env = calmEnv({ model, config: PROVIDERS })
    env.PATH = dirname(await isolatedOpencode2(model)) + delimiter + env.PATH
    env.OPENCODE_CLI_CONFIG_CONTENT = JSON.stringify({ animations: false })
    const settings = {
      "parallax.opencodePath": "",
      "parallax.opencodeVersion": "v2",
      "parallax.openDebatePanel": false,
    }
    editor = await openEditor({ folders: [project.root], env, settings })
    changes = editor.view("Changes")
  })
  after(() => model?.close())

  it("starts in the parallax agent, gates an edit and shows the verdict", async () => {
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.openContainer("Parallax")
    await editor.terminal.waitFor(/claude-x/i)
    await editor.terminal.submit("Fix add, please")
    assert.match(await model.act(write("src/add.js", FIXED)), /no preflight/)
    await model.act(preflight("add(2, 3) is 5"), write("src/add.js", FIXED))
    await model.say({ text: "It adds now." })
    await editor.terminal.waitFor("Parallax: Verified")
    await editor.statusBar.waitFor("Parallax: Verified")
    await editor.screenshot("opencode-2")
  })

  it("sends a review's comment back, and shows a confirmed file's edit before it lands", async () => {
    await editor.openFile("src/add.js")
    await editor.page.locator(".codelens-decoration:visible a", { hasText: "Comment" }).click()
    await editor.page.locator(".review-widget .monaco-editor.focused").waitFor()
    await editor.page.keyboard.insertText("Write this down in the notes.")
    await editor.page.getByRole("button", { name: "Add Comment" }).click()
    await changes.clickAction("1 comment to send", /Send Review/)
    await model.say(write("NOTES.md", "Stuff\n"))
    assert.match(model.requests.at(-1).prompt, /src\/add\.js:1[^]*Write this down in the notes/)

    await editor.tabs.waitFor("Proposed: NOTES.md")
    await editor.screenshot("opencode-2-proposal")
    await editor.view("Protocol").click("Reject…")
    await editor.quickInput.answer("Reject the Edit", "Too vague")
    assert.match(await model.heard(), /Too vague/)
    await model.say(write("NOTES.md", "add adds\n"))
    await editor.page.getByRole("button", { name: "Approve Waiting Edit" }).first().click()
    await model.say({ text: "Noted." })
    assert.equal(project.read("NOTES.md"), "add adds\n")
  })

  it("runs a debate from a slash command, and shows its result with no further model call", async () => {
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.terminal.waitFor("Noted.")
    const first = model.requests.length
    await editor.terminal.submit("/debate --rounds 1 Tabs or spaces?")
    for (const at of [first, first + 1, first + 2])
      await model.say({ text: panelReply(await waitUntil(() => model.requests[at])) })
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.terminal.waitFor("The synthesis.")
    await editor.screenshot("opencode-2-debate")
    assert.equal(model.requests.length, first + 3)
  })

  it("puts a file's name into the prompt", async () => {
    await editor.openFile("test/add.test.js")
    await editor.runCommand("Parallax: Send Selection to OpenCode")
    await editor.terminal.waitFor("@test/add.test.js")
  })
})
