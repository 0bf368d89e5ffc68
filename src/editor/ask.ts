import * as vscode from "vscode"
import { ParallaxError } from "../base/errors"

/** The only item, or the one that the user picks. With no item it throws `none`. */
export async function pickOne<Item extends vscode.QuickPickItem>(
  items: Item[],
  { none, ...options }: vscode.QuickPickOptions & { none: string },
): Promise<Item | undefined> {
  if (items.length === 0) throw new ParallaxError(none)
  return items.length === 1 ? items[0] : vscode.window.showQuickPick(items, options)
}

export const agrees = async (question: string, detail: string, button: string) =>
  (await vscode.window.showWarningMessage(question, { modal: true, detail }, button)) === button
