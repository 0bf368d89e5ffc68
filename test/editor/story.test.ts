// One window and one OpenCode, from the first prompt on.
import assert from "node:assert/strict"
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { waitUntil } from "../support/editor"
import { clickBehind } from "../support/editor/page-scripts"
import { tempDir } from "../support/project"
import { call, preflight, startPuppet } from "./puppet"
import { calmEnv, inOneWindow, NAMED_MODEL, sampleProject } from "./window"

const FILE = "src/split.js"
const BUG = "() => share)"
const FIRST_TRY = "(_, i) => (i === 0 ? share + (total % people) : share))"
const FIX = "(_, i) => (i < total % people ? share + 1 : share))"
const edit = (oldString, newString, filePath = FILE) => call("edit", { filePath, oldString, newString })

function isAlive(pid) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

describe("the verified loop in the editor", function () {
  let project, model, editor, protocol, receipts
  const state = (word) => editor.statusBar.waitFor(`Parallax: ${word}`)

  inOneWindow(this, async (openEditor) => {
    project = sampleProject()
    model = await startPuppet({ title: "Fix the lost cent" })
    const { OPENCODE_CONFIG_CONTENT, ...env } = calmEnv({ model, config: NAMED_MODEL })
    // The model is known only to this setting, so nothing works unless the user's config survives the merge.
    const own = { OPENCODE_CONFIG_CONTENT: `/* mine */ ${OPENCODE_CONFIG_CONTENT}` }
    const settings = Object.fromEntries(["linux", "osx", "windows"].map((os) => [`terminal.integrated.env.${os}`, own]))
    editor = await openEditor({ folders: [project.root], env, settings })
    protocol = editor.view("Protocol")
    receipts = editor.view("Receipts")
  })
  after(() => model?.close())

  it("is idle from the start, and writes nothing", async () => {
    await state("Idle")
    await editor.openContainer("Parallax")
    await protocol.welcome.waitFor("Start OpenCode")
    await receipts.open()
    await editor.assertNamed()
    assert.equal(existsSync(project.path(".parallax")), false)
    assert.equal(existsSync(editor.env.PARALLAX_HOME), false)
  })

  it("starts OpenCode, and shows an edit that the gate refused", async () => {
    await editor.runCommand("Parallax: Start OpenCode")
    await protocol.welcome.waitFor("OpenCode is running")
    await editor.terminal.waitFor("Scripted model")
    await editor.terminal.submit("Splitting $100 between three people loses a cent. Fix it.")
    assert.match(await model.act(edit(BUG, FIRST_TRY)), /parallax_preflight/)
    await protocol.waitFor("Edit refused")
    assert.ok(project.read(FILE).includes(BUG))
  })

  it("follows the preflight and the edit", async () => {
    await model.act(preflight("The shares add up to the bill.", "Shares stay whole cents and differ by at most one."))
    await state("Ready")
    await protocol.waitForNo("Edit refused")
    await model.act(edit(BUG, FIRST_TRY))
    await state("Unverified")
    await protocol.expand("1 changed file")
    await protocol.waitFor("split.js src")
  })

  it("lists a failure in Problems and under its receipt, and goes to its line", async () => {
    await model.act(call("parallax_verify"))
    await editor.runCommand("Problems: Focus on Problems View")
    await editor.page.locator(".markers-panel .monaco-list-row", { hasText: "nobody pays more than a cent" }).waitFor()
    await receipts.click("nobody pays more than a cent")
    await editor.tabs.waitFor("split.test.js")
    await editor.statusBar.waitFor("Ln 16,")
    await editor.runCommand("View: Close Editor")
    await editor.runCommand("View: Toggle Panel Visibility")
  })

  it("takes a click on a row that is being redrawn", async () => {
    await clickBehind(await editor.view("Changes").locate(/^split\.js/), () => model.act(edit(FIRST_TRY, FIX)))
    await editor.shows(FIX)
    await editor.runCommand("View: Close Editor")
  })

  it("turns Verified after the fix", async () => {
    const closing = { decision: "full", summary: "Hand out the remaining cents one each" }
    await model.act(call("parallax_verify"), call("parallax_receipt", closing))
    await state("Verified")
    await protocol.waitFor(`Verified The agent says: ${closing.summary}`)
    await receipts.waitFor(/^Passed npm (run )?test/)
    await receipts.waitFor("Failed (stale)")
    await editor.terminal.waitFor("parallax_receipt")
    await editor.assertNamed()
    await model.say({ text: "The shares add up now." })
    await editor.terminal.waitFor("The shares add up now.")
  })

  it("opens the diff against the baseline, the log and the trace", async () => {
    await protocol.click("split.js src")
    await editor.shows(BUG)
    await editor.shows(FIX)
    await receipts.click("Failed (stale)")
    await editor.shows("Failed: npm")
    await editor.runCommand("Parallax: Show Trace")
    await editor.pageShows("The shares add up to the bill.")
    await editor.runCommand("Parallax: Copy Trace as Pull Request Comment")
    await editor.statusBar.waitFor("Copied the trace")
    assert.match(await editor.page.evaluate(() => navigator.clipboard.readText()), /Verified[^]*split\.js/)
    await editor.runCommand("Parallax: Export Trace as JSON…")
    await editor.quickInput.waitFor("sessions")
    await editor.quickInput.confirm()
    await editor.shows('"state": "verified"')
    await editor.runCommand("Parallax: Show Score History")
    await editor.quickInput.click(/^\d+ \([SABC]\).*Hand out the remaining cents/)
    await editor.page.locator(".tab.active", { hasText: "Trace.md" }).locator(".codicon-close").click()
    await editor.tabs.waitForNo("Trace.md")
  })

  it("comes back after a reload, with the same OpenCode", async () => {
    await editor.untilLinked(editor.reload)
    await state("Verified")
    await receipts.waitFor(/^Passed/)
    await editor.tabs.waitFor("OpenCode")
    await editor.openFile(FILE)
    await editor.page.keyboard.press("Shift+ArrowDown")
    await editor.page.keyboard.press("ControlOrMeta+;")
    await editor.page.keyboard.press("s")
    await editor.terminal.waitFor("@src/split.js#L1")
    await editor.terminal.submit("What does it say?")
    await model.say({ text: "It says what the function does." })
    await editor.terminal.waitFor("It says what the function does.")
    await editor.runCommand("Parallax: Start OpenCode")
    assert.equal((await editor.tabs.texts()).filter((tab) => tab.includes("OpenCode")).length, 1)
    await state("Verified")
  })

  it("turns Stale after the user's edit, and Verified again from there", async () => {
    await editor.openFile(FILE)
    await editor.page.keyboard.press("ControlOrMeta+End")
    await editor.page.keyboard.type("// Mine.")
    await editor.save()
    await state("Stale")
    await receipts.waitFor("Passed (stale)")
    await editor.statusBar.click("Parallax: Stale")
    await editor.notifications.press("changed since the last check", "Verify Now")
    await state("Verified")
    await editor.runCommand("View: Toggle Panel Visibility")
  })

  it("turns Stale after an edit from outside, and back when that is undone", async () => {
    const before = project.read(FILE)
    project.write({ [FILE]: `${before}\n// Theirs.\n` })
    await state("Stale")
    project.write({ [FILE]: before })
    await state("Verified")
  })

  it("passes nothing when the extension host dies in the middle of a check, and loses nothing", async () => {
    const dir = tempDir()
    const [hold, pids] = [join(dir, "hold"), join(dir, "pids")]
    writeFileSync(hold, "")
    const slow = `import fs from "node:fs"
      fs.appendFileSync(${JSON.stringify(pids)}, process.pid + "\\n")
      while (fs.existsSync(${JSON.stringify(hold)})) await new Promise((resolve) => setTimeout(resolve, 50))\n`
    project.write({ [FILE]: slow + project.read(FILE) })
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.terminal.submit("Check it again")
    await model.say(call("parallax_verify"))
    await state("Checking")
    await waitUntil(() => existsSync(pids))

    editor.killExtensionHost()
    const cutOff = parseInt(readFileSync(pids, "utf8"))
    await waitUntil(() => !isAlive(cutOff), Boolean, { what: "the cut-off check to end" })
    await editor.awaitExtensionHost()
    await editor.statusBar.waitFor(/Parallax: (Checking|Inconclusive)/)
    await receipts.waitForNo(/^Passed(?! \(stale\))/)
    await receipts.waitFor("Failed (stale)")

    rmSync(hold)
    await model.act(call("parallax_verify"))
    await model.say({ text: "Checked." })
    await state("Verified")
  })

  it("shows a forged receipt as altered", async () => {
    const ledger = project.path(".parallax/receipts.jsonl")
    const last = JSON.parse(readFileSync(ledger, "utf8").trimEnd().split("\n").at(-1))
    appendFileSync(ledger, `${JSON.stringify({ ...last, id: "forged" })}\n`)
    await receipts.waitFor(/^Altered line not evidence/)
  })

  it("loads older receipts on demand", async () => {
    appendFileSync(project.path(".parallax/receipts.jsonl"), "torn\n".repeat(20))
    await receipts.waitFor("Damaged line")
    // The list draws only the rows in sight, and a redraw can scroll it back.
    const scrollTo = (text) =>
      waitUntil(
        () => receipts.pane.getByRole("tree").press("End").then(receipts.rows),
        (rows) => rows.some((row) => row.includes(text)),
      )
    await scrollTo("Load older receipts")
    await receipts.click("Load older receipts")
    await scrollTo("Failed (stale)")
  })

  it("resumes the last session", async () => {
    await editor.runCommand("Terminal: Kill All Terminals")
    await editor.tabs.waitForNo("OpenCode")
    await editor.runCommand("Parallax: Resume Last OpenCode Session")
    await editor.terminal.waitFor("Checked.")
  })
})
