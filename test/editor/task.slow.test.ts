// One window, in which a task goes from the palette to its receipt.
import assert from "node:assert/strict"
import { BUGGY } from "../support/adder"
import { PROVIDERS } from "../support/debate"
import { startModel } from "../support/model"
import { makeProject } from "../support/project"
import { GUARDED, jobOf, OUTCOME, taskProject, taskStory } from "../support/task-story"
import { renderedPage } from "./frames"
import { calmEnv, inOneWindow } from "./window"

describe("the guided flow in the editor", function () {
  let project, model, editor, tree

  inOneWindow(this, async (openEditor) => {
    project = makeProject(taskProject())
    model = await startModel(taskStory())
    const env = calmEnv({ model, config: PROVIDERS })
    editor = await openEditor({
      folders: [project.root],
      env,
      viewport: { width: 1400, height: 850 },
      settings: { "parallax.openDebatePanel": false },
    })
    tree = editor.view("Protocol")
  })
  after(() => model?.close())

  it("starts OpenCode for a new task, waits with the plan, and after approval builds, documents and reviews", async () => {
    await editor.runCommand("Parallax: New Task")
    await editor.quickInput.answer("What should be true", OUTCOME)
    await editor.quickInput.click(/^Plan First/)
    await tree.waitFor(/^Task: /)
    await editor.showOnly("Protocol")
    await editor.notifications.waitFor("waits for your approval")
    await tree.waitFor("Plan waiting for approval")
    await editor.screenshot("task-plan")
    await editor.assertNamed()
    assert.equal(project.read("src/add.js"), BUGGY)

    for (const command of ["New Task", "Drop Task"]) {
      await editor.runCommand(`Parallax: ${command}`)
      await editor.dialog.waitFor(`Drop the unfinished task "${OUTCOME}"?`)
      await editor.dialog.press("Cancel")
    }

    await editor.runCommand("Parallax: Approve Task Plan")
    await renderedPage(editor, "Use + in src/add.js")
    await editor.tabs.waitFor(`Plan: ${OUTCOME}`)
    await editor.screenshot("task-approve")
    await editor.quickInput.click(/^Approve/)
    await editor.notifications.waitFor(/waits for you\. Review: Send this project's code/)
    await tree.waitFor("Review waiting for you")
    await editor.tabs.waitForNo("Plan:")
    await editor.terminal.waitFor("The task waits for you")
    await editor.screenshot("task-consent")
    assert.equal((await editor.notifications.texts()).filter((text) => text.includes("Send this")).length, 1)
    await editor.notifications.press("waits for you.", "Answer…")
    await editor.dialog.press("Allow")
    await editor.notifications.waitFor(/is done\. Verified/)
    await tree.waitFor("Document updated README.md · 1 remembered")
    await tree.waitFor(/Review PASS from another vendor .* · sent back once/)
    await tree.waitFor("Commit message Make add add numbers")
    await editor.statusBar.waitFor("Verified")
    await editor.notifications.press("is done", "Open Receipt")
    await renderedPage(editor, "Final receipt: Verified · 2 files")
    await editor.screenshot("task-receipt")
    assert.equal(project.read("src/add.js"), GUARDED)
    const jobs = model.requests.filter(({ step }) => step === 0).map(jobOf)
    assert.deepEqual(jobs, ["plan", "build", "document", "review", "review", "fix", "review", "review"])
  })

  it("shows the receipt as stale after an edit", async () => {
    project.write({ "src/add.js": `${GUARDED}// mine\n` })
    await tree.waitFor(/^Final receipt Stale/)
  })

  it("takes a stage that is typed in OpenCode", async () => {
    await editor.runCommand("Parallax: Start OpenCode")
    await editor.terminal.submit("/task-review ")
    await editor.notifications.waitFor(/"The uncommitted changes" is done\. PASS/)
    await editor.screenshot("task-review")
    assert.deepEqual(model.requests.slice(-3).map(jobOf), ["review", "review", "review"])
  })

  it("sets a goal with the pack off, and refuses done on stale content", async () => {
    await editor.runCommand("Parallax: Session Goals…")
    await editor.quickInput.answer("when it is met", "Add anything")
    await editor.notifications.waitFor("once the goals pack is on")
    project.write({ "src/add.js": BUGGY })
    await editor.runCommand("Parallax: Session Goals…")
    await editor.quickInput.click(/^Add anything pending/)
    await editor.quickInput.click(/^Mark Done/)
    await editor.notifications.waitFor("done needs the state verified")
  })
})
