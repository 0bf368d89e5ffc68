// One window, in which a goal goes from the palette to its report. Each test goes on where the one before it ended.
import assert from "node:assert/strict"
import { existsSync } from "node:fs"
import { openEditor, requireEditor, waitUntil } from "../support/editor"
import { shop } from "../support/horizon"
import { begin, MILESTONES, story } from "../support/horizon-story"
import { startModel } from "../support/model"
import { makeEnv, makeHome } from "../support/opencode"
import { makeProject } from "../support/project"
import { calmOpencode, LEAN } from "./settings"

const PATIENT = { timeoutMs: 400_000 }

describe("the Horizon view", function () {
  this.timeout(500_000)
  let project, model, editor, tree

  before(async function () {
    await requireEditor(this)
    project = makeProject(shop())
    model = await startModel(story(begin(MILESTONES).slice(1)))
    const env = makeEnv({ home: makeHome(), model, config: { snapshot: false } })
    calmOpencode(env)
    editor = await openEditor({ folders: [project.root], env, settings: LEAN })
    tree = editor.view("Horizon")
  })
  afterEach(async function () {
    if (this.currentTest.state === "failed") await editor?.screenshot("horizon-failed")
  })
  after(() => Promise.all([editor?.close(), model?.close()]))

  it("starts OpenCode for a goal, and shows each feature's outcome", async () => {
    await editor.runCommand("Parallax: New Horizon Goal…")
    await editor.page.getByText("What should be true").waitFor()
    await editor.quickInput.input.fill("Open the shop")
    await editor.page.keyboard.press("Enter")
    await editor.quickInput.click(/^Full.*Budget for the plan: \$20.00/)
    await editor.statusBar.waitFor("Horizon planning")
    await tree.waitFor(/^Open the shop/)
    const others = editor.page.locator('.sidebar .pane-header[aria-expanded="true"]', { hasNotText: "Horizon" })
    while ((await others.count()) > 0) await others.first().press("Enter")

    await editor.notifications.waitFor(/Horizon needs you.*Blocked: pay/, PATIENT)
    await editor.statusBar.waitFor("Horizon 3/4 blocked")
    await tree.waitFor(/^Payment blocked · credentials · set aside/)
    // A click can be lost while the tree redraws, so each is repeated until it shows.
    const attempts = {
      Cart: /^Attempt 1 check: fail/,
      Tax: /^Attempt 1 check: pass · audit: sent back/,
      "Order mail": /^Attempt 1 The worker changed nothing/,
    }
    for (const [name, attempt] of Object.entries(attempts)) {
      const expand = () => tree.expand(new RegExp(`^${name} completed · 2 attempts`)).then(tree.rows)
      await waitUntil(expand, (rows) => rows.some((row) => attempt.test(row)))
    }
    const openDiff = () => tree.clickAction(/^Tax/, "Open Diff").then(editor.tabs.texts)
    await waitUntil(openDiff, (tabs) => tabs.some((tab) => tab.includes("Tax")))
    await waitUntil(editor.editorText, (text) => text.includes("tax, attempt 2"))
    await editor.screenshot("horizon")
  })

  it("opens a feature's receipt and audit, and refuses to save a broken plan", async () => {
    await tree.clickAction(/^Attempt 1 check: fail/, "Open Receipt")
    await waitUntil(editor.editorText, (text) => text.includes("cart.js is broken"))
    await tree.click(/^Attempt 1 check: pass/)
    await waitUntil(editor.editorText, (text) => text.includes("Audit: corrective. My view of tax"))

    await editor.runCommand("Parallax: Edit Horizon Plan")
    await waitUntil(editor.editorText, (text) => text.includes('"milestones"'))
    await editor.page.keyboard.type("x")
    await editor.page.keyboard.press("ControlOrMeta+s")
    await editor.notifications.waitFor("Line 1 is not valid JSON")
    await editor.page.keyboard.press("Backspace")
    await editor.save()
  })

  it("finishes the plan after Unblock, and reverts a feature", async () => {
    await tree.clickAction(/^Payment/, "Unblock")
    await editor.notifications.waitFor("Horizon completed", PATIENT)
    await editor.notifications.press("Horizon completed", "Open Report")
    await waitUntil(editor.editorText, (text) => text.includes("4 of 4 features completed"))
    await editor.screenshot("horizon-report")

    await (await tree.locate(/^Cart/)).click({ button: "right" })
    await editor.page.getByRole("menuitem", { name: "Revert Feature" }).hover()
    await editor.page.keyboard.press("Enter")
    await editor.dialog.press("Revert")
    await tree.waitFor(/^Cart skipped/)
    assert.equal(existsSync(project.path("src/cart.js")), false)
  })
})
