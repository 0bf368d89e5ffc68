import { makeProject } from "../support/project"
import { inOneWindow } from "./window"

const TEST = `const { test } = require("node:test")
const { strictEqual } = require("node:assert")
test("greets", () => strictEqual(require("./greet").text, "hello"))`

describe("what a person types in the editor", function () {
  let editor

  inOneWindow(this, async (openEditor) => {
    const project = makeProject({
      "greet.js": 'exports.text = "hello"',
      "greet.test.js": TEST,
      ".parallax/config.json": { checks: [{ command: "node --test" }] },
    })
    editor = await openEditor({ folders: [project.root] })
  })

  it("is no question, though it changes a message and its assertion", async () => {
    // Saves are seen from when the folder is loaded, and only then does this command answer.
    await editor.runCommand("Parallax: Open Config")
    await editor.tabs.waitFor("config.json")
    for (const [file, fromEnd] of [
      ["greet.js", 1],
      ["greet.test.js", 3],
    ]) {
      await editor.openFile(file)
      await editor.page.keyboard.press("ControlOrMeta+End")
      for (let left = fromEnd; left > 0; left--) await editor.page.keyboard.press("ArrowLeft")
      await editor.page.keyboard.type("42")
      await editor.save()
    }
    await editor.runCommand("Parallax: Verify Now")
    await editor.statusBar.waitFor("Parallax: Verified")
  })
})
