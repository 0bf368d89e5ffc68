import assert from "node:assert/strict"
import { join } from "node:path"
import { isDeepStrictEqual } from "node:util"
import { waitUntil } from "../support/editor"
import { BEFORE, EDIT, PRICES } from "../support/graded-hunks"
import { makeProject, tempDir } from "../support/project"
import { call, preflight, startPuppet } from "./puppet"
import { calmEnv, inOneWindow, NAMED_MODEL } from "./window"

const MARKS = ["2 tested", "6 weak", "10 untested"]

/** Runs in the page. Each icon in the gutter, with the number of the line beside it. */
const READ_MARKS = `[...document.querySelectorAll(".glyph-margin-widgets .cgmr")].flatMap((icon) => {
  const grade = /grades(?:\\/|%2F)(\\w+)\\.svg/.exec(getComputedStyle(icon).backgroundImage)?.[1]
  const top = (element) => Math.round(element.getBoundingClientRect().top)
  const numbers = [...icon.closest(".margin").querySelectorAll(".line-numbers")]
  return grade ? numbers.find((number) => top(number) === top(icon))?.textContent + " " + grade : []
}).sort((a, b) => parseInt(a) - parseInt(b))`

describe("line grades in the editor", function () {
  let model, editor
  const marksAre = (marks) =>
    waitUntil(
      () => editor.page.evaluate(READ_MARKS),
      (shown) => isDeepStrictEqual(shown, marks),
      { what: `the marks ${marks.join(", ")}` },
    )

  inOneWindow(this, async (openEditor) => {
    // The link in a hover has to carry this name.
    const project = makeProject(BEFORE, { root: join(tempDir(), "my (shop)") })
    model = await startPuppet()
    editor = await openEditor({ folders: [project.root], env: calmEnv({ model, config: NAMED_MODEL }) })
  })
  after(() => model?.close())

  it("counts the tested lines, and leads to the first one to read", async () => {
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.openContainer("Parallax")
    await editor.terminal.waitFor("Scripted model")
    await editor.terminal.submit("Work out the prices.")
    const writes = Object.entries(EDIT).map(([filePath, content]) => call("write", { filePath, content }))
    const closing = call("parallax_receipt", { decision: "full", summary: "Prices" })
    await model.act(preflight("Prices are right."), ...writes, call("parallax_verify"), closing)
    await model.say({ text: "Done." })
    await editor.statusBar.waitFor(/Parallax: Verified · 2 of 4 lines tested$/)
    await editor.view("Protocol").click("2 of 4 lines tested")
    await editor.statusBar.waitFor("Ln 10,")
    await marksAre(MARKS)
    await editor.view("Changes").waitFor("Line 10 1 untested")
    await editor.assertNamed()
  })

  it("shows no mark on text that was not graded, saved or not", async () => {
    await editor.openFile(PRICES)
    await editor.page.keyboard.press("Enter")
    await marksAre([])
    await editor.save()
    await editor.statusBar.waitFor(/Parallax: Stale$/)
    await editor.page.keyboard.press("ControlOrMeta+z")
    await editor.save()
    await marksAre(MARKS)
  })

  it("shows the surviving break in a hover, whose link asks the agent for a test", async () => {
    await editor.page.keyboard.press("ControlOrMeta+Home")
    for (let line = 1; line < 6; line++) await editor.page.keyboard.press("ArrowDown")
    await editor.runCommand("Show or Focus Hover")
    const hover = editor.page.locator(".monaco-hover", { hasText: "No test noticed this break" })
    await hover.getByText("Ask for a Test").click()
    await editor.statusBar.waitFor("Asked for a test of prices.js:6")
    await model.say({ text: "Later." })
    assert.match(JSON.stringify(model.requests.at(-1)), /prices\.js:6.+return total \* 2.+The tests still pass with/)
  })

  it("marks the right side of a diff, until a hunk is kept", async () => {
    await editor.view("Changes").click(PRICES)
    await editor.tabs.waitFor("(Review)")
    await marksAre(MARKS)
    await editor.runCommand("Parallax: Keep Tested Hunks")
    await editor.notifications.waitFor("Kept 2 tested hunks in prices.js, names.js. Left to read: 4 hunks.")
    await marksAre(MARKS.slice(1))
    await editor.runCommand("Parallax: Review Changes")
    await editor.tabs.waitFor("Review Changes")
    await marksAre(MARKS.slice(1))
  })
})
