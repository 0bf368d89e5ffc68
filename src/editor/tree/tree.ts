import * as vscode from "vscode"
import { toCommand } from "../commands/run"
import { Owner } from "../lifecycle"
import { clip, inert, lines, oneLine } from "../text"
import type { Row, TreeContent } from "./row"

const AGE_TICK_MS = 30_000

/** A tree view that shows whatever `contentOf` makes of the projects. */
export class Tree<View> extends Owner implements vscode.TreeDataProvider<Row> {
  private readonly changed = this.own(new vscode.EventEmitter<void>())
  readonly onDidChangeTreeData = this.changed.event

  private readonly view: vscode.TreeView<Row>
  private rows: Row[] = []
  private shown = ""
  private tick: NodeJS.Timeout | undefined

  constructor(
    id: string,
    private readonly projects: { views: View[]; onDidChange: vscode.Event<void> },
    private readonly contentOf: (views: View[], now: number) => TreeContent,
  ) {
    super()
    this.view = this.own(vscode.window.createTreeView(id, { treeDataProvider: this }))
    this.own(projects.onDidChange(() => this.update()))
    this.own(this.view.onDidChangeVisibility(() => this.update()))
    this.own({ dispose: () => clearTimeout(this.tick) })
  }

  getChildren(row?: Row): Row[] {
    return row ? (row.children ?? []) : this.rows
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState
    const label = oneLine(row.label)
    const description = oneLine(row.description ?? "")
    const color = row.icon?.color ? new vscode.ThemeColor(row.icon.color) : undefined
    return {
      id: row.key,
      label,
      description,
      tooltip: clip(row.tooltip ?? lines(row.label, row.description), 2000),
      accessibilityInformation: { label: [label, row.spoken, description].filter(Boolean).join(", ") },
      collapsibleState: !row.children?.length ? None : row.expanded ? Expanded : Collapsed,
      iconPath: row.icon ? new vscode.ThemeIcon(row.icon.id, color) : row.file ? vscode.ThemeIcon.File : undefined,
      // A scheme of its own keeps git's decorations, which compare with HEAD and not the baseline, off the row.
      resourceUri: row.file ? vscode.Uri.from({ scheme: "parallax-row", path: `/${row.file}` }) : undefined,
      contextValue: row.context,
      command: row.click && toCommand(row.click, row.target),
    }
  }

  private update(): void {
    const content = this.contentOf(this.projects.views, Date.now())
    clearTimeout(this.tick)
    if (this.view.visible && content.rows.length) this.tick = setTimeout(() => this.update(), AGE_TICK_MS)

    // Redrawing closes hovers and menus, so do it only when there is something new.
    const next = JSON.stringify(content)
    if (next === this.shown) return
    this.shown = next
    this.rows = withUniqueKeys(content.rows, "")
    this.view.message = content.message && inert(content.message)
    this.view.badge = content.badge
    this.changed.fire()
  }
}

/** VS Code refuses a whole tree in which two items share an id. */
function withUniqueKeys(rows: Row[], parent: string): Row[] {
  const seen = new Map<string, number>()
  return rows.map((row) => {
    const count = seen.get(row.key) ?? 0
    seen.set(row.key, count + 1)
    const key = `${parent}/${encodeURIComponent(Buffer.from(row.key).toString())}#${count}`
    return { ...row, key, children: row.children && withUniqueKeys(row.children, key) }
  })
}
