import assert from "node:assert/strict"
import { adder, FIXED, quickConfig } from "../support/adder"
import { openEditor, requireEditor } from "../support/editor"
import { makeProject } from "../support/project"
import { LEAN } from "./settings"

describe("attesting in the editor", function () {
  this.timeout(300_000)
  let project, editor

  before(async function () {
    await requireEditor(this)
    project = makeProject(adder(quickConfig()))
    project.write({ "src/add.js": FIXED })
    editor = await openEditor({ folders: [project.root], settings: LEAN })
  })
  after(() => editor?.close())

  it("offers the missing check, attests HEAD, and pushes the note", async () => {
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
