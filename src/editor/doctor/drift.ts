import { setTimeout as sleep } from "node:timers/promises"
import * as vscode from "vscode"
import { watchFile } from "../../base/files/watch"
import { hasOpenReports, readReport, reportFile } from "../../opencode/drift/records"
import { driftWarning, watchDrift } from "../../opencode/drift/watch"
import type { Opencode } from "../../opencode/program/program"
import type { Environment } from "../../protocol/checks"
import type { DriftReport } from "../../protocol/doctor"
import { run, toCommand } from "../commands/run"
import { type Disposable, Owner } from "../lifecycle"
import { notify } from "../notify"
import { opencodeOf } from "../terminal/settings"
import { lines, oneLine } from "../text"
import type { Projects } from "../workspace/projects"

/** Leaves the processor to the OpenCode that the user is waiting for. */
const HEAD_START_MS = 5000

/** Tests a new version of OpenCode, and keeps a report that is not clean in the status bar. */
export class DriftWatch extends Owner {
  private readonly item = this.own(vscode.window.createStatusBarItem("drift", vscode.StatusBarAlignment.Left))
  private readonly closing = new AbortController()
  private watcher: Disposable | undefined
  private announced = ""

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly projects: Projects,
    private readonly log: vscode.LogOutputChannel,
  ) {
    super()
    this.item.name = "Parallax Drift Watch"
    this.item.command = toCommand({ command: "parallax.doctor", title: "Run Doctor" })
    this.own({ dispose: () => this.closing.abort() })
    this.own({ dispose: () => this.watcher?.dispose() })
    this.own(vscode.workspace.onDidGrantWorkspaceTrust(() => this.refresh()))
    this.own(
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("parallax") && this.refresh()),
    )
    void this.refresh()
  }

  /** Shows what is on record. OpenCode is asked for its version only when some report is not clean. */
  refresh() {
    return this.showing(async () => {
      await this.projects.ready()
      const project = this.projects.active
      if (!project || !(await hasOpenReports())) return null
      const { program } = await opencodeOf(project)
      return program.fault ? null : readReport(program.version)
    })
  }

  /** For an OpenCode that is about to start. */
  check(opencode: Opencode, env: Environment) {
    const { signal } = this.closing
    const plugin = this.context.asAbsolutePath("dist/plugin")
    void this.showing(async () => {
      await sleep(HEAD_START_MS, null, { signal })
      const report = await watchDrift({ opencode, plugin, env, signal })
      if (!signal.aborted) this.announce(report)
      return report
    })
  }

  private async showing(find: () => Promise<DriftReport | null>) {
    try {
      const report = await find()
      if (!this.disposed) this.show(report)
    } catch (error) {
      if (!this.disposed) this.log.error("Drift watch:", error)
    }
  }

  private show(report: DriftReport | null) {
    this.watcher?.dispose()
    if (!report || report.outcome === "clean") return this.item.hide()
    const isFailed = report.outcome === "failed"
    const text = `Parallax: Self-test ${isFailed ? "failed" : "did not run"}`
    this.item.text = `$(${isFailed ? "error" : "warning"}) ${text}`
    this.item.tooltip = lines(oneLine(driftWarning(report), 600), "Click: Run Doctor")
    this.item.accessibilityInformation = { label: `${text}. Run Doctor` }
    this.item.backgroundColor = new vscode.ThemeColor(`statusBarItem.${isFailed ? "error" : "warning"}Background`)
    this.item.show()
    // A terminal or another window may resolve it.
    this.watcher = watchFile(reportFile(report.opencode), () => void this.showing(() => readReport(report.opencode)))
  }

  private announce(report: DriftReport | null) {
    if (report?.outcome !== "failed" || this.announced === report.opencode) return
    this.announced = report.opencode
    notify.error(driftWarning(report), {
      "Run Doctor": () => run("parallax.doctor"),
      "Test Again": () => run("parallax.selfTest"),
    })
  }
}
