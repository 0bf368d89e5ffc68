import * as vscode from "vscode"
import { Owner } from "../lifecycle"
import { clip, inert, lines, oneLine } from "../text"
import { RowClicks } from "./clicks"
import { RowNode } from "./nodes"
import { allRows, type Row, type TreeContent } from "./row"

export type Trees = Record<"protocol" | "changes" | "receipts" | "checkpoints" | "debates" | "horizon", Tree>

/** After this long without a change, the editor shows no earlier rows. */
const SETTLED_MS = 10_000

/** A tree view. It is there from activation on, and empty until it is given something to follow. */
export class Tree extends Owner implements vscode.TreeDataProvider<RowNode> {
  private readonly changed = this.own(new vscode.EventEmitter<RowNode[] | undefined>())
  readonly onDidChangeTreeData = this.changed.event

  private readonly view: vscode.TreeView<RowNode>
  private readonly root = new RowNode()
  private readonly clicks: RowClicks
  private changedAt = 0

  constructor(id: string, onShown: () => unknown) {
    super()
    this.clicks = this.own(new RowClicks(id))
    this.view = this.own(vscode.window.createTreeView(id, { treeDataProvider: this }))
    this.own(this.view.onDidChangeVisibility(({ visible }) => visible && onShown()))
  }

  /** Shows whatever `contentOf` makes of the source's views. */
  follow<View>(
    source: { views: View[]; onDidChange: vscode.Event<void> },
    contentOf: (views: View[], now: number) => TreeContent,
  ): vscode.Disposable {
    return source.onDidChange(() => this.show(contentOf(source.views, Date.now())))
  }

  /** Opens the view with the first matching row selected and unfolded. */
  async reveal(matches: (row: Row) => boolean): Promise<void> {
    const node = this.root.find(matches)
    if (node) await this.view.reveal(node, { expand: true, focus: true })
  }

  getChildren(node = this.root): RowNode[] {
    return node.children
  }

  getParent({ parent }: RowNode): RowNode | undefined {
    return parent === this.root ? undefined : parent
  }

  getTreeItem({ id, row }: RowNode): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState
    const label = oneLine(row.label)
    const description = oneLine(row.description ?? "")
    const color = row.icon?.color ? new vscode.ThemeColor(row.icon.color) : undefined
    return {
      id,
      label,
      description,
      tooltip: clip(row.tooltip ?? lines(row.label, row.description), 2000),
      accessibilityInformation: { label: [label, row.spoken, description].filter(Boolean).join(", ") },
      collapsibleState: !row.children?.length ? None : row.expanded ? Expanded : Collapsed,
      iconPath: row.icon ? new vscode.ThemeIcon(row.icon.id, color) : row.file ? vscode.ThemeIcon.File : undefined,
      // A scheme of its own keeps git's decorations, which compare with HEAD and not the baseline, off the row.
      resourceUri: row.file ? vscode.Uri.from({ scheme: "parallax-row", path: `/${row.file}` }) : undefined,
      contextValue: row.context,
      command: this.clicks.commandOf(row),
    }
  }

  private show({ rows, message, badge }: TreeContent): void {
    const sentence = message ? inert(message) : ""
    if (sentence !== this.view.message) this.view.message = sentence
    this.view.badge = badge
    const before = this.root.row.children
    const changed = this.root.update({ key: "", label: "", children: rows })
    if (changed.length === 0) return
    if (performance.now() - this.changedAt > SETTLED_MS) this.clicks.keepOnly(allRows(before))
    this.changedAt = performance.now()
    this.changed.fire(changed[0] === this.root ? undefined : changed)
  }
}
