// A whole review without the mouse, in the diff of all files.
import assert from "node:assert/strict"
import { waitUntil } from "../support/editor"
import { makeProject } from "../support/project"
import { call, preflight, startPuppet } from "./puppet"
import { calmEnv, inOneWindow, NAMED_MODEL } from "./window"

const textOf = (name) => Array.from({ length: 30 }, (_, at) => `${name} line ${at + 1}\n`).join("")
const edit = (filePath, oldString, newString) => call("edit", { filePath, oldString, newString })

describe("a review from the keyboard", function () {
  let project, model, editor, changes
  async function chord(key) {
    await editor.page.keyboard.press("ControlOrMeta+;")
    await editor.page.keyboard.press(key)
  }
  async function cursorIsAt(file, line) {
    await editor.page.locator(`.multiDiffEditor .monaco-editor.focused[data-uri$="/${file}"]`).waitFor()
    await editor.statusBar.waitFor(`Ln ${line},`)
  }

  inOneWindow(this, async (openEditor) => {
    project = makeProject({ "a.md": textOf("a"), "b.md": textOf("b"), "c.md": textOf("c") })
    model = await startPuppet()
    editor = await openEditor({ folders: [project.root], env: calmEnv({ model, config: NAMED_MODEL }) })
    changes = editor.view("Changes")
  })
  after(() => model?.close())

  it("begins at the first hunk, and goes on after each Keep and Undo", async () => {
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.openContainer("Parallax")
    await editor.terminal.waitFor("Scripted model")
    await editor.terminal.submit("Reword the notes")
    await model.act(
      preflight("They read better."),
      edit("a.md", "a line 3\n", "a first\n"),
      edit("a.md", "a line 25\n", "a second\n"),
      edit("b.md", "b line 12\n", ""),
      edit("c.md", "c line 20\n", "c third\n"),
    )
    await model.say({ text: "Reworded." })
    await changes.waitFor(/^c\.md/)
    await chord("r")
    await cursorIsAt("a.md", 3)
    await chord("k")
    await cursorIsAt("a.md", 25)
    await chord("u")
    await cursorIsAt("b.md", 12)
    assert.equal(project.read("a.md"), textOf("a").replace("a line 3\n", "a first\n"))
  })

  it("comments on a deleted line and on a new one, passes over the file that is done, and sends the review", async () => {
    await chord("m")
    await editor.quickInput.answer("Comment on the deletion", "Why did this go?")
    await changes.waitFor("1 comment to send")
    await chord("n")
    await cursorIsAt("c.md", 20)
    await chord("m")
    await editor.page.locator(".review-widget .monaco-editor.focused").waitFor()
    await editor.page.keyboard.insertText("Too short.")
    await editor.page.keyboard.press("ControlOrMeta+Enter")
    await changes.waitFor("2 comments to send")
    await editor.screenshot("review-keyboard")
    await chord("k")
    await cursorIsAt("b.md", 12)
    await chord("k")
    await editor.statusBar.waitFor("Nothing is left to review")
    await chord("Enter")
    await model.say({ text: "I see." })
    const { prompt } = await waitUntil(() => model.requests.find((one) => one.prompt.includes("Why did")))
    assert.match(prompt, /b\.md:12\n> \[deleted\] b line 12\nWhy did this go\?\n\nc\.md:20\n> c third\nToo short\./)
  })
})
