import assert from "node:assert/strict"
import { adder } from "../support/adder"
import { handOver, standIn } from "../support/doctor"
import { assertNamed, openEditor, requireEditor, waitUntil } from "../support/editor"
import { startModel } from "../support/model"
import { makeEnv, makeHome, opencodeBinary } from "../support/opencode"
import { makeProject } from "../support/project"
import { LEAN } from "./settings"

const PATIENT = { timeoutMs: 200_000 }
const FAILED = "Parallax: Self-test failed"

describe("doctor and the drift watch in the editor", function () {
  this.timeout(400_000)
  let editor, model, program

  async function tableRows() {
    const texts = editor.page.frames().map((frame) =>
      frame
        .locator("tbody tr")
        .allInnerTexts()
        .catch(() => []),
    )
    return (await Promise.all(texts)).flat().map((text) => text.replace(/\s+/g, " ").trim())
  }
  const tableWith = (pattern) => waitUntil(tableRows, (rows) => rows.some((row) => pattern.test(row)), PATIENT)

  before(async function () {
    await requireEditor(this)
    model = await startModel(() => ({ text: "Done." }))
    // A new release of OpenCode, whose `run` has stopped loading plugins.
    const skipping = `if (args[0] === "run") process.env.OPENCODE_PURE = "1"; ${handOver(opencodeBinary())}`
    program = standIn("1.99.0", skipping)
    editor = await openEditor({
      folders: [makeProject(adder()).root],
      env: makeEnv({ home: makeHome(), model }),
      settings: { ...LEAN, "parallax.opencodePath": program.path },
    })
  })
  after(() => Promise.all([editor?.close(), model?.close()]))

  it("tests a new OpenCode by itself, and keeps the failure on show across a reload", async () => {
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.statusBar.waitFor(FAILED, PATIENT)
    await editor.notifications.waitFor("do not rely on the gate")
    await editor.screenshot("drift-failed")
    await assertNamed(editor.page.locator('.statusbar-item[id^="parallax"]:visible'))
    await editor.runCommand("Terminal: Kill All Terminals")
    await editor.reload()
    await editor.statusBar.waitFor(FAILED, PATIENT)
  })

  it("shows doctor's table", async () => {
    await editor.statusBar.click(FAILED)
    const rows = await tableWith(/^Drift watch BROKEN On OpenCode 1\.99\.0 .*\/parallax-drift/)
    await editor.screenshot("doctor")
    for (const row of [/^Plugin handshake OK/, /^Versions OK/, /^Checks OK Discovered: npm run test/])
      assert.match(rows.join("\n"), new RegExp(row, "m"))
  })

  it("is silent again once the self-test passes", async () => {
    standIn("1.99.0", handOver(opencodeBinary()), program.where)
    await editor.runCommand("Parallax: Run Self-Test")
    await tableWith(/^Drift watch OK/)
    await editor.statusBar.waitForNo(FAILED)
    await editor.screenshot("self-test")
  })
})
