import { upperFirst } from "es-toolkit"
import { describeTestGaps } from "../../engine/verdicts"
import { linesToShow } from "../../protocol/grades"
import { describeProgress, markOf, STATE_WORDS, type Status } from "../../protocol/status"
import type { Action } from "../commands/target"
import { progressOf } from "../review/grade-words"
import { iconOf, ICONS, STATE_ICONS } from "../icons"
import { dotted, inert, lines, oneLine } from "../text"
import { GATE_OFF, GATE_OUTDATED, GATE_STARTING, type ProjectView } from "../workspace/view"

/** The status bar item, as data. */
export interface Summary {
  icon: string
  text: string
  tooltip: string
  alarm: "error" | "warning" | null
  action: Action
}

const START: Action = { command: "parallax.start", title: "Start OpenCode" }
const FOCUS: Action = { command: "parallax.start", title: "Go to OpenCode" }
const PROTOCOL: Action = { command: "parallax.showProtocol", title: "Show the protocol" }
const VERIFY: Action = { command: "parallax.verify", title: "Verify now" }
const RECEIPT: Action = { command: "parallax.openReceipt", title: "Open the check's log" }

const NO_CHANGE = "No change in progress."

const idle = (tooltip: string, action: Action): Summary => ({
  icon: STATE_ICONS.idle.id,
  text: `Parallax: ${STATE_WORDS.idle}`,
  tooltip,
  alarm: null,
  action,
})

/** For a window that has no project to speak of. */
export const summarizeNothing = (isTrusted: boolean) =>
  idle(`${isTrusted ? "Open a folder" : "Trust this workspace"} to use Parallax.`, PROTOCOL)

/** For a window in whose folders Parallax was never used. */
export const summarizeUnused = () => idle(lines(NO_CHANGE, `Click: ${START.title}`), START)

export function summarize(view: ProjectView, { named }: { named: boolean }): Summary {
  const { status } = view
  const label = (word: string, ...more: (string | null)[]) =>
    dotted(`Parallax: ${word}`, ...more, named && inert(view.name, 30))
  const say = (icon: string, text: string, why: string, action: Action, alarm: Summary["alarm"] = null): Summary => ({
    ...{ icon, text, alarm, action },
    tooltip: lines(why, `Click: ${action.title}`),
  })

  if (view.gate === "off")
    return say("unlock", label("Gate off"), GATE_OFF, { command: "parallax.explainGate", title: "Mend it" }, "error")
  if (view.gate === "starting") return say(ICONS.busy.id, label("Gate off", "connecting"), GATE_STARTING, FOCUS)
  if (view.error !== null)
    return say(
      "error",
      label("Error"),
      oneLine(view.error, 600),
      { command: "parallax.showLog", title: "Show the log" },
      "error",
    )
  if (!status) return say(ICONS.busy.id, label("Loading"), "Comparing the records with the files.", PROTOCOL)
  if (view.inDoubt && status.state === "verified")
    return say(ICONS.busy.id, label("Comparing"), "A file has changed. Comparing it with what was checked.", PROTOCOL)

  const [change] = status.changes
  const standing = { state: status.state, caveat: change?.caveat }
  const word = markOf(standing)
  if (status.configError !== null) {
    const action: Action = { command: "parallax.openConfig", title: "Open the config" }
    return say("warning", label(word, "config error"), oneLine(status.configError, 600), action, "warning")
  }
  const grades = gradesToShow(view, status)
  const why = lines(
    status.state === "idle" || !change ? NO_CHANGE : oneLine(change.explanation, 600),
    ...(grades ? describeTestGaps(linesToShow(grades)) : []),
    view.gate === "outdated" && GATE_OUTDATED,
  )
  const progress = status.state === "checking" && status.running?.progress
  if (progress) {
    const doing = describeProgress({ ...progress, what: inert(progress.what, 45) })
    return say(iconOf(standing).id, label(word, doing), oneLine(progress.what, 600), nextAction(view, status))
  }
  const mode = view.used ? [upperFirst(status.mode)] : []
  return say(iconOf(standing).id, label(word, progressOf(grades), ...mode), why, nextAction(view, status))
}

/** Those of the newest change, or else those that `parallax prove` has put in the gutter. */
function gradesToShow({ inDoubt, review }: ProjectView, { state, changes, grades }: Status) {
  if (inDoubt) return null
  const own = state === "idle" ? null : changes[0]?.grades
  return own ?? (review?.graded.length ? grades : null)
}

function nextAction(view: ProjectView, status: Status): Action {
  const [change] = status.changes
  const opencode = view.gate === "not-running" ? START : FOCUS
  if (status.state === "idle" || !change) return opencode
  if (status.state === "checking") return { command: "parallax.showOutput", title: "Show the check's output" }
  if (change.editsStopped || change.overrideRequested || change.acceptableFailures.length) return PROTOCOL
  switch (status.state) {
    case "ready":
      return opencode
    case "unverified":
    case "stale":
      return VERIFY
    case "failed":
      return change.receipt?.failures.some((failure) => failure.file)
        ? { command: "parallax.showProblems", title: "Show the failures" }
        : RECEIPT
    case "inconclusive":
      if (status.timedOutAfterMs !== null) return { command: "parallax.extendTimeout", title: "Allow more time" }
      return change.receipt?.verdict === "skipped" ? RECEIPT : VERIFY
    case "flagged":
    case "verified":
    case "accepted":
      return PROTOCOL
  }
}
