import { sumBy } from "es-toolkit"
import { describeBlocking } from "../../engine/verdicts"
import { questionCount } from "../../protocol/status"
import { ICONS } from "../icons"
import { duration, count } from "../text"
import { byFolder, type Row, type TreeContent } from "../tree/row"
import { GATE_OFF, GATE_OUTDATED, GATE_STARTING, type ProjectView } from "../workspace/view"
import { changeRow } from "./change"
import { needsPerson, taskRows } from "./task"

const MAX_SKIPPED = 100

export function protocolContent(views: ProjectView[], now: number): TreeContent {
  const questions = sumBy(
    views,
    ({ status, task }) => Number(needsPerson(task)) + (status?.changes[0] ? questionCount(status.changes[0]) : 0),
  )
  const [only] = views.length === 1 ? views : []
  return {
    rows: byFolder(views, (view) => [
      ...alerts(view).map((row) => ({ ...row, target: { project: view.key } })),
      ...taskRows(view),
      ...(view.status?.changes ?? []).map((trace, index) => changeRow(view, trace, index === 0, now)),
    ]),
    message: only && headline(only),
    badge: questions ? { value: questions, tooltip: `${count(questions, "decision")} waiting for you` } : undefined,
  }
}

function headline({ inDoubt, status }: ProjectView): string | undefined {
  if (inDoubt && status?.state === "verified") return "Comparing…"
  const change = status?.changes[0]
  if (change?.state !== "flagged") return change?.explanation
  // The findings have rows of their own, which the whole explanation would push out of view.
  return `The check passed, but ${describeBlocking(change.findings)}.`
}

const alert = (label: string, description: string, icon: Row["icon"], click?: Row["click"]): Row => ({
  key: label,
  ...{ label, description, icon, click },
})

/** What is amiss with the folder as a whole. */
function alerts({ gate, error, status }: ProjectView): Row[] {
  const rows: Row[] = []
  if (gate === "starting") rows.push(alert("Gate off", GATE_STARTING, ICONS.busy))
  if (gate === "off")
    rows.push(alert("Gate off", GATE_OFF, ICONS.failed, { command: "parallax.explainGate", title: "Mend It" }))
  if (gate === "outdated") rows.push({ ...alert("Other version", GATE_OUTDATED, ICONS.info), context: "outdated" })
  if (error !== null) rows.push(alert("Error", error, ICONS.failed, { command: "parallax.showLog", title: "Show Log" }))
  if (!status) return rows

  const { configError, refusal, timedOutAfterMs, notices, skipped } = status
  if (configError !== null)
    rows.push(
      alert("Config error", configError, ICONS.failed, { command: "parallax.openConfig", title: "Open Config" }),
    )
  if (refusal) rows.push(alert("Edit refused", refusal.message, { ...ICONS.warning, id: "circle-slash" }))
  if (timedOutAfterMs !== null) {
    const why = `after ${duration(timedOutAfterMs)}. Automatic checks are paused.`
    const offer = { command: "parallax.extendTimeout", title: "Allow Longer" } as const
    rows.push({ ...alert("Check timed out", why, { ...ICONS.warning, id: "watch" }, offer), context: "timeout" })
  }
  rows.push(...notices.map((notice) => alert(notice, "", ICONS.info)))
  if (skipped.length)
    rows.push({
      ...alert("Not tracked", count(skipped.length, "path"), ICONS.info),
      children: skipped
        .slice(0, MAX_SKIPPED)
        .map(({ path, reason }) => ({ key: path, label: path, description: reason })),
    })
  return rows
}
