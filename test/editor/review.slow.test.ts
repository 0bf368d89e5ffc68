// One window and one OpenCode.
import assert from "node:assert/strict"
import { quickConfig } from "../support/adder"
import { waitUntil } from "../support/editor"
import { call, preflight, startPuppet } from "./puppet"
import { calmEnv, inOneWindow, NAMED_MODEL, sampleProject } from "./window"

const [FILE, TEST, README] = ["src/split.js", "test/split.test.js", "README.md"]
const FIX = "(_, i) => (i < total % people ? share + 1 : share))"
const edit = (filePath, oldString, newString) => call("edit", { filePath, oldString, newString })
const rename = (name) => edit("package.json", '"private"', `"description": "${name}",\n  "private"`)

describe("review in the editor", function () {
  let project, model, editor, changes, protocol
  const state = (word) => editor.statusBar.waitFor(`Parallax: ${word}`)
  const lenses = (title) => editor.page.locator(".codelens-decoration:visible a", { hasText: title })
  const hunksShown = (count) =>
    waitUntil(
      () => lenses("Keep").count(),
      (shown) => shown === count,
    )
  const holds = (path, text) =>
    waitUntil(
      () => project.read(path),
      (now) => now.includes(text),
      { what: text },
    )
  const titleButton = (name) => editor.page.locator(".editor-actions").getByRole("button", { name })
  /** A panel that is open at a reload can come back with a shell in it, which would take the keys meant for OpenCode. */
  async function hidePanel() {
    const panel = editor.page.locator(".part.panel")
    if (await panel.isVisible()) await editor.runCommand("View: Toggle Panel Visibility")
    await panel.waitFor({ state: "hidden" })
  }
  async function chord(key) {
    await editor.page.keyboard.press("ControlOrMeta+;")
    await editor.page.keyboard.press(key)
  }

  inOneWindow(this, async (openEditor) => {
    project = sampleProject(quickConfig({ confirmPatterns: ["package.json"] }))
    model = await startPuppet({ title: "Fix the lost cent" })
    editor = await openEditor({ folders: [project.root], env: calmEnv({ model, config: NAMED_MODEL }) })
    changes = editor.view("Changes")
    protocol = editor.view("Protocol")
  })
  after(() => model?.close())

  it("lists three changed files with their evidence, and opens them in one diff", async () => {
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.openContainer("Parallax")
    await editor.terminal.waitFor("Scripted model")
    await editor.terminal.submit("Splitting $100 between three people loses a cent. Fix it.")
    const note = `node -e "fs.appendFileSync('${README}', 'Leftover cents go to the first people.\\n')"`
    await model.act(
      preflight("The shares add up to the bill."),
      edit(FILE, "() => share)", FIX),
      edit(FILE, "Amounts are whole cents.", "Amounts are integers."),
      edit(
        TEST,
        'test("a bill needs',
        'test("a cent is left over", () => assert.deepEqual(splitBill(3, 2), [2, 1]))\n\ntest("a bill needs',
      ),
      call("bash", { command: note, description: "Note it" }),
      call("parallax_verify"),
    )
    await model.say({ text: "The leftover cents now go to the first people." })
    await state("Verified")
    await changes.waitFor(/^split\.js 1 tested · \+2 −2 · check passed/)
    await changes.waitFor(/^README\.md/)
    await editor.page.locator(".activitybar .badge-content:visible", { hasText: "3" }).waitFor()
    await editor.runCommand("Parallax: Review Changes")
    await editor.tabs.waitFor("Review Changes (3 files)")
    await editor.shows("Leftover cents")
    await editor.screenshot("review-multi")
  })

  it("keeps one hunk with a click and undoes another with keys, which makes the receipt stale", async () => {
    await editor.openFile(FILE)
    await hunksShown(2)
    await editor.screenshot("review-hunks")
    await lenses("Keep").last().click()
    await editor.shows("a cent is left over")
    await state("Verified")
    await editor.openFile(FILE)
    await hunksShown(1)
    await editor.page.keyboard.press("ControlOrMeta+Home")
    await chord("u")
    assert.match(await editor.notifications.waitFor("Undid 1 hunk"), /Verify Again/)
    await holds(FILE, "Amounts are whole cents.")
    assert.ok(project.read(FILE).includes(FIX))
    await state("Stale")
    await changes.waitForNo(/^split\.js/)
  })

  it("goes on to the next file, and keeps a comment through a reload", async () => {
    await editor.shows("a cent is left over")
    await chord("n")
    await editor.shows("Leftover cents")
    await chord("n")
    await editor.shows("a cent is left over")
    await hunksShown(1)
    await lenses("Comment").click()
    await editor.page.locator(".review-widget .monaco-editor.focused").waitFor()
    await editor.page.keyboard.insertText("Test a bill with two cents left over too.")
    await editor.page.getByRole("button", { name: "Add Comment" }).click()
    await changes.waitFor("1 comment to send")
    await editor.untilLinked(editor.reload)
    await editor.page.locator(".review-widget .comment-body", { hasText: "two cents left over" }).waitFor()
    await editor.screenshot("review-comment")
    await editor.assertNamed()
  })

  it("sends the review, and the agent's second pass waits for unsaved typing, through a reload, and ends Verified", async () => {
    await protocol.waitForNo(/Gate off|Starting/)
    await editor.tabs.waitFor("OpenCode")
    await editor.openFile(TEST)
    await editor.page.keyboard.press("ControlOrMeta+End")
    await editor.page.keyboard.insertText("// Mine.")
    await changes.clickAction("1 comment to send", /Send Review/)
    const addTest = edit(
      TEST,
      "[2, 1]))",
      '[2, 1]))\ntest("two are", () => assert.deepEqual(splitBill(5, 3), [2, 2, 1]))',
    )
    await model.say(addTest)
    const { prompt } = model.requests.at(-1)
    assert.match(prompt, /test\/split\.test\.js:1[89]-\d+\n> test\("a cent is left over"[^]*two cents left over too/)
    assert.match(prompt, /The user undid[^]*\+.*Amounts are integers/)

    await protocol.waitFor("Edit waits for a save")
    await hidePanel()
    await editor.backedUp("// Mine.")
    await editor.reload()
    await protocol.waitFor("Edit waits for a save")
    await editor.notifications.waitFor("unsaved changes")
    await editor.screenshot("review-unsaved-reloaded")
    assert.ok(!project.read(TEST).includes("two are"))
    await editor.notifications.press("unsaved changes", "Save and Continue")
    assert.match(await model.heard(), /split\.test\.js changed while this edit waited.*Read it again/)
    await model.act(addTest, call("parallax_verify"))
    await model.say({ text: "Added that test." })
    await state("Verified")
    assert.match(project.read(TEST), /two are[^]*\/\/ Mine\./)
    await changes.waitFor(/^split\.test\.js \+3 −0/)
  })

  it("shows an edit of a confirmed file before it lands, to reject with a reason", async () => {
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.terminal.submit("Describe the package")
    await model.say(rename("Stuff"))
    await editor.tabs.waitFor("Proposed: package.json")
    await editor.screenshot("review-proposal")
    await protocol.click("Reject…")
    await editor.quickInput.answer("Reject the Edit", "Too vague")
    assert.match(await model.heard(), /rejected.*Too vague/)
  })

  it("withdraws that edit when the user types in its file, and shows its repeat again after a reload", async () => {
    await model.say(rename("Splits bills"))
    await protocol.waitFor("Edit to approve")
    await editor.openFile("package.json")
    await editor.page.keyboard.press("ControlOrMeta+End")
    await editor.page.keyboard.press("Enter")
    assert.match(await model.heard(), /began to edit package\.json.*Read it again/)
    await editor.tabs.waitForNo("Proposed")
    await editor.save()
    await holds("package.json", "}\n\n")

    await model.say(rename("Splits bills"))
    await editor.tabs.waitFor("Proposed: package.json")
    await editor.reload()
    await protocol.waitFor("Edit to approve")
    await editor.notifications.waitFor("asks to edit package.json")
    await editor.page.locator(".editor.modified .view-line", { hasText: "Splits" }).waitFor()
    await editor.screenshot("review-proposal-reloaded")
    assert.ok(!project.read("package.json").includes("Splits bills"))
    await editor.page.getByRole("button", { name: "Approve Waiting Edit" }).first().click()
    await holds("package.json", "Splits bills")
    assert.ok(project.read("package.json").endsWith("}\n\n"))
    await editor.tabs.waitForNo("Proposed")
  })

  it("puts a question at its line, and undoes its hunk in a diff editor around unsaved typing", async () => {
    await model.act(
      edit(FILE, "people < 1) throw new RangeError", "people < 1) throw new TypeError"),
      edit(TEST, "0), RangeError)", "0), TypeError)"),
      call("parallax_verify"),
      call("parallax_receipt", { decision: "hold", summary: "Change the error" }),
    )
    await model.say({ text: "I changed the error type too." })
    await state("Needs your OK")
    await changes.waitFor("1 finding")
    assert.match((await changes.rows())[0], /^split\.test\.js.*1 finding/)
    await editor.openFile(TEST)
    const thread = editor.page.locator(".review-widget", { hasText: "Needs your OK" })
    await thread.getByText(/\+.*TypeError/).waitFor()
    await editor.screenshot("review-finding")
    await editor.assertNamed()
    await thread.getByRole("button", { name: "Reject" }).click()
    await editor.notifications.press("Rejected.", "Have OpenCode Mend It")
    await model.say({ text: "I will." })
    assert.match(model.requests.at(-1).prompt, /I rejected a finding[^]*The user rejected this/)
    await changes.click(/^split\.test\.js/)
    await editor.tabs.waitFor("split.test.js (Review)")
    await editor.page.locator(".editor.modified .view-line", { hasText: "TypeError" }).first().click()
    await editor.page.keyboard.press("ControlOrMeta+Home")
    await editor.page.keyboard.insertText("// Unsaved.\n")
    await editor.page.locator(".editor.modified .view-line", { hasText: "TypeError" }).first().click()
    await titleButton("Undo Hunk").click()
    await editor.dialog.press("Save and Undo")
    await holds(TEST, "0), RangeError)")
    assert.match(project.read(TEST), /^\/\/ Unsaved\.[^]*two are[^]*\/\/ Mine\./)
  })

  it("restores the first checkpoint after a preview, and takes that back", async () => {
    const before = project.read(TEST)
    await editor.runCommand("Parallax: Show Changes Since the Last Pass")
    await editor.tabs.waitFor("Since the last pass")
    await editor.runCommand("Parallax: Restore Checkpoint…")
    await editor.quickInput.click("Before: Splitting $100")
    await editor.tabs.waitFor("Restore Preview (4 files)")
    await editor.screenshot("review-restore")
    await editor.notifications.waitFor("as previewed")
    await titleButton("Restore as Previewed").click()
    await editor.notifications.waitFor("Restored")
    await editor.tabs.waitForNo("Restore Preview")
    assert.equal(project.git("status", "--porcelain"), "")
    await editor.notifications.press("Restored", "Redo")
    await holds(TEST, before)
  })

  it("does not clear the snapshot store on Enter", async () => {
    await editor.runCommand("Parallax: Show or Clear Snapshot Store")
    await editor.dialog.waitFor("Snapshots take")
    await editor.page.keyboard.press("Enter")
    await editor.dialog.waitForNo("Snapshots take")
    await editor.runCommand("Parallax: Compare Checkpoint with Now…")
    await editor.quickInput.click("Before: Splitting $100")
    await editor.tabs.waitFor("Since “Before")
  })

  it("keeps the conversation through a restart, and hands Ctrl+P to OpenCode", async () => {
    await editor.runCommand("View: Join All Editor Groups")
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.terminal.type("unsent")
    await editor.terminal.waitFor("unsent")
    await editor.runCommand("Parallax: Restart OpenCode")
    const isBack = (shown) => shown.includes("I will.") && !shown.includes("unsent")
    await waitUntil(editor.terminal.read, isBack, { what: "the conversation" })
    await editor.terminal.type("")
    await editor.page.keyboard.press("Control+p")
    await editor.terminal.waitFor("Switch session")
  })
})
