import type * as vscode from "vscode"
import type { Row } from "./tree/row"

interface Contributions {
  commands: { command: string; title: string }[]
  submenus: { id: string; label: string }[]
  menus: Record<string, { command?: string; when?: string }[] | undefined>
}

/** What package.json declares, so that no list is kept twice. */
export const contributionsOf = ({ extension }: vscode.ExtensionContext) =>
  (extension.packageJSON as { contributes: Contributions }).contributes

/** Whether the `viewItem` part of a `when` clause holds for a row. */
function isFor(when: string, context: string) {
  const [, equal, pattern] = /viewItem (?:== (\S+)|=~ \/(.*)\/)/.exec(when) ?? []
  return pattern === undefined ? equal === context : new RegExp(pattern).test(context)
}

/**
 * What a command was called on. The palette and keys pass nothing. A view's title and its submenus pass whichever row
 * has the focus, which the user did not mean. A row's button passes an empty argument while VS Code redraws that row.
 */
export function argumentOf({ menus, submenus }: Contributions, id: string, args: unknown[]) {
  const entries = (menu: string) => menus[menu]?.filter(({ command }) => command === id) ?? []
  const [argument] = args
  const inRows = entries("view/item/context")
  const isInTitle = ["view/title", ...submenus.map((menu) => menu.id)].some((menu) => entries(menu).length > 0)
  if (!isInTitle) return { argument, isLost: args.length > 0 && !argument && inRows.length > 0 }
  const row = (argument as { row?: Row } | null | undefined)?.row
  const isMeant = !row || inRows.some(({ when = "" }) => isFor(when, row.context ?? ""))
  return { argument: isMeant ? argument : undefined, isLost: false }
}
