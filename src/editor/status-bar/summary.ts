import { upperFirst } from "es-toolkit"
import { describeTestGaps } from "../../engine/verdicts"
import { linesToShow } from "../../protocol/grades"
import { describeProgress, markOf, type Status } from "../../protocol/status"
import type { Action } from "../commands/target"
import { iconOf, ICONS } from "../icons"
import { COMPARING, reasonFor } from "../protocol-tree/sentence"
import { waitingRows } from "../protocol-tree/waiting"
import { progressOf } from "../review/grade-words"
import { dotted, inert, lines, oneLine } from "../text"
import { type FolderView, GATE_OFF, GATE_OUTDATED, GATE_STARTING, NO_CHANGE } from "../workspace/view"
import { causeOf, GO_TO_OPENCODE, revealing } from "./cause"
import type { Summary } from "./item"

export function summarize(view: FolderView, { named }: { named: boolean }): Summary {
  const { status } = view
  const target = { project: view.key }
  const label = (word: string, ...more: (string | null | false)[]) =>
    dotted(`Parallax: ${word}`, ...more, named && inert(view.name, 30))
  const busy = (word: string, why: string) => ({ icon: ICONS.busy.id, text: label(word), why })
  const fault = (icon: string, word: string, why: string, action: Action): Summary => ({
    ...{ icon, text: label(word), why: oneLine(why, 600) },
    ...{ alarm: "error", action, target },
  })

  if (view.gate === "off")
    return fault("unlock", "Gate off", GATE_OFF, { command: "parallax.explainGate", title: "Mend it" })
  if (view.gate === "starting") return { ...busy("Starting", GATE_STARTING), action: GO_TO_OPENCODE, target }
  if (view.error !== null)
    return fault("bug", "Error", view.error, { command: "parallax.showLog", title: "Show the log" })
  if (!status) return { ...busy("Loading", "Comparing the records with the files."), ...revealing(view, "change") }
  if (view.inDoubt && status.state === "verified")
    return { ...busy("Comparing", COMPARING), ...revealing(view, "change") }
  if (status.configError !== null)
    return fault("gear", "Config error", status.configError, { command: "parallax.openConfig", title: "Go to it" })

  const [change] = status.changes
  const standing = { state: status.state, caveat: change?.caveat }
  const progress = status.state === "checking" && status.running?.progress
  const grades = gradesToShow(view, status)
  const doing = progress ? describeProgress({ ...progress, what: inert(progress.what, 45) }) : progressOf(grades)
  const shade = standing.caveat === "questions" ? "question" : status.state
  return {
    icon: iconOf(standing).id,
    text: label(markOf(standing), doing, status.mode !== "build" && `${upperFirst(status.mode)} mode`),
    color: status.state === "idle" ? undefined : `parallax.${shade}Foreground`,
    why: lines(
      status.state === "idle" || !change ? NO_CHANGE : oneLine(reasonFor(change), 600),
      ...(grades && !progress ? describeTestGaps(linesToShow(grades)) : []),
      view.gate === "outdated" && GATE_OUTDATED,
    ),
    ...causeOf(view, status),
  }
}

/** Those of the newest change, or else those that `parallax prove` has put in the gutter. */
function gradesToShow({ inDoubt, review }: FolderView, { state, changes, grades }: Status) {
  if (inDoubt) return null
  const own = state === "idle" ? null : changes[0]?.grades
  return own ?? (review?.graded.length ? grades : null)
}

/** What waits in any folder, less what the `state` item already leads to. */
export function summarizeWaiting(views: FolderView[], { action, target }: Summary): Summary | undefined {
  const isTold = (view: FolderView, key: string) =>
    view.key === target?.project &&
    (target.finding ? key.startsWith("finding:") : key === "timeout" && action.command === "parallax.extendTimeout")
  const all = views.flatMap((view) => waitingRows(view).flatMap((row) => (isTold(view, row.key) ? [] : { view, row })))
  const [first] = all
  if (!first) return undefined
  const { view, row } = first
  const isOnly = all.length === 1
  return {
    icon: ICONS.bell.id,
    text: dotted(
      isOnly ? row.label : `${all.length} waiting for you`,
      isOnly && views.length > 1 && inert(view.name, 30),
    ),
    why: lines(...all.slice(0, 10).map((one) => oneLine(dotted(one.row.label, one.row.description), 200))),
    alarm: "warning",
    ...(isOnly && row.click
      ? { action: row.click, target: row.target }
      : revealing(view, isOnly ? row.key : "waiting")),
  }
}
