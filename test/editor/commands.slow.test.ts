// One window for the commands that stand alone, with every pack off and a new release of OpenCode that has a fault.
import assert from "node:assert/strict"
import { readdirSync } from "node:fs"
import { adder, FIXED, testOfAdd } from "../support/adder"
import { parallax } from "../support/cli"
import { PATHS } from "../support/confinement"
import { handOver, standIn } from "../support/doctor"
import { assertNamed, waitUntil } from "../support/editor"
import { startModel } from "../support/model"
import { opencodeBinary } from "../support/opencode"
import { makeProject } from "../support/project"
import { calmEnv, inOneWindow } from "./window"

const FAILED = "Parallax: Self-test failed"
const IS_LINUX = process.platform === "linux"
const MODELS = {
  m: { name: "Scripted model", cost: { input: 100, output: 500 } },
  deep: { name: "Deep model", reasoning: true, variants: { high: { reasoningEffort: "high" } } },
}
const FILES = {
  ".parallax/config.json": { packs: [] },
  ".parallax/scripts/hello.sh": "echo hello\n",
  ".parallax/memory/deploys.md": "Deploy on $(bug) Tuesdays",
  "src/tax.ts": "export class Rate {}\n",
  "src/cart.ts": 'import { Rate } from "./tax"\n\nexport class ReducedRate extends Rate {}\n',
}

