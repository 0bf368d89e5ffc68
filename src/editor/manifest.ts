import type * as vscode from "vscode"

interface Contributions {
  commands: { command: string; title: string }[]
  submenus: { id: string; label: string }[]
  menus: Record<string, { command?: string; when?: string }[] | undefined>
}

/** What package.json declares, so that no list is kept twice. */
export const contributionsOf = ({ extension }: vscode.ExtensionContext) =>
  (extension.packageJSON as { contributes: Contributions }).contributes

/**
 * The palette and keys pass no argument. VS Code passes an empty one for a row that it is redrawing, and for a view's
 * title while no row has the focus.
 */
export function hasLostItsRow({ menus }: Contributions, id: string, args: unknown[]) {
  const isIn = (menu: string) => menus[menu]?.some(({ command }) => command === id) ?? false
  return args.length > 0 && !args[0] && isIn("view/item/context") && !isIn("view/title")
}
