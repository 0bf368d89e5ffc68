import type * as vscode from "vscode"

interface Contributions {
  commands: { command: string; title: string }[]
  submenus: { id: string; label: string }[]
  menus: Record<string, { command?: string; when?: string }[] | undefined>
}

/** What package.json declares, so that no list is kept twice. */
export const contributionsOf = ({ extension }: vscode.ExtensionContext) =>
  (extension.packageJSON as { contributes: Contributions }).contributes
