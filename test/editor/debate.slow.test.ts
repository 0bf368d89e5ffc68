// One window and one OpenCode.
import assert from "node:assert/strict"
import { readdirSync, rmSync } from "node:fs"
import { isSynthesis } from "../support/debate"
import { assertNamed, waitUntil } from "../support/editor"
import { startModel } from "../support/model"
import * as says from "./debaters"
import { debatePanel, renderedPage } from "./frames"
import { calmEnv, inOneWindow, sampleProject } from "./window"

const USAGE = { prompt_tokens: 5200, completion_tokens: 420, total_tokens: 5620 }
const reply = (said) => ({ text: typeof said === "string" ? said : JSON.stringify(said), usage: USAGE })
const speakAs = (speaker) => (request) => reply(speaker(request))

describe("debates in the editor", function () {
  let project, model, editor, list, panel, script
  const pageErrors = []

  const findPanel = async (heading) => (panel = await debatePanel(editor, heading))
  const shows = (selector, hasText) => panel.locator(selector, { hasText }).first().waitFor()
  const button = (name) => panel.getByRole("button", { name, exact: true })

  inOneWindow(this, async (openEditor) => {
    project = sampleProject()
    model = await startModel((request) => script(request))
    const env = calmEnv({ model, config: says.CONFIG })
    editor = await openEditor({ folders: [project.root], env })
    editor.page.on("console", (message) => {
      if (message.type() === "error" && message.location().url.includes("debate.js")) pageErrors.push(message.text())
    })
    editor.page.on("request", (request) => request.url().includes("example.invalid") && pageErrors.push(request.url()))
    list = editor.view("Debates")
  })
  after(() => model?.close())

  it("starts OpenCode for a panel, and asks before any code is sent", async () => {
    await editor.openContainer("Parallax")
    await editor.runCommand("Parallax: Start Panel Debate…")
    await editor.quickInput.answer("What should the panel debate?", says.QUESTION)
    await editor.quickInput.click("2 rounds")
    await list.waitFor("Waiting for you")
    await findPanel(says.QUESTION)
    await shows("#question", "Send this project's code to mock?")
    assert.equal(model.requests.length, 0)
    await editor.screenshot("debate-consent")
    await assertNamed(panel.locator("#root"))
  })

  it("shows text as it arrives, each member's status and cost, and a struck claim", async () => {
    let finish
    const finished = new Promise((resolve) => (finish = resolve))
    script = (request) => {
      const { text, usage } = reply(says.panelist(request))
      if (says.roundIn(request) !== 2 || says.vendorIn(request) !== "gemini") return { text, usage }
      return { text: text.slice(0, 60), rest: finished.then(() => text.slice(60)), usage }
    }
    await button("Allow").dblclick()
    await shows("#round-2 .arriving", "One cent each is right for one bill.")
    await shows(".member.thinking", "Gemini")
    await shows(".member.done", /Claude.*11\.2K tokens · \$0\.04/)
    await shows("#round-1 del", "The payer is already known at")
    await shows("#round-1 .struck", "There is no such file.")
    assert.equal(await button("src/payer.js:12").count(), 0)
    await editor.screenshot("debate-live")
    finish()
    await shows("#round-2 summary", "2 of 3 see consensus")
  })

  it("comes back after a reload as it was left, and goes on when told to", async () => {
    await shows("#question", "Go on after round 2?")
    await panel.locator("#round-1 > summary").press("Enter")
    await panel.locator("#round-1:not([open]) .codicon-chevron-right").waitFor()
    await editor.screenshot("debate-continuation")
    await assertNamed(panel.locator("#root"))
    await editor.untilLinked(editor.reload)
    await findPanel(says.QUESTION)
    assert.equal(await panel.locator("#round-1").getAttribute("open"), null)
    await button("Round 1, done").click()
    await button("1 more round").click()
    await shows("#result", "Hand out the leftover cents")
    await shows("header", /Consensus.*All agree and recommend stopping/)
    await list.waitFor("Consensus Who should pay")
    assert.equal(model.requests.length, 10)
    await editor.screenshot("debate-done")
  })

  it("opens a citation beside the panel", async () => {
    await button("test/split.test.js:16").first().click()
    await editor.tabs.waitFor("split.test.js")
    await editor.statusBar.waitFor("Ln 16,")
    await shows("#result", "Dissent")
    await editor.screenshot("debate-citation")
  })

  it("opens the transcript, and rebuilds its HTML", async () => {
    await button("Open the transcript").click()
    await renderedPage(editor, "Round 3: Replies")
    const html = `docs/debates/${readdirSync(project.path("docs/debates")).find((name) => name.endsWith(".html"))}`
    const first = project.read(html)
    rmSync(project.path(html))
    await editor.runCommand("Parallax: Rebuild Transcript HTML")
    await editor.notifications.waitFor(`Wrote ${html}`)
    assert.equal(project.read(html), first)
    await editor.runCommand("View: Close Editor Group")
  })

  it("edits member sets, and takes no set of one", async () => {
    await editor.runCommand("Parallax: Edit Debate Member Sets…")
    await editor.quickInput.answer("Name the new set", "pair")
    await editor.quickInput.click("mock/claude-scripted")
    await editor.quickInput.confirm()
    await editor.page.getByPlaceholder("and you selected 1").waitFor()
    await editor.quickInput.click("mock/gpt-4-scripted")
    await editor.quickInput.confirm()
    await editor.quickInput.click("For This Project")
    await editor.notifications.waitFor("Saved the member sets")
    assert.match(project.read(".parallax/debate.yaml"), /pair:\s+participants:\W+claude-scripted\W+gpt-4-scripted/)
  })

  it("keeps hostile text as text, and marks a run past the consent gate DEGRADED", async () => {
    const refusal = { status: 401, body: { error: { message: "Bad key [fix](command:workbench.action.closeWindow)" } } }
    script = (request) =>
      says.vendorIn(request) === "gpt" ? refusal : reply(isSynthesis(request) ? says.HOSTILE : { turn: says.HOSTILE })
    await editor.runCommand("Parallax: Start Panel Debate…")
    await editor.quickInput.answer("What should the panel debate?", "<b>Bold</b> $(bug) [x](command:y)")
    await editor.quickInput.click("2 rounds")
    await findPanel("<b>Bold</b> $(bug) [x](command:y)")
    await shows("#question", "What is not verified")
    await editor.screenshot("debate-gate")

    await list.clickAction("Waiting for you", "Answer Debate Question")
    await editor.dialog.waitFor("What is not verified")
    assert.equal(await editor.page.locator(".monaco-dialog-box .dialog-message-container a").count(), 0)
    await editor.screenshot("debate-dialog")
    await editor.dialog.press("Run degraded")
    await shows("#result h2", "DEGRADED")
    await list.waitFor("DEGRADED")
    await editor.tabs.waitFor("DEGRADED")

    await shows("#result .prose", "<script>document.title='owned'</script>")
    assert.equal(await panel.locator("#root :is(img, script, iframe, b, [onerror]), .prose :is(h1, h2, h3)").count(), 0)
    const links = await panel.locator("#root a").evaluateAll((all) => all.map(({ href }) => href))
    assert.deepEqual([...new Set(links)], ["https://example.invalid/page"])
    assert.ok(await panel.locator("html").evaluate((page) => page.scrollWidth <= page.clientWidth))
    assert.deepEqual(pageErrors, [])
    await editor.screenshot("debate-hostile")

    await button("Open the transcript").click()
    const page = (await renderedPage(editor, "<script>document.title='owned'</script>")).locator(".markdown-body")
    assert.equal(await page.locator("img, script, iframe, b, [onerror], a:not([href^='https:'])").count(), 0)
    assert.deepEqual(pageErrors, [])
    await editor.runCommand("View: Close Editor Group")
  })

  it("skips a trivial plan, and shows the findings and their fates when forced", async () => {
    script = speakAs(says.critic)
    await editor.runCommand("Parallax: Start Hyperplan…")
    await editor.quickInput.click("Type it")
    await editor.quickInput.answer("What is the plan?", says.PLAN)
    await findPanel(says.PLAN)
    await button("Run all five critics").click()
    await list.waitFor("Confidence 74")
    await findPanel(says.PLAN)
    await shows("#result", /74 of 100 confidence.*Hard constraints.*Keep the sum exact/s)
    await shows(".finding.fallen", /Conceded.*Money needs a type/s)
    await editor.screenshot("debate-hyperplan")
    await assertNamed(panel.locator("#root"))
    await button("plan:1").first().click()
    await editor.shows(says.PLAN)
    await editor.runCommand("View: Close Editor")
  })

  it("cancels a plan review, which hangs up on the model", async () => {
    let asked
    script = (request) => ((asked = request), new Promise(() => {}))
    await editor.runCommand("Parallax: Review Plan with Another Model…")
    await editor.quickInput.click("Type it")
    await editor.quickInput.answer("What is the plan?", "Give the cents away.")
    await findPanel("Give the cents away.")
    await waitUntil(() => asked)
    await button("Cancel the debate").click()
    await editor.dialog.press("Cancel Debate")
    await shows("header", "Cancelled")
    await waitUntil(() => asked.signal.aborted)
  })

  it("shows both positions of a diff review's deadlock, and drafts the ruling in OpenCode", async () => {
    project.commit()
    project.write({ "src/split.js": project.read("src/split.js").replace("Math.floor", "Math.ceil") })
    script = speakAs(says.diffReviewer)
    await editor.runCommand("Parallax: Review Diff with Another Model")
    await findPanel("src/split.js")
    await shows(".deadlock", /author's position.*A refund is a negative bill.*reviewer's position.*negative total/s)
    await editor.screenshot("debate-deadlock")
    await assertNamed(panel.locator("#root"))
    await button("Side with the author").click()
    await editor.terminal.waitFor("On F2 of the diff review")
    await list.click("ESCALATE")
    await findPanel("src/split.js")
    await shows(".deadlock", "You sided with the author")
  })

  it("shows its standing findings as comments, until they are dismissed, and says when they are stale", async () => {
    const threads = editor.page.locator(".review-widget")
    await editor.openFile("src/split.js")
    await threads.filter({ hasText: /Finding F1.*collects more than the bill.*Fix: Round down/s }).waitFor()
    await threads.filter({ hasText: "Finding F2" }).waitFor()
    assert.equal(await threads.count(), 2)
    assert.equal(await threads.locator(".comment-body img").count(), 0)
    await editor.screenshot("debate-comments")
    await editor.assertNamed()

    await editor.page.keyboard.type("// ")
    await editor.save()
    await list.waitFor("ESCALATE (stale)")
    await threads.filter({ hasText: "Stale · Finding F2" }).getByRole("button", { name: "Dismiss Comment" }).click()
    await waitUntil(
      () => threads.count(),
      (count) => count === 1,
    )
    assert.deepEqual([...pageErrors, ...model.errors], [])
  })
})