describe("the editor's other commands", function () {
  let project, model, program, editor
  const cli = async (...args) => (await parallax(project.root, [...args, "--json"], editor.env)).json

  async function ask(command, title, text) {
    await editor.runCommand(`Parallax: ${command}`)
    await editor.quickInput.fill(title, text)
  }
  async function tableRows() {
    const texts = editor.page.frames().map((frame) =>
      frame
        .locator("tbody tr")
        .allInnerTexts()
        .catch(() => []),
    )
    return (await Promise.all(texts)).flat().map((text) => text.replace(/\s+/g, " ").trim())
  }
  const tableWith = (pattern) => waitUntil(tableRows, (rows) => rows.some((row) => pattern.test(row)))

  inOneWindow(this, async (openEditor) => {
    project = makeProject(adder(FILES))
    model = await startModel(() => ({ text: "A scripted answer." }))
    // Its `run` has stopped loading plugins.
    program = standIn("1.99.0", `if (args[0] === "run") process.env.OPENCODE_PURE = "1"; ${handOver(opencodeBinary())}`)
    const env = calmEnv({ model, config: { provider: { mock: { models: MODELS } } } })
    if (IS_LINUX) env.PATH = PATHS.withoutNamespaces()
    editor = await openEditor({ folders: [project.root], env, settings: { "parallax.opencodePath": program.path } })
  })
  after(() => model?.close())

  it("starts OpenCode from the walkthrough, which ticks that step, and tests a new version by itself", async () => {
    await editor.openContainer("Parallax")
    await editor.view("Protocol").pane.getByText("take the tour").click()
    const steps = editor.page.locator(".getting-started-step")
    await steps.locator(".monaco-button", { hasText: "Start OpenCode" }).click()
    await editor.terminal.waitFor("Scripted model")
    await editor.tabs.click(/Welcome|Walkthrough/)
    await steps.filter({ hasText: "Start OpenCode" }).locator(".complete").waitFor({ state: "attached" })
    assert.equal(await steps.locator(".complete").count(), 1)
    await editor.screenshot("walkthrough")

    await editor.statusBar.waitFor(FAILED)
    await editor.notifications.waitFor("do not rely on the gate")
    await editor.screenshot("drift-failed")
  })

  it("asks for consent to unconfined runs with their risk, and brings the missing evidence", async function () {
    if (!IS_LINUX) this.skip()
    project.write({ "src/add.js": FIXED, "test/more.test.js": testOfAdd().replace("adds", "adds again") })
    await editor.runCommand("Parallax: Verify Now")
    await editor.notifications.waitFor("cannot run confined")
    await editor.openContainer("Parallax")
    await editor.view("Protocol").click("Runs need your consent")
    await editor.dialog.waitFor("empty a database")
    await editor.screenshot("unconfined-question")
    await editor.dialog.press("Allow Unconfined Runs")
    await editor.view("Protocol").waitFor(/fails? on the old code/)
  })

  it("offers the missing check, attests HEAD, and pushes the note", async () => {
    project.write({ "src/add.js": `// Adds two numbers.\n${FIXED}` })
    const remote = makeProject()
    project.git("remote", "add", "origin", remote.root)
    await editor.runCommand("Parallax: Attest HEAD")
    await editor.notifications.press("Only verified or accepted content is attested", "Verify Now")
    await editor.statusBar.waitFor("Parallax: Verified")
    project.commit("Fix add")
    await editor.runCommand("Parallax: Attest HEAD")
    await editor.notifications.press("as verified", "Push Attestations")
    await editor.notifications.waitFor("pushed to origin")
    assert.match(remote.git("notes", "--ref", "parallax", "list"), new RegExp(project.git("rev-parse", "HEAD")))
  })

  // The two checks above are a person's own only while no agent has had a turn.
  it("shows what a turn cost", async () => {
    await editor.tabs.click("OpenCode")
    await editor.terminal.submit("Say something")
    await editor.terminal.waitFor(/\$0\.0[12]/)
    await editor.runCommand("Parallax: Show Cost…")
    await editor.quickInput.click("last 7 days")
    await editor.shows(/mock\/m +\$0\.0150 +1 +100 +10/)
    await editor.screenshot("cost")
  })

  it("picks a role's model and effort among the connected ones", async () => {
    await editor.runCommand("Parallax: Choose a Role's Model…")
    await editor.quickInput.click("horizon-auditor")
    await editor.quickInput.waitFor("Deep model mock/deep · price unknown")
    await editor.screenshot("models")
    for (const choice of ["Deep model", "high", "For This Project"]) await editor.quickInput.click(choice)
    await editor.notifications.waitFor("The model of horizon-auditor is mock/deep (project)")
    const { effort } = (await cli("models")).roles.find(({ role }) => role === "horizon-auditor")
    assert.deepEqual(effort, { value: "high", origin: "project" })
  })

  it("keeps the failed self-test on show across a reload", async () => {
    await assertNamed(editor.page.locator('.statusbar-item[id^="parallax"]:visible'))
    await editor.runCommand("Terminal: Kill All Terminals")
    await editor.reload()
    await editor.statusBar.waitFor(FAILED)
  })

  it("shows doctor's table", async () => {
    await editor.statusBar.click(FAILED)
    const rows = await tableWith(/^Drift watch BROKEN On OpenCode 1\.99\.0 .*\/parallax-drift/)
    await editor.screenshot("doctor")
    for (const row of [/^Plugin handshake OK/, /^Versions OK/, /^Checks OK Discovered: npm run test/])
      assert.match(rows.join("\n"), new RegExp(row, "m"))
  })

  it("shows a new table in place of the one that is open, with its folder", async () => {
    const config = project.read(".parallax/config.json")
    project.write({ ".parallax/config.json": "{" })
    await editor.runCommand("Parallax: Doctor")
    await tableWith(/^Config BROKEN/)
    await editor.pageShows(project.root)
    assert.equal((await editor.tabs.texts()).filter((tab) => tab.includes("Doctor")).length, 1)
    project.write({ ".parallax/config.json": config })
  })

  it("is silent again once the self-test passes", async () => {
    standIn("1.99.0", handOver(opencodeBinary()), program.where)
    await editor.runCommand("Parallax: Run Self-Test")
    await tableWith(/^Drift watch OK/)
    await editor.statusBar.waitForNo(FAILED)
    await editor.screenshot("self-test")
  })

  it("approves a script after showing it", async () => {
    await editor.runCommand("Parallax: Approve a Script…")
    await editor.quickInput.click("hello.sh not approved")
    await editor.tabs.waitFor("hello.sh")
    await editor.notifications.press("Let agents run hello.sh", "Approve")
    await editor.notifications.waitFor("Approved hello.sh")
    assert.equal((await cli("scripts", "run", "hello.sh")).output, "hello")
  })

  it("stores an entry, finds it despite a typing error, and marks it once its file changes", async () => {
    await editor.runCommand("Parallax: Add to Project Memory…")
    await editor.quickInput.answer("Add to Project Memory", "Rounding happens once, in src/tax.ts")
    await editor.quickInput.click(/^Decision/)
    await editor.notifications.waitFor("Stored in .parallax/memory/rounding-happens")
    project.write({ "src/tax.ts": "export class Rate {\n  percent() {}\n}\n" })

    await ask("Search Project Memory…", "Project Memory", "")
    await editor.quickInput.waitFor(/Deploy on \$.\(bug\) Tuesdays/)
    await editor.screenshot("memory-list")
    await editor.quickInput.input.fill("roudning")
    await editor.quickInput.waitForNo("Deploy")
    await editor.quickInput.click(/Rounding happens.*decision · user.*changed since: src\/tax\.ts/)
    await editor.tabs.waitFor("rounding-happens")
  })

  it("forgets an entry after asking", async () => {
    await ask("Forget Memory Entry…", "Forget Memory Entry", "")
    await editor.quickInput.click("Deploy")
    await editor.dialog.press("Forget")
    const left = () => readdirSync(project.path(".parallax/memory"))
    assert.match((await waitUntil(left, ({ length }) => length === 1))[0], /^rounding/)
  })

  it("goes to a definition, and on to the class that inherits from it", async () => {
    await editor.runCommand("Parallax: Update Code Map")
    await editor.notifications.waitFor("5 files and 4 symbols are mapped")
    await ask("Find in Code Map…", "Code Map", "rate")
    await editor.quickInput.waitFor(/^ReducedRate/)
    await editor.screenshot("code-map-query")
    await editor.quickInput.click(/^Rate src\/tax\.ts:1/)
    await editor.tabs.waitFor("tax.ts")
    await editor.runCommand("Parallax: Show Neighbours in Code Map…")
    await editor.quickInput.waitFor(/ReducedRate src\/cart\.ts:3/)
    await editor.screenshot("code-map-neighbours")
    await editor.quickInput.click(/ReducedRate src\/cart\.ts:3/)
    await editor.tabs.waitFor("cart.ts")
  })
})
