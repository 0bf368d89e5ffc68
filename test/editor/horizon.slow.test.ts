// One window on a project that both versions of parallax-opencode worked in, with it and the terminal's Parallax installed.
import assert from "node:assert/strict"
import { once } from "node:events"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { waitUntil } from "../support/editor"
import { feature, shop } from "../support/horizon"
import { begin, builds, plan, roles, story } from "../support/horizon-story"
import { oldProject, plan07 } from "../support/legacy"
import { startModel } from "../support/model"
import { makeHome, opencodeBinary, PLUGIN_DIR } from "../support/opencode"
import { descendantsOf } from "../support/process"
import { makeProject } from "../support/project"
import { preflight, tool, write } from "../support/sessions"
import { calmEnv, inOneWindow } from "./window"

const INSTALLED = pathToFileURL(PLUGIN_DIR).href

describe("Horizon and the predecessor's data in the editor", function () {
  let project, home, model, editor, tree, script

  async function newGoal(goal, autonomy) {
    await editor.runCommand("Parallax: New Horizon Goal…")
    await editor.quickInput.answer("What should be true", goal)
    await editor.quickInput.click(autonomy)
    await tree.waitFor(goal)
  }
  async function showOnly(name) {
    await editor.runCommand(`Parallax: Focus on ${name} View`)
    await editor.showOnly(name)
  }

  inOneWindow(this, async (openEditor) => {
    project = makeProject(shop())
    project.write(oldProject(project.root))
    model = await startModel((request) => script(request))
    home = makeHome({ userConfig: { plugin: ["parallax-opencode", INSTALLED] } })
    const env = calmEnv({ home, model })
    makeProject(plan07(project.root), { git: false, root: env.PARALLAX_HOME })
    editor = await openEditor({ folders: [project.root], env })
    tree = editor.view("Horizon")
  })
  after(() => model?.close())

  it("names the predecessor, removes it when asked, and connects to its own copy", async () => {
    await editor.openContainer("Parallax")
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.notifications.press("parallax-opencode is installed in OpenCode", "Remove and Restart")
    await editor.notifications.waitFor("Removed parallax-opencode")
    assert.deepEqual(JSON.parse(readFileSync(join(home.configDir, "opencode.json"), "utf8")).plugin, [INSTALLED])

    await editor.terminal.waitFor("Parallax")
    await editor.view("Protocol").welcome.waitFor("OpenCode is running")
    await editor.statusBar.waitFor("Parallax: Idle")
    await editor.runCommand("Terminal: Kill All Terminals")
    await editor.tabs.waitForNo("OpenCode")
  })

  it("lists old receipts, traces and plans as history, and opens them", async () => {
    const receipts = editor.view("Receipts")
    await showOnly("Receipts")
    await receipts.click(/^History not evidence · claims fail/)
    await editor.shows(/The.cart:.fail/)
    await receipts.expand(/^Old traces/)
    await receipts.click(/^src\/cart\.js score 91/)
    await editor.shows(/analysis:.rounding/)
    await editor.screenshot("legacy-receipts")
    await editor.assertNamed()

    await showOnly("Horizon")
    await tree.waitFor(/^Paused · 1\/3.* history · Open the shop/)
    await tree.waitFor(/^Payment blocked · /)
  })

  it("starts OpenCode for a goal, and says when the plan needs a person", async () => {
    script = story(begin([feature("cart", { name: "Basket" }), feature("pay", { name: "Checkout" })]).slice(1))
    await newGoal("Stock the shop", /^Full.*Budget for the plan: \$20.00/)
    await editor.notifications.waitFor(/Horizon needs you.*Checkout/)
    await editor.statusBar.waitFor("Horizon 1/2 blocked")
    await tree.waitFor(/^Checkout blocked · The payment service answers 401/)
    await tree.expand(/^Basket completed · 2 attempts/)
    await tree.clickAction(/^Basket/, "Open Diff")
    await editor.shows("cart, attempt 2")
    await editor.screenshot("horizon")
    await editor.assertNamed()
  })

  it("opens a feature's receipt and audit, and refuses to save a broken plan", async () => {
    await tree.clickAction(/^Attempt 1 check: fail/, "Open Receipt")
    await editor.shows("cart.js is broken")
    await tree.click(/^Attempt 2.* check: pass/)
    await editor.pageShows("My view of cart")

    await editor.runCommand("Parallax: Edit Horizon Plan")
    await editor.shows('"milestones"')
    await editor.page.keyboard.type("x")
    await editor.page.keyboard.press("ControlOrMeta+s")
    await editor.notifications.waitFor("Line 1 is not valid JSON")
    await editor.page.keyboard.press("Backspace")
    await editor.save()
  })

  it("finishes the plan after Unblock, and reverts a feature", async () => {
    await tree.clickAction(/^Checkout/, "Unblock")
    await editor.quickInput.answer("A note for the worker", "The key is in the vault")
    await editor.notifications.press("Horizon completed", "Open Report")
    await editor.pageShows("2 of 2 features completed")
    await editor.screenshot("horizon-report")
    assert.ok(model.requests.some(({ prompt }) => /^Build feature pay.*The key is in the vault/s.test(prompt)))

    await tree.fromMenu(/^Basket/, "Revert Feature")
    await editor.dialog.press("Revert")
    await tree.waitFor(/^Basket reverted/)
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
        if (held.length < 2) {
          held.push(signal)
          return once(signal, "abort")
        }
        return step === 0 && (id === "script" ? [preflight(), write("tools/a.py", "# new\n")] : builds(id))
      },
    })
    await newGoal("Grow the shop", /^Supervised/)
    await tree.waitFor(/^Search needs approval/)
    await tree.clickAction(/^Search/, "Approve")
    await waitUntil(() => held[0])
    await tree.clickAction(/^Running.* Grow the shop/, "Pause")
    await waitUntil(() => held[0].aborted)
    await tree.clickAction(/^Paused.* Grow the shop/, "Resume")
    await waitUntil(() => held[1])

    const opencodes = descendantsOf(editor.pid).filter(({ command }) => command.startsWith(opencodeBinary()))
    editor.killExtensionHost()
    for (const { pid } of opencodes) process.kill(pid, "SIGKILL")
    await editor.reload()
    await tree.waitFor("No OpenCode is running it now")
    await tree.clickAction(/^Paused.* Grow the shop/, "Resume")
    await tree.waitFor(/^Search completed/)
  })

  it("retries, accepts and skips features, and opens the notes and a worker's session", async () => {
    await tree.clickAction(/^Script needs approval/, "Approve")
    await tree.waitFor(/^Script flagged/)
    await tree.fromMenu(/^Script/, "Retry Afresh")
    await tree.waitFor(/^Script flagged.* · 2 attempts/)
    await editor.screenshot("horizon-flagged")
    await tree.clickAction(/^Script/, "Accept Findings")
    await editor.quickInput.answer("Your reason", "It needs no test")
    await tree.waitFor(/^Script completed · 2 attempts/)
    await tree.fromMenu(/^Banner needs approval/, "Skip")
    await tree.waitFor(/^Completed · 2\/2.* Grow the shop/)

    await tree.fromMenu(/Grow the shop$/, "Open Horizon Notes")
    await editor.pageShows("Search by name only")
    await tree.fromMenu(/^Search/, "Open Worker Session")
    await editor.terminal.waitFor("src/search.js")
    await editor.screenshot("horizon-worker")
  })

  it("hands an old plan to OpenCode on Resume", async () => {
    script = () => ({ text: "Done." })
    const from = model.requests.length
    await tree.clickAction(/history · Open the shop/, "Resume")
    const asked = () => model.requests.slice(from).find(({ prompt }) => /^Horizon plan \w+ goes on/.test(prompt))
    await waitUntil(asked, Boolean, { what: "the supervisor's prompt" })
    await tree.waitForNo("history")
  })
})
