// One window, in which each test goes on where the one before it ended.
import assert from "node:assert/strict"
import { readdirSync } from "node:fs"
import { adder, FIXED, quickConfig } from "../support/adder"
import { openEditor, requireEditor, waitUntil } from "../support/editor"
import { makeProject, tempDir } from "../support/project"
import { LEAN } from "./settings"

describe("memory, the code map and attesting in the editor", function () {
  this.timeout(300_000)
  let project, editor

  before(async function () {
    await requireEditor(this)
    project = makeProject({
      "src/tax.ts": "export class Rate {}\n",
      "src/cart.ts": 'import { Rate } from "./tax"\n\nexport class ReducedRate extends Rate {}\n',
      ".parallax/memory/deploys.md": "Deploy on $(bug) Tuesdays",
    })
    editor = await openEditor({ folders: [project.root], env: { PARALLAX_HOME: tempDir() }, settings: LEAN })
  })
  afterEach(async function () {
    if (this.currentTest.state === "failed") await editor?.screenshot("memory-failed")
  })
  after(() => editor?.close())

  async function ask(command, title, text) {
    await editor.runCommand(`Parallax: ${command}`)
    await editor.page.locator(".quick-input-title", { hasText: title }).waitFor()
    await editor.quickInput.input.fill(text)
  }

  it("stores an entry, finds it despite a typing error, and marks it once its file changes", async () => {
    await ask("Add to Project Memory…", "Add to Project Memory", "Rounding happens once, in src/tax.ts")
    await editor.page.keyboard.press("Enter")
    await editor.quickInput.click(/^Decision/)
    await editor.notifications.waitFor("Stored in .parallax/memory/rounding-happens")
    project.write({ "src/tax.ts": "export class Rate {\n  percent() {}\n}\n" })

    await ask("Search Project Memory…", "Project Memory", "")
    await editor.quickInput.waitFor(/Deploy on \$.\(bug\) Tuesdays/)
    await editor.screenshot("memory-list")
    await editor.quickInput.input.fill("roudning")
    await editor.quickInput.waitForNo("Deploy")
    await editor.quickInput.click(/Rounding happens.*decision · user.*changed since: src\/tax\.ts/)
    await editor.tabs.waitFor("rounding-happens")
  })

  it("forgets an entry after asking", async () => {
    await ask("Forget Memory Entry…", "Forget Memory Entry", "")
    await editor.quickInput.click("Deploy")
    await editor.dialog.press("Forget")
    const left = () => readdirSync(project.path(".parallax/memory"))
    assert.match((await waitUntil(left, ({ length }) => length === 1))[0], /^rounding/)
  })

  it("goes to a definition, and on to the class that inherits from it", async () => {
    await editor.runCommand("Parallax: Update Code Map")
    await editor.notifications.waitFor("2 files and 3 symbols are mapped")
    await ask("Find in Code Map…", "Code Map", "rate")
    await editor.quickInput.waitFor(/^ReducedRate/)
    await editor.screenshot("code-map-query")
    await editor.quickInput.click(/^Rate src\/tax\.ts:1/)
    await editor.tabs.waitFor("tax.ts")
    await editor.runCommand("Parallax: Show Neighbours in Code Map…")
    await editor.quickInput.waitFor(/ReducedRate src\/cart\.ts:3/)
    await editor.screenshot("code-map-neighbours")
    await editor.quickInput.click(/ReducedRate src\/cart\.ts:3/)
    await editor.tabs.waitFor("cart.ts")
  })

  it("offers the missing check, attests HEAD, and pushes the note", async () => {
    project.write(adder(quickConfig()))
    project.commit()
    project.write({ "src/add.js": FIXED })
    const remote = makeProject()
    project.git("remote", "add", "origin", remote.root)
    await editor.statusBar.waitFor("Parallax: Idle")
    await editor.runCommand("Parallax: Attest HEAD")
    await editor.notifications.press("No check has run", "Verify Now")
    await editor.statusBar.waitFor("Parallax: Verified")
    project.commit("Fix add")
    await editor.runCommand("Parallax: Attest HEAD")
    await editor.notifications.waitFor("as verified")
    await editor.screenshot("attested")
    await editor.notifications.press("as verified", "Push Attestations")
    await editor.notifications.waitFor("pushed to origin")
    assert.match(remote.git("notes", "--ref", "parallax", "list"), new RegExp(project.git("rev-parse", "HEAD")))
  })
})
