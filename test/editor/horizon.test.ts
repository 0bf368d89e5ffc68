// One window, in which a goal goes from the palette to its report. Each test goes on where the one before it ended.
import assert from "node:assert/strict"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { openEditor, requireEditor, waitUntil } from "../support/editor"
import { feature, shop } from "../support/horizon"
import { begin, builds, MILESTONES, plan, roles, story } from "../support/horizon-story"
import { startModel } from "../support/model"
import { makeEnv, makeHome, opencodeBinary } from "../support/opencode"
import { descendantsOf } from "../support/process"
import { makeProject } from "../support/project"
import { preflight, tool, write } from "../support/sessions"
import { calmOpencode, LEAN } from "./settings"

const PATIENT = { timeoutMs: 400_000 }

describe("the Horizon view", function () {
  this.timeout(500_000)
  let project, model, editor, tree
  let script = story(begin(MILESTONES).slice(1))

  async function newGoal(goal, autonomy) {
    await editor.runCommand("Parallax: New Horizon Goal…")
    await editor.quickInput.answer("What should be true", goal)
    await editor.quickInput.click(autonomy)
    await tree.waitFor(goal)
    await editor.showOnly("Horizon")
  }
  /** A click can be lost while the tree redraws. One that is repeated too soon opens over the next document. */
  async function opens(click, text) {
    const shown = () => waitUntil(editor.editorText, (all) => all.includes(text), { timeoutMs: 20_000 })
    await click()
    await shown().catch(() => click().then(shown))
  }
  async function fromMenu(row, name) {
    await (await tree.locate(row)).click({ button: "right" })
    const item = editor.page.getByRole("menuitem", { name })
    await item.waitFor()
    // A menu that has just opened can take the focus back from the item under the mouse.
    const isFocused = () => item.evaluate((element) => element === element.ownerDocument.activeElement)
    await waitUntil(async () => (await isFocused()) || editor.page.keyboard.press("ArrowDown"), Boolean, { what: name })
    await editor.page.keyboard.press("Enter")
  }

  before(async function () {
    await requireEditor(this)
    project = makeProject(shop())
    model = await startModel((request) => script(request))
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
    await newGoal("Open the shop", /^Full.*Budget for the plan: \$20.00/)
    await editor.statusBar.waitFor("Horizon planning")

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
    await opens(() => tree.clickAction(/^Tax/, "Open Diff"), "tax, attempt 2")
    await editor.screenshot("horizon")
    await editor.assertNamed()
  })

  it("opens a feature's receipt and audit, and refuses to save a broken plan", async () => {
    await opens(() => tree.clickAction(/^Attempt 1 check: fail/, "Open Receipt"), "cart.js is broken")
    await opens(() => tree.click(/^Attempt 1 check: pass/), "Audit: corrective. My view of tax")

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

    await fromMenu(/^Cart/, "Revert Feature")
    await editor.dialog.press("Revert")
    await tree.waitFor(/^Cart skipped/)
    assert.equal(existsSync(project.path("src/cart.js")), false)
  })

  it("approves, pauses and resumes a plan, which outlives the editor and OpenCode being killed", async () => {
    const features = ["Search", "Script", "Banner"].map((name) => feature(name.toLowerCase(), { name }))
    const note = tool("horizon_note", { action: "add", kind: "decision", text: "Search by name only" })
    const held = []
    script = roles({
      supervisor: ({ step, prompt }) =>
        step === 0 && (prompt.includes("goes on") ? [plan("run")] : [note, ...begin(features).slice(1)]),
      worker({ id, step, signal }) {
        if (held.length < 2) return (held.push(signal), once(signal, "abort"))
        return step === 0 && (id === "script" ? [preflight(), write("tools/a.py", "# new\n")] : builds(id))
      },
    })
    await newGoal("Grow the shop", /^Supervised/)
    await tree.waitFor(/^Search needs approval/, PATIENT)
    await tree.clickAction(/^Search/, "Approve")
    await waitUntil(() => held[0], Boolean, PATIENT)
    await tree.clickAction(/^Grow the shop running/, "Pause")
    await waitUntil(() => held[0].aborted)
    await tree.clickAction(/^Grow the shop paused/, "Resume")
    await waitUntil(() => held[1], Boolean, PATIENT)

    const opencodes = descendantsOf(editor.pid).filter(({ command }) => command.startsWith(opencodeBinary()))
    editor.killExtensionHost()
    for (const { pid } of opencodes) process.kill(pid, "SIGKILL")
    await editor.reload()
    await tree.waitFor("No OpenCode is running it now", PATIENT)
    await tree.clickAction(/^Grow the shop paused/, "Resume")
    await tree.waitFor(/^Search completed$/, PATIENT)
  })

  it("retries, accepts and skips features, and opens the notes and a worker's session", async () => {
    await tree.clickAction(/^Script needs approval/, "Approve")
    await tree.waitFor(/^Script flagged · set aside/, PATIENT)
    await fromMenu(/^Script/, "Retry Afresh")
    await tree.waitFor(/^Script flagged · 2 attempts · set aside/, PATIENT)
    await editor.screenshot("horizon-flagged")
    await tree.clickAction(/^Script/, "Accept Findings")
    await editor.page.getByPlaceholder("Your reason").fill("It needs no test")
    await editor.page.keyboard.press("Enter")
    await tree.waitFor(/^Script completed · 2 attempts/, PATIENT)
    await fromMenu(/^Banner needs approval/, "Skip")
    await tree.waitFor(/^Grow the shop completed · 2\/2/, PATIENT)

    await opens(() => fromMenu(/^Grow the shop/, "Open Horizon Notes"), "Search by name only")
    await fromMenu(/^Search/, "Open Worker Session")
    await editor.terminal.waitFor("src/search.js")
    await editor.screenshot("horizon-worker")
  })
})
