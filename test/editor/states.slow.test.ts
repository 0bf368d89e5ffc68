// One change through every state. Each is photographed in light and dark, and its cause is one click away.
import assert from "node:assert/strict"
import { rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { waitUntil } from "../support/editor"
import { contrastOf, inEachTheme, THEMES_FOLLOW_THE_SYSTEM } from "../support/editor/themes"
import { tempDir } from "../support/project"
import { call, preflight, startPuppet } from "./puppet"
import { calmEnv, inOneWindow, NAMED_MODEL, sampleProject } from "./window"

const [FILE, TEST] = ["src/split.js", "test/split.test.js"]
const BUG = "() => share)"
const NO_FIX = "() => Math.trunc(share))"
const FIX = "(_, i) => (i < total % people ? share + 1 : share))"
const edit = (filePath, oldString, newString) => call("edit", { filePath, oldString, newString })

describe("each state in the editor", function () {
  let project, model, editor, protocol, hold
  const colors = new Map()
  const item = () => editor.page.locator('.statusbar-item[id$=".state"]')
  const selected = () => protocol.pane.locator(".monaco-list-row.selected")
  const sentence = (text) => protocol.pane.locator(".message", { hasText: text }).waitFor()

  /** Waits for a state, clicks it, and once `cause` is in sight, looks at the window in each theme. */
  async function clickThrough(word, cause) {
    await editor.statusBar.click(`Parallax: ${word}`)
    await cause()
    await inEachTheme(editor.page, async (theme) => {
      const { color, ratio } = await contrastOf(item())
      assert.ok(ratio >= 4.5, `${word} has a contrast of ${ratio} in ${theme}`)
      if (theme === "dark") colors.set(word, color)
      await editor.screenshot(`state-${word}-${theme}`)
    })
    await editor.notifications.clear()
  }
  const closeEditor = () => editor.runCommand("View: Close Editor")

  inOneWindow(this, async (openEditor) => {
    hold = join(tempDir(), "hold")
    project = sampleProject({
      "test/hold.test.js": `import fs from "node:fs"
        while (fs.existsSync(${JSON.stringify(hold)})) await new Promise((resolve) => setTimeout(resolve, 50))\n`,
    })
    model = await startPuppet({ title: "Fix the lost cent" })
    editor = await openEditor({
      folders: [project.root],
      env: calmEnv({ model, config: { ...NAMED_MODEL, permission: { bash: { "git log": "ask" } } } }),
      settings: { ...THEMES_FOLLOW_THE_SYSTEM, "files.associations": {}, "typescript.validate.enable": false },
      viewport: { width: 1400, height: 850 },
    })
    protocol = editor.view("Protocol")
  })
  after(() => model?.close())

  it("starts with three views and few commands, and Idle leads to OpenCode", async () => {
    await editor.openContainer("Parallax")
    await protocol.welcome.waitFor("take the tour")
    const titles = await editor.page.locator(".sidebar .pane-header .title").allTextContents()
    assert.deepEqual(titles, ["Protocol", "Changes", "Receipts"])
    await editor.page.keyboard.press("F1")
    await editor.quickInput.input.fill(">Parallax: ")
    await editor.quickInput.waitFor("Parallax: Doctor")
    const offered = await editor.page.locator(".quick-input-list .monaco-list-row").first().getAttribute("aria-setsize")
    assert.ok(offered >= 20 && offered <= 27, `${offered} commands`)
    await editor.page.keyboard.press("Escape")
    await clickThrough("Idle", async () => {
      await editor.statusBar.waitFor("Parallax: Starting")
      await editor.terminal.waitFor("Scripted model")
      await editor.statusBar.waitFor("Parallax: Idle")
    })
  })

  it("leads from Ready to the preflight, and from Unverified to the edits", async () => {
    await editor.terminal.submit("Splitting $100 between three people loses a cent. Fix it.")
    await model.act(preflight("The shares add up to the bill.", "Shares stay whole cents."))
    await clickThrough("Ready", () => protocol.waitFor(/^Invariants.*Shares stay whole cents/))
    await protocol.click(/^Steps/)
    await model.act(edit(FILE, BUG, NO_FIX))
    await clickThrough("Unverified", () => editor.shows("Math.trunc(share)"))
    await closeEditor()
  })

  it("says when OpenCode waits for a permission, and leads there", async () => {
    await editor.openFile(FILE)
    await model.say(call("bash", { command: "git log", description: "Read the history" }))
    await protocol.waitFor("OpenCode asks may it use bash?")
    await editor.statusBar.click("OpenCode asks")
    await editor.terminal.waitFor("Allow once")
    await editor.terminal.type("\n")
    await editor.statusBar.waitForNo("OpenCode asks")
  })

  it("leads from Checking to the output, and from Failed to a test that still fails", async () => {
    writeFileSync(hold, "")
    await model.say(call("parallax_verify"))
    await clickThrough("Checking", () =>
      editor.page.locator(".output-view .view-line", { hasText: "test" }).first().waitFor(),
    )
    rmSync(hold)
    await editor.runCommand("View: Toggle Panel Visibility")
    await clickThrough("Failed", async () => {
      await editor.tabs.waitFor("split.test.js")
      await editor.page.locator(".test-output-peek", { hasText: "9999" }).waitFor()
      await sentence(/still fails in “the shares add up to the bill”/)
    })
  })

  it("has that failure in the Testing view, with a way to the log", async () => {
    await editor.page.locator(".test-output-peek").getByText("Open Log").click()
    await editor.shows("Failed: npm")
    await editor.openContainer("Testing")
    await editor.page.locator(".test-explorer .monaco-list-row", { hasText: "npm run test" }).waitFor()
    await editor.screenshot("state-testing")
    await closeEditor()
    await editor.openContainer("Parallax")
  })

  it("leads from Verified to the evidence, and takes the failure off its line", async () => {
    await editor.openFile(TEST)
    await editor.page.locator(".test-error-content-widget", { hasText: "9999" }).waitFor()
    await model.act(edit(FILE, NO_FIX, FIX), call("parallax_verify"))
    await editor.statusBar.waitFor(/Verified · \d+ of \d+ lines? tested$/)
    await editor.page.locator(".test-error-content-widget:visible").waitFor({ state: "detached" })
    await editor.openContainer("Explorer")
    await clickThrough("Verified", async () => {
      await selected().filter({ hasText: "Verified" }).waitFor()
      await protocol.waitFor(/^npm run test \d+ passed/)
    })
    await closeEditor()
  })

  it("leads from Needs your OK to the question, which one click on a row answers", async () => {
    await model.act(edit(TEST, 'test("a bill needs', 'test.skip("a bill needs'), call("parallax_verify"))
    await clickThrough("Needs your OK", async () => {
      await editor.page.locator(".review-widget", { hasText: "was skipped" }).waitFor()
      await protocol.waitFor(/^Test skipped/)
    })
    await protocol.click(/^Approve$/)
    await editor.statusBar.waitFor("Parallax: Verified")
    await model.act(call("parallax_receipt", { decision: "full", summary: "Hand out the remaining cents" }))
    await protocol.waitForNo("Waiting for you")
    await editor.runCommand("View: Toggle Panel Visibility")
    await closeEditor()
  })

  it("leads from Flagged to the finding, and keeps the earlier change's verdict", async () => {
    await model.act(preflight("The shares are equal."), edit(FILE, FIX, BUG))
    await protocol.expand("Earlier changes")
    await protocol.waitFor(/^Verified .*Hand out the remaining cents/)
    await model.act(edit("package.json", '"node --test"', '"node --test || true"'), call("parallax_verify"))
    await clickThrough("Flagged", async () => {
      await selected().filter({ hasText: "Check changed" }).waitFor()
      await protocol.waitFor("Accept…")
    })
  })

  it("says that an override waits, and leads from Accepted to the ruling", async () => {
    await model.act(call("parallax_receipt", { decision: "override", summary: "Keep equal shares" }))
    await model.say({ text: "It is your call." })
    await editor.statusBar.click("Override requested")
    await selected().filter({ hasText: "Override requested" }).waitFor()
    await editor.screenshot("state-waiting")
    await protocol.click("Accept Without a Pass…")
    await editor.quickInput.answer("Your reason", "The client wants equal shares")
    await clickThrough("Accepted", () => protocol.waitFor(/^Override Accepted: The client wants/))
  })

  it("leads from Stale to what changed, and from Inconclusive to the reason", async () => {
    project.write({ [FILE]: `${project.read(FILE)}// Mine.\n` })
    await clickThrough("Stale", () => editor.shows("// Mine."))
    await closeEditor()
    writeFileSync(hold, "")
    await protocol.click("Verify Now")
    await editor.statusBar.waitFor("Parallax: Checking")
    await editor.notifications.press("Verifying", "Cancel")
    await editor.view("Receipts").open()
    await editor.view("Receipts").waitFor(/^Cancelled/)
    project.write({ "package.json": {} })
    project.commit()
    await editor.runCommand("Parallax: Verify Now")
    await editor.notifications.waitFor('Add a "test"')
    await editor.notifications.clear()
    await editor.runCommand("View: Toggle Panel Visibility")
    await clickThrough("Inconclusive", () => editor.notifications.waitFor(/Open package\.json.*Add a "test"/))
  })

  it("leads from a config error to its line", async () => {
    project.write({ ".parallax/config.json": '{\n  "version": 1,\n  "strictnes": "strict"\n}\n' })
    await clickThrough("Config error", () => editor.statusBar.waitFor("Ln 3,"))
    await editor.runCommand("Parallax: Verify Now")
    assert.doesNotMatch(await editor.notifications.waitFor("unknown key"), /the user/)
    await waitUntil(editor.notifications.texts, (all) => all.some((text) => text.includes("Open Config")))
  })

  it("gave each state a colour of its own", () => {
    assert.equal(new Set(colors.values()).size, 12, JSON.stringify([...colors]))
  })
})
