import { ParallaxError } from "../../base/errors"
import { type DebateView, KIND_WORDS } from "../../protocol/debate-view"
import type { ProjectCall } from "../app"
import { pickOne } from "../ask"
import { dotted, inert, when } from "../text"
import { standing } from "./list"

export const lostTarget = (what = "debate") =>
  new ParallaxError(`That action no longer knows its ${what}, so nothing was done. Try it again.`)

/** The debate that a command names. From the palette, it is the only one that fits, or the one that the user picks. */
export async function chosenDebate(
  { project, target }: ProjectCall,
  fits: (view: DebateView) => unknown,
  none: string,
): Promise<DebateView | undefined> {
  if (target.project && !target.debate) throw lostTarget()
  const { debates } = project.engine
  const fitting = (target.debate ? [await debates.get(target.debate)] : await debates.list()).filter(fits)
  const items = fitting.map((view) => ({
    label: inert(view.title),
    description: dotted(standing(view), KIND_WORDS[view.kind], when(view.startedAt, Date.now())),
    view,
  }))
  const options = { ignoreFocusOut: true, placeHolder: "Select a debate", matchOnDescription: true }
  return (await pickOne(items, { ...options, none }))?.view
}
