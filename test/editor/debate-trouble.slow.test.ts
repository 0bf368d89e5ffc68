// One debate in which all goes wrong: OpenCode is missing, the panel does not load, and two members fail at once.
import assert from "node:assert/strict"
import { readdirSync, renameSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { isSynthesis } from "../support/debate"
import { THEMES_FOLLOW_THE_SYSTEM } from "../support/editor/themes"
import { startModel } from "../support/model"
import { opencodeBinary } from "../support/opencode"
import { tempDir } from "../support/project"
import * as says from "./debaters"
import { debatePanel, renderedPage } from "./frames"
import { calmEnv, inOneWindow, sampleProject } from "./window"

const TOO_MANY = { status: 429, headers: { "retry-after": "6" }, body: { error: { message: "Too many requests" } } }

describe("a debate in trouble", function () {
  let project, model, editor, panel, program, goOn
  const halfRead = new Promise((resolve) => (goOn = resolve))
  const shows = (selector, hasText) => panel.locator(selector, { hasText }).first().waitFor()
  const button = (name) => panel.getByRole("button", { name, exact: true })

  async function* tokenByToken(text) {
    for (const token of text.match(/\s*\S{1,4}/g)) {
      yield token
      await (token.includes("list") ? halfRead : sleep(20))
    }
  }

  function script(request) {
    if (isSynthesis(request)) return { rest: tokenByToken("**One cent each.** Only one member was heard.") }
    if (says.vendorIn(request) === "gpt") return TOO_MANY
    if (says.vendorIn(request) === "gemini") return new Promise(() => {})
    return { rest: tokenByToken(JSON.stringify(says.panelist(request))) }
  }

  async function screenshots(name) {
    for (const [colorScheme, theme] of Object.entries({ light: "vs", dark: "vs-dark" })) {
      await editor.page.emulateMedia({ colorScheme })
      await editor.page.locator(`.monaco-workbench.${theme}`).waitFor()
      await panel.locator(`body.vscode-${colorScheme}`).waitFor()
      await editor.screenshot(`debate-${name}-${colorScheme}`)
    }
  }

  inOneWindow(this, async (openEditor) => {
    project = sampleProject({ ".parallax/config.json": { debateTimeoutMs: 18_000 } })
    model = await startModel(script)
    program = join(tempDir(), "opencode")
    editor = await openEditor({
      folders: [project.root],
      env: calmEnv({ model, config: says.CONFIG }),
      viewport: { width: 1400, height: 850 },
      settings: { "parallax.opencodePath": program, ...THEMES_FOLLOW_THE_SYSTEM },
    })
  })
  after(() => model?.close())

  it("keeps the topic while OpenCode is missing, and loads the panel again when its script did not come", async () => {
    await editor.openContainer("Parallax")
    await editor.runCommand("Parallax: Start Panel Debate…")
    await editor.quickInput.answer("What should the panel debate?", says.QUESTION)
    await editor.quickInput.click("2 rounds")
    await editor.notifications.waitFor("Select Program")
    await editor.notifications.clear()
    symlinkSync(opencodeBinary(), program)

    const installed = join(editor.dir, "extensions")
    const file = join(
      installed,
      readdirSync(installed, { recursive: true }).find((one) => one.endsWith("debate.js")),
    )
    renameSync(file, `${file}.away`)
    const failed = editor.page.waitForEvent("console", (message) => message.location().url.includes("debate.js"))
    await editor.runCommand("Parallax: Start Panel Debate…")
    await editor.page.getByText("What should the panel debate?").first().waitFor()
    assert.equal(await editor.quickInput.input.inputValue(), says.QUESTION)
    await editor.quickInput.input.press("Enter")
    await editor.quickInput.click("2 rounds")
    await failed
    renameSync(`${file}.away`, file)
    panel = await debatePanel(editor, says.QUESTION)
  })

  it("lets the person choose other members at the provider question", async () => {
    await screenshots("providers")
    await button("Choose other members").dblclick()
    for (const name of ["claude", "gpt-4", "gemini"]) await editor.quickInput.click(`mock/${name}-scripted`)
    await editor.quickInput.confirm()
    await editor.quickInput.click("For This Project")
    await shows(".eyebrow", "default set")
    await editor.notifications.clear()
  })

  it("shows words as they come, a refusal that is waited out, and a member that says nothing", async () => {
    await shows(".arriving", /from the top of the list\W*$/)
    await shows(".member", /gpt.*Retrying/)
    await shows(".delay", /Too many requests.*tried again/)
    await screenshots("streaming")
    goOn()
    await shows(".member.done", "claude")
    await shows(".delay", /No word for \d+ s\. Its time is up in/)
    await screenshots("silent")
    await shows(".silence", "Trying again. Last time: No answer within 18 s.")
  })

  it("asks about both with nothing spinning, and counts on neither", async () => {
    await shows("#question", /failed too.*only the view of claude-scripted/s)
    assert.equal(await panel.locator(".codicon-modifier-spin, vscode-progress-bar").count(), 0)
    assert.equal(await editor.view("Debates").pane.locator(".codicon-modifier-spin").count(), 0)
    await screenshots("failed")
    const first = await panel.locator("#asked").textContent()
    await button("Run degraded").dblclick()
    await panel.locator("#asked", { hasNotText: first }).waitFor()
    await shows("#question", "mock/m takes the seat")
    await button("Run degraded").click()
    await shows("header", "Only one member is left")
    await button("Open the transcript").waitFor()
    await screenshots("degraded")
    assert.deepEqual([...(await editor.notifications.texts()), ...model.errors], [])
  })

  it("opens the transcript rendered, under the debate's name", async () => {
    await button("Open the transcript").click()
    await editor.tabs.waitFor("Transcript: Who should pay")
    panel = await renderedPage(editor, "Only one member was heard")
    await shows("h3", "claude-scripted")
    await screenshots("transcript")
  })
})
