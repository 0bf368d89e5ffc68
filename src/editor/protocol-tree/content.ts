import { sumBy } from "es-toolkit"
import { ICONS } from "../icons"
import { count } from "../text"
import { byFolder, type Row, type TreeContent } from "../tree/row"
import { type FolderView, GATE_OFF, GATE_OUTDATED } from "../workspace/view"
import { changeRow, earlierRows } from "./change"
import { stateSentence } from "./sentence"
import { taskRows } from "./task"
import { waitingRows } from "./waiting"

const MAX_SKIPPED = 100
const WAITING_UNFOLDED = 3

/** The state in a sentence, then what waits for the person, then the evidence. */
export function protocolContent(views: FolderView[], now: number): TreeContent {
  const waiting = sumBy(views, (view) => waitingRows(view).length)
  const active = views.find(({ isActive }) => isActive)
  const sentence = active && stateSentence(active)
  return {
    rows: byFolder(views, (view) => folderRows(view, now)),
    message: sentence && views.length > 1 ? `${active.name}: ${sentence}` : sentence,
    badge: waiting ? { value: waiting, tooltip: `${count(waiting, "decision")} waiting for you` } : undefined,
  }
}

function folderRows(view: FolderView, now: number): Row[] {
  const target = { project: view.key }
  const changes = view.status?.changes ?? []
  const current = changes[0]?.state === "idle" ? undefined : changes[0]
  const waiting = waitingRows(view).map((row, at) => ({ ...row, expanded: at < WAITING_UNFOLDED }))
  const section = { key: "waiting", label: "Waiting for you", description: String(waiting.length), target }
  return [
    ...faults(view).map((row) => ({ ...row, target })),
    ...(waiting.length > 0 ? [{ ...section, icon: ICONS.bell, children: waiting, expanded: true }] : []),
    ...taskRows(view),
    ...(current ? [changeRow(view, current, now)] : []),
    ...notes(view),
    ...earlierRows(view, changes.slice(current ? 1 : 0), now),
  ]
}

const alert = (label: string, description: string, icon: Row["icon"], click?: Row["click"]): Row => ({
  key: label,
  ...{ label, description, icon, click },
})

/** What is amiss with the folder as a whole. */
function faults({ gate, error, status }: FolderView): Row[] {
  const rows: Row[] = []
  if (gate === "starting") rows.push(alert("Starting OpenCode", "", ICONS.busy))
  if (gate === "off")
    rows.push(alert("Gate off", GATE_OFF, ICONS.failed, { command: "parallax.explainGate", title: "Mend It" }))
  if (gate === "outdated") rows.push({ ...alert("Other version", GATE_OUTDATED, ICONS.info), context: "outdated" })
  if (error !== null) rows.push(alert("Error", error, ICONS.failed, { command: "parallax.showLog", title: "Show Log" }))
  if (status?.configError) {
    const open = { command: "parallax.openConfig", title: "Open Config" } as const
    rows.push(alert("Config error", status.configError, ICONS.failed, open))
  }
  if (status?.refusal)
    rows.push(alert("Edit refused", status.refusal.message, { ...ICONS.warning, id: "circle-slash" }))
  return rows
}

function notes({ status }: FolderView): Row[] {
  const { notices = [], skipped = [] } = status ?? {}
  const rows = notices.map((notice) => alert(notice, "", ICONS.info))
  if (skipped.length)
    rows.push({
      ...alert("Not tracked", count(skipped.length, "path"), ICONS.info),
      children: skipped
        .slice(0, MAX_SKIPPED)
        .map(({ path, reason }) => ({ key: path, label: path, description: reason })),
    })
  return rows
}
