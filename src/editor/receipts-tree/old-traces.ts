import { NO_EVIDENCE } from "../../protocol/imported"
import { muted } from "../icons"
import { dotted, lines, count, when } from "../text"
import type { Row } from "../tree/row"
import type { ProjectView } from "../workspace/view"

const SHOW_TRACE = { command: "parallax.showTrace", title: "Show Trace" } as const

/** One folded row for what parallax-opencode recorded of its sessions, or none. */
export function oldTraceRows({ key: project, oldTraces = [] }: ProjectView, now: number): Row[] {
  const children = oldTraces.map(({ version, session, at, files, summary, score }) => ({
    key: `${version}:${session}`,
    label: summary ?? (files.join(", ") || session),
    description: dotted(score !== null && `score ${score}`, when(at, now)),
    tooltip: lines(`parallax-opencode ${version}, session ${session}`, count(files.length, "file"), NO_EVIDENCE),
    icon: muted("history"),
    target: { project, oldSession: session },
    click: SHOW_TRACE,
  }))
  if (children.length === 0) return []
  return [
    { key: "old-traces", label: "Old traces", description: "parallax-opencode", icon: muted("archive"), children },
  ]
}
