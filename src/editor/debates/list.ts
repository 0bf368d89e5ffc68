import { type DebateStatus, type DebateView, KIND_WORDS } from "../../protocol/debate-view"
import { caveatOf, isDegraded, outcomeWords, spendWords } from "../../protocol/debate-words"
import { type Icon, ICONS, muted } from "../icons"
import { dotted, lines, count, when } from "../text"
import { byFolder, type Row, type TreeContent } from "../tree/row"
import type { FolderRuns } from "../workspace/view"

const STATUS_ICONS: Record<DebateStatus, Icon> = {
  running: ICONS.busy,
  waiting: { id: "question", color: "list.warningForeground" },
  interrupted: { id: "debug-pause" },
  done: { id: "comment-discussion" },
  skipped: muted("debug-step-over"),
  cancelled: muted("circle-slash"),
}

const VERDICT_ICONS = {
  PASS: { id: "check" },
  FIX: { ...ICONS.failed, id: "tools" },
  ESCALATE: { ...ICONS.warning, id: "person" },
}

export function debatesContent(folders: FolderRuns<DebateView>[], now: number): TreeContent {
  const waiting = folders.flatMap(({ runs }) => runs).filter(({ status }) => status === "waiting").length
  return {
    rows: byFolder(folders, ({ key, runs, error }) => [
      ...(error ? [{ key: "error", label: "Debates cannot be read", description: error, icon: ICONS.failed }] : []),
      ...runs.map((view) => debateRow(key, view, now)),
    ]),
    badge: waiting ? { value: waiting, tooltip: `${count(waiting, "debate")} waiting for you` } : undefined,
  }
}

/** What must be said wherever a debate is named. */
export const standing = (view: DebateView) =>
  dotted(caveatOf(view), `${outcomeWords(view)}${view.reviewed?.stale ? " (stale)" : ""}`)

function debateRow(project: string, view: DebateView, now: number): Row {
  const { title, kind, question, degraded, members, status } = view
  return {
    key: view.id,
    // A narrow side bar cuts a row's end off, so the standing comes first.
    label: standing(view),
    description: dotted(title, KIND_WORDS[kind], when(view.startedAt, now)),
    tooltip: lines(
      `${KIND_WORDS[kind]}: ${title}`,
      question?.title,
      degraded !== null && `${caveatOf(view)}: ${degraded}`,
      view.stopReason,
      ...members.map(({ name, model }) => `${name}: ${model}`),
      spendWords(view.spend),
    ),
    icon: iconOf(view),
    context: `debate.${status}${view.transcript ? ".transcript" : ""}`,
    target: { project, debate: view.id },
    click: { command: "parallax.debate.show", title: "Show Debate" },
  }
}

function iconOf(view: DebateView): Icon {
  const { status, result, reviewed } = view
  if (status !== "done") return STATUS_ICONS[status]
  if (reviewed?.stale) return muted("history")
  if (isDegraded(view)) return ICONS.warning
  return result?.type === "verdict" ? VERDICT_ICONS[result.verdict] : STATUS_ICONS.done
}
