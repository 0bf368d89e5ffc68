import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { type DebateView, KIND_WORDS } from "../../protocol/debate-view"
import type { ProjectCall } from "../app"
import { age, dotted, inert } from "../text"
import { standing } from "./list"

/** The debate that a command names, or else the only one that fits, or the one that the user picks. */
export async function chosenDebate(
  { project, target }: ProjectCall,
  fits: (view: DebateView) => unknown,
  noneFits: string,
): Promise<DebateView | undefined> {
  const { debates } = project.engine
  const fitting = (target.debate ? [await debates.get(target.debate)] : await debates.list()).filter(fits)
  if (!fitting.length) throw new ParallaxError(noneFits)
  if (fitting.length === 1) return fitting[0]
  const items = fitting.map((view) => ({
    label: inert(view.title),
    description: dotted(standing(view), KIND_WORDS[view.kind], age(view.startedAt, Date.now())),
    view,
  }))
  return (
    await vscode.window.showQuickPick(items, {
      ignoreFocusOut: true,
      placeHolder: "Select a debate",
      matchOnDescription: true,
    })
  )?.view
}
