import { adder, FIXED, quickConfig, testOfAdd } from "../support/adder"
import { PATHS } from "../support/confinement"
import { openEditor, requireEditor } from "../support/editor"
import { makeProject } from "../support/project"
import { LEAN } from "./settings"

describe("consent to unconfined runs, in the editor", function () {
  this.timeout(300_000)
  let editor

  before(async function () {
    if (process.platform !== "linux") this.skip()
    await requireEditor(this)
    const project = makeProject(adder(quickConfig()))
    project.write({ "src/add.js": FIXED, "test/more.test.js": testOfAdd() })
    editor = await openEditor({ folders: [project.root], env: { PATH: PATHS.withoutNamespaces() }, settings: LEAN })
  })
  after(() => editor?.close())

  it("is asked for with its risk, and brings the missing evidence", async () => {
    await editor.runCommand("Parallax: Verify Now")
    await editor.notifications.waitFor("cannot run confined")
    await editor.openContainer("Parallax")
    await editor.view("Protocol").click("Runs need your consent")
    await editor.dialog.waitFor("empty a database")
    await editor.screenshot("unconfined-question")
    await editor.dialog.press("Allow Unconfined Runs")
    await editor.view("Protocol").waitFor("Proven")
  })
})
