// One window with two folders, which starts untrusted.
import assert from "node:assert/strict"
import { existsSync, rmSync } from "node:fs"
import { basename, delimiter, join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { DOUBLE_CLICK_MS } from "../../src/editor/commands/once"
import { standIn } from "../support/doctor"
import { waitUntil } from "../support/editor"
import { makeEnv, makeHome, opencodeBinary, PLUGIN_DIR, serveOpencode } from "../support/opencode"
import { makeProject, tempDir } from "../support/project"
import { call, preflight, startPuppet } from "./puppet"
import { inOneWindow } from "./window"

const testOf = (name, expected) =>
  `require("node:test")("${name}", () => require("node:assert").equal(require("./answer"), ${expected}))\n`
const folder = (name) =>
  makeProject(
    {
      "package.json": { scripts: { test: "node --test" } },
      "answer.js": "module.exports = 1\n",
      "answer.test.js": testOf("the answer", 1),
    },
    { root: join(tempDir(), name) },
  )

describe("a workspace with two folders", function () {
  let api, web, bin, model, env, editor, protocol, elsewhere
  // Line grades come in their own time, after the first word.
  const state = (text) =>
    editor.statusBar.waitFor(new RegExp(`Parallax: ${text.replace(" · ", "( · [^·]*line[^·]*)? · ")}`))

  async function runIn(name, command) {
    await editor.runCommand(`Parallax: ${command}`)
    await editor.quickInput.click(new RegExp(`^${name} `))
  }
  async function rule(button, reason) {
    await protocol.click(button)
    await editor.quickInput.answer("Your reason", reason)
  }
  const install = (version, otherwise = "") => standIn(version, otherwise, bin)
  /** A turn of the OpenCode that was started elsewhere. */
  async function turn(...replies) {
    const { id } = await elsewhere.api("POST", "/session", {})
    const done = elsewhere.api("POST", `/session/${id}/message`, {
      agent: "parallax",
      parts: [{ type: "text", text: "Go" }],
    })
    const result = await model.act(...replies)
    await model.say({ text: "Done." })
    await done
    return result
  }

  inOneWindow(this, async (openEditor) => {
    api = folder("api")
    web = folder("web")
    bin = makeProject({}, { git: false, root: join(tempDir(), "my tools") })
    const onPath = standIn("opencode v3.0.1", "").where
    model = await startPuppet()
    const home = makeHome()
    env = makeEnv({ home, model, plugins: [PLUGIN_DIR] })
    editor = await openEditor({
      folders: [api.root, web.root],
      env: {
        ...makeEnv({ home, model }),
        PATH: onPath.root + delimiter + env.PATH,
        PARALLAX_START_PROMPT: "Say hello",
      },
      settings: { "parallax.opencodePath": "" },
      trusted: false,
    })
    protocol = editor.view("Protocol")
  })
  after(() => Promise.all([elsewhere?.stop(), model?.close()]))

  it("does nothing until it is trusted, refuses a new OpenCode, upgrades an old one, and says why that exits", async () => {
    await state("Idle")
    await editor.openContainer("Parallax")
    await protocol.welcome.waitFor("only in a trusted workspace")
    await editor.runCommand("Parallax: Verify Now")
    await editor.notifications.press("only in a trusted workspace", "Manage Workspace Trust")
    assert.equal(existsSync(api.path(".parallax")), false)
    await editor.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust/ })
      .first()
      .click()
    await state("Idle · api")
    await editor.runCommand("View: Close All Editors")

    const broken = `if (process.argv[2] === '--version') console.log('1.19.5'); else { require('fs').appendFileSync(__dirname + '/calls', JSON.stringify(process.argv.slice(2))); console.error('Bad config: [Fix](command:parallax.showLog)'); process.exit(3) }`
    const { path } = install("1.18.32", `require("fs").writeFileSync(__filename, ${JSON.stringify(broken)})`)
    // PARALLAX_START_PROMPT has made the first attempt, and its prompt must outlast both ways out.
    await editor.notifications.press("does not support OpenCode 3.0.1 yet", "Select Program")
    await editor.quickInput.waitFor("answer.js")
    await editor.quickInput.input.fill(path)
    await editor.quickInput.click(basename(path))
    await editor.notifications.waitFor("OpenCode 1.18.32 is too old")
    assert.equal(existsSync(api.path(".parallax")), false)

    await editor.notifications.press("too old", "Upgrade OpenCode")
    const message = await editor.notifications.waitFor("OpenCode exited at once with code 3")
    assert.ok(bin.read("calls").startsWith('["--agent","parallax","--prompt","Say hello"]'))
    assert.match(message.replaceAll("\u200b", ""), /Bad config: \[Fix\]\(command:parallax\.showLog\)/)
  })

  it("says where it looked for an OpenCode that is missing", async () => {
    rmSync(install("1.19.5").path)
    await runIn("api", "Start OpenCode")
    await editor.notifications.waitFor(/OpenCode was not found.*my tools/)
  })

  it("shows that the gate is off while OpenCode runs without the plugin", async () => {
    install(
      "1.19.5",
      `require("child_process").spawn(${JSON.stringify(opencodeBinary())}, ["--pure"], { stdio: "inherit" })`,
    )
    await runIn("api", "Start OpenCode")
    await state("Starting · api")
    await protocol.waitFor("Starting OpenCode")
  })

  it("takes up a folder when an OpenCode started elsewhere first uses it", async () => {
    elsewhere = await serveOpencode({ cwd: web.root, env })
    await turn(
      preflight("$(pass-filled) The answer is 2"),
      call("write", { filePath: "answer.js", content: "module.exports = 2\n" }),
      call("write", { filePath: "answer.test.js", content: testOf("the answer", 2) }),
      call("parallax_verify"),
    )
    await protocol.waitFor("Needs your OK The agent says: $(pass-filled) The answer is 2")
    assert.equal(existsSync(api.path(".parallax/receipts.jsonl")), false)
  })

  it("keeps the open gate in view whichever folder is active, until its terminal is closed", async () => {
    await editor.openFile("web/answer.js")
    await editor.statusBar.click("Parallax: Gate off · api")
    await editor.notifications.waitFor("The gate is off")
    await editor.screenshot("gate-off")
    await editor.runCommand("Terminal: Kill All Terminals")
    await editor.notifications.clear()
    await editor.openFile("web/answer.js")
    await state("Needs your OK · web")
  })

  it("records a person's no and yes to a question, with one click each", async () => {
    await protocol.clickAction(/answer\.test\.js:1/, "Reject Finding")
    await protocol.waitFor("Rejected")
    await state("Flagged")
    await sleep(DOUBLE_CLICK_MS)
    await protocol.clickAction("Rejected", "Accept Finding")
    await protocol.waitFor("Accepted")
    await state("Verified · web")
  })

  it("switches to plan mode, which refuses the agent's edits", async () => {
    await runIn("web", "Switch Mode…")
    await editor.quickInput.click(/^Plan/)
    await state("Verified · Plan mode")
    assert.match(await turn(preflight("Edit"), call("write", { filePath: "answer.js", content: "" })), /plan mode/i)
    await runIn("web", "Switch Mode…")
    await editor.quickInput.click(/^Build/)
    await editor.statusBar.waitForNo("Plan mode")
  })

  it("lets a person resume stopped edits and answer an override", async () => {
    const attempt = (n) => [
      call("write", { filePath: "answer.js", content: `module.exports = ${n}\n` }),
      call("parallax_verify"),
    ]
    await turn(preflight("Guess"), ...[3, 4, 5].flatMap(attempt))
    await protocol.click("Resume Edits")
    await protocol.waitForNo("Edits stopped")

    await turn(
      preflight("Go on"),
      ...attempt(6),
      call("parallax_receipt", { decision: "override", summary: "Let it be" }),
    )
    await rule("Accept Without a Pass", "Shipping anyway")
    await state("Accepted")
  })

  it("lets a person accept the failures that were there before", async () => {
    api.write({ "old.test.js": testOf("an old failure", 9) })
    api.commit()
    api.write({ "answer.js": "module.exports = 0 + 1\n" })
    await runIn("api", "Verify Now")
    await protocol.waitFor("Failed Your own check")
    await editor.notifications.waitForNo("Verifying")
    await editor.statusBar.click("Parallax: Failed · api")
    await editor.page.locator('.monaco-editor.focused[data-uri$="/api/old.test.js"]').waitFor()
    await protocol.pane.locator(".message", { hasText: "api: Failed." }).waitFor()
    await rule("Accept as a Known Failure", "Tracked elsewhere")
    await state("Accepted · api")
  })

  it("offers more time after a timeout, and cancels a check", async () => {
    const checks = [{ command: [process.execPath, "-e", "console.log('at' + ' work'); setInterval(() => {}, 1000)"] }]
    api.write({ ".parallax/config.json": `// Mine.\n${JSON.stringify({ timeoutMs: 1000, checks })}` })
    api.commit()
    await runIn("api", "Verify Now")
    await editor.notifications.press("stopped after 1 s", "Allow Longer")
    await editor.quickInput.click("Allow 2 min")
    await state("Checking")
    assert.match(api.read(".parallax/config.json"), /^\/\/ Mine\.\n[^]*"timeoutMs": ?120000/)
    await editor.page
      .locator(".output-view .view-line", { hasText: /at\swork/ })
      .first()
      .waitFor()
    await editor.notifications.press("Verifying", "Cancel")
    await state("Inconclusive")
  })

  it("opens the file that a message says to edit", async () => {
    web.write({ "package.json": {} })
    web.commit()
    await runIn("web", "Verify Now")
    await editor.notifications.press('Add a "test"', "Open package.json")
    await editor.page.locator('.monaco-editor.focused[data-uri$="/web/package.json"]').waitFor()
    await editor.openFile("api/answer.js")
  })

  it("marks a misspelt key in the config, and allows its comments", async () => {
    api.write({ ".parallax/config.json": '// Mine.\n{ "strictnes": "relaxed" }\n' })
    await editor.statusBar.click("Config error")
    await editor.tabs.waitFor("config.json")
    await editor.runCommand("Problems: Focus on Problems View")
    const problems = () => editor.page.locator(".markers-panel .monaco-list-row").allInnerTexts()
    const listed = await waitUntil(problems, (rows) => rows.some((row) => row.includes("strictnes is not allowed")))
    assert.doesNotMatch(listed.join(), /Comments are not permitted/)
  })
})
