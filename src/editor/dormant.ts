import { readdir, realpath } from "node:fs/promises"
import { join } from "node:path"
import * as vscode from "vscode"
import { parseJson, readText, unlessMissing } from "../base/files/files"
import { driftFolder, isUsed, pathsFor, STATE_FOLDER } from "../engine/paths"
import { Owner } from "./lifecycle"
import { summarizeNothing, summarizeUnused } from "./status-bar/idle"
import type { StatusItem } from "./status-bar/item"
import { onFocus, openableFolders } from "./workspace/window"

const USED_KEY = "commandUsed.v1"

/** A command may leave a tab or a terminal that comes back after a reload, even in a folder that it wrote nothing to. */
export function rememberUse(storage: vscode.Memento): void {
  if (!storage.get(USED_KEY)) void storage.update(USED_KEY, true)
}

/** Stands in for the surfaces where they would all be empty, and calls `wake` once they have something to show. */
export class Dormant extends Owner {
  constructor(
    private readonly storage: vscode.Memento,
    private readonly statusBar: StatusItem,
    private readonly wake: () => unknown,
  ) {
    super()
    const { workspace } = vscode
    const watcher = this.own(workspace.createFileSystemWatcher(`{**/${STATE_FOLDER},**/${STATE_FOLDER}/**}`))
    this.own(watcher.onDidCreate(() => this.look()))
    this.own(workspace.onDidChangeWorkspaceFolders(() => this.look()))
    this.own(workspace.onDidGrantWorkspaceTrust(() => this.look()))
    this.own(onFocus(() => this.look()))
  }

  async look(): Promise<void> {
    // What cannot be read is for the surfaces to report.
    const isNeeded = await this.isNeeded().catch(() => true)
    if (isNeeded) this.wake()
    else if (!this.disposed) this.showIdle()
  }

  private async isNeeded(): Promise<boolean> {
    if (this.storage.get(USED_KEY) || process.env.PARALLAX_START_PROMPT) return true
    const folders = openableFolders()
    for (const { uri } of folders) if (await isUsed(pathsFor(await realpath(uri.fsPath)))) return true
    return folders.length > 0 && hasUncleanSelfTest()
  }

  private showIdle(): void {
    this.statusBar.show(openableFolders().length > 0 ? summarizeUnused() : summarizeNothing(vscode.workspace.isTrusted))
    void vscode.commands.executeCommand("setContext", "parallax.loaded", true)
  }
}

/** A glance without the schemas, which are slow to load. The drift watch reads the reports properly. */
async function hasUncleanSelfTest(): Promise<boolean> {
  const folder = driftFolder()
  const names = ((await unlessMissing(readdir(folder))) ?? []).filter((name) => name.endsWith(".json"))
  const reports = await Promise.all(names.map(async (name) => parseJson((await readText(join(folder, name))) ?? "")))
  return reports.some((report) => (report as { outcome?: string } | undefined)?.outcome !== "clean")
}
