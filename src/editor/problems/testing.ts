import * as vscode from "vscode"
import { printable } from "../../base/words"
import { commandsOf } from "../../engine/verdicts"
import type { ReceiptSummary } from "../../protocol/receipts"
import type { App } from "../app"
import { run } from "../commands/run"
import { requireTarget, type Target } from "../commands/target"
import { Owner } from "../lifecycle"
import { dotted, inert } from "../text"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"
import { failuresIn, lastFailure } from "./list"

const CONTROLLER = "parallax"

/** A test is the argument of its menu's commands, so it carries their target as a tree row does. */
type FailedTest = vscode.TestItem & { target?: Target }

/** Shows failing tests in the Testing view and at their lines. Passes are left to the project's own test extension. */
export class TestResults extends Owner {
  /** It exists only while something fails, since it brings the Testing view into the activity bar. */
  private controller: vscode.TestController | undefined
  private shownReceipts = ""

  constructor(private readonly projects: Projects) {
    super()
    this.own({ dispose: () => this.controller?.dispose() })
    this.own(projects.onDidChange(() => this.update()))
  }

  private update(): void {
    const failed = this.projects.all.flatMap((project) => {
      const failure = lastFailure(project.view.status)
      return failure ? [{ project, ...failure }] : []
    })
    const receipts = failed.map(({ receipt }) => receipt.id).join()
    if (receipts !== this.shownReceipts) this.report(failed)
    this.shownReceipts = receipts
    const outdated = failed.flatMap(
      ({ project, isCurrent }) => (!isCurrent && this.controller?.items.get(project.key)) || [],
    )
    if (outdated.length > 0) this.controller?.invalidateTestResults(outdated)
  }

  private report(failed: { project: Project; receipt: ReceiptSummary }[]): void {
    const controller = (this.controller ??= createController())
    controller.items.replace([])
    const quietly = new vscode.TestRunRequest(undefined, undefined, undefined, false, true)
    const testRun = controller.createTestRun(quietly, "Parallax", false)
    for (const { project, receipt } of failed) {
      const target = { project: project.key, receipt: receipt.offset }
      const name = dotted(this.projects.all.length > 1 && project.folder.name, commandsOf(receipt))
      const check: FailedTest = Object.assign(controller.createTestItem(project.key, inert(name)), { target })
      controller.items.add(check)
      testRun.appendOutput(`${printable(receipt.excerpt)}\n`.replaceAll("\n", "\r\n"))
      const failures = failuresIn(receipt)
      if (failures.length === 0) testRun.failed(check, messageOf(receipt.excerpt))
      for (const [at, { test, message, file, line = 1 }] of failures.entries()) {
        const uri = file === undefined ? undefined : project.uriOf(file)
        const range = new vscode.Range(Math.max(0, line - 1), 0, Math.max(0, line - 1), 0)
        const item = controller.createTestItem(String(at), inert(test ?? message, 200), uri)
        check.children.add(Object.assign(item, { target, range }))
        testRun.failed(item, messageOf(message, uri && new vscode.Location(uri, range)))
      }
    }
    // Even with no failure, since only a newer run takes the last one's messages off their lines.
    testRun.end()
    if (failed.length > 0) return
    controller.dispose()
    this.controller = undefined
  }
}

/** Only a message's first line shows beside the code, and the values are often on the next. */
function messageOf(text: string, location?: vscode.Location) {
  const shown = printable(text).replace(/:\s*\n\s*/, ": ") || "Failed"
  return Object.assign(new vscode.TestMessage(shown), { location, contextValue: "parallax" })
}

function createController() {
  const controller = vscode.tests.createTestController(CONTROLLER, "Parallax")
  // A verdict needs the whole check, so running one test runs that.
  controller.createRunProfile("Verify", vscode.TestRunProfileKind.Run, async ({ include }) => {
    const tests: readonly FailedTest[] = include ?? [...controller.items].map(([, item]) => item)
    for (const project of new Set(tests.flatMap(({ target }) => target?.project ?? [])))
      await run("parallax.verify", { project })
  })
  return controller
}

/** Opens its whole message below its line. VS Code names a test by the ids on the way to it. */
export const peekFirstFailure = ({ key }: Project) =>
  vscode.commands.executeCommand("vscode.peekTestError", [CONTROLLER, key, "0"].join("\0"))

/** For the menu of a test, and for the button in its message. */
export async function openFailureLog(_app: App, argument: unknown): Promise<void> {
  const given = argument as (FailedTest & { test?: FailedTest }) | undefined
  const target = given?.target ?? given?.test?.target
  await run("parallax.openReceipt", requireTarget(target))
}
