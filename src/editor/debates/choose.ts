import { type DebateView, KIND_WORDS } from "../../protocol/debate-view"
import type { ProjectCall } from "../app"
import { pickOne } from "../ask"
import { dotted, inert, when } from "../text"
import { standing } from "./list"
import { namedDebate } from "./target"

/** The debate that a command names. From the palette, it is the only one that fits, or the one that the user picks. */
export async function chosenDebate(
  { project, target }: ProjectCall,
  fits: (view: DebateView) => unknown,
  none: string,
): Promise<DebateView | undefined> {
  const id = namedDebate(target)
  const { debates } = project.engine
  const fitting = (id ? [await debates.get(id)] : await debates.list()).filter(fits)
  const items = fitting.map((view) => ({
    label: inert(view.title),
    description: dotted(standing(view), KIND_WORDS[view.kind], when(view.startedAt, Date.now())),
    view,
  }))
  const options = { ignoreFocusOut: true, placeHolder: "Select a debate", matchOnDescription: true }
  return (await pickOne(items, { ...options, none }))?.view
}
