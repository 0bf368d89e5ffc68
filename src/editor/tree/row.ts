import type { Action, Target } from "../commands/target"
import type { Icon } from "../icons"

/** One line of a tree, as data. VS Code shows all of its strings as plain text. */
export interface Row {
  /** Stable, so that what the user expanded stays so. */
  key: string
  label: string
  description?: string
  tooltip?: string
  icon?: Icon
  /** What the icon says, for a screen reader. */
  spoken?: string
  /** Gives the row the icon of a file with this path. */
  file?: string
  /** Matched by `viewItem` in package.json's menus. */
  context?: string
  target?: Target
  click?: Action
  children?: Row[]
  expanded?: boolean
}

export interface TreeContent {
  rows: Row[]
  /** A sentence above the rows. */
  message?: string
  badge?: { value: number; tooltip: string }
}

export const allRows = (rows: Row[] = []): Row[] => rows.flatMap((row) => [row, ...allRows(row.children)])

/** A row that does something, for an action that must be in sight. */
export const actionRow = (icon: string, click: Action, target: Target): Row => ({
  key: click.command,
  label: click.title,
  icon: { id: icon, color: "textLink.foreground" },
  spoken: "button",
  target,
  click,
})

/** With several folders, each that has something to show gets a row of its own. */
export function byFolder<View extends { key: string; name: string }>(
  views: View[],
  rowsOf: (view: View) => Row[],
): Row[] {
  if (views.length <= 1) return views.flatMap(rowsOf)
  return views
    .map((view) => ({
      key: view.key,
      label: view.name,
      icon: { id: "root-folder" },
      context: "folder",
      target: { project: view.key },
      children: rowsOf(view),
      expanded: true,
    }))
    .filter((folder) => folder.children.length)
}
