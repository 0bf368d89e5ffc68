import { posix } from "node:path"
import { sumBy } from "es-toolkit"
import { describeTesting, lacksTest, leastTestedFirst, lowestGrade } from "../../engine/edits"
import { type Checkpoint, hunksOfFinding, type ReviewFile, type ReviewHunk, selectionOf } from "../../protocol/review"
import { titleOfFinding } from "../findings"
import { firstToRead } from "./grade-words"
import { GRADE_ICONS, ICONS, type Icon } from "../icons"
import { dotted, lines, count, when } from "../text"
import { byFolder, type Row, type TreeContent } from "../tree/row"
import type { ProjectView } from "../workspace/view"
import { fileSummary, hunkSummary, isFlagged } from "./words"

const MAX_FILES = 2000
const MAX_HUNKS = 50

export function changesContent(views: ProjectView[]): TreeContent {
  const files = sumBy(views, ({ review }) => review?.files.length ?? 0)
  return {
    rows: byFolder(views, changeRows),
    badge: files ? { value: files, tooltip: `${count(files, "file")} to review` } : undefined,
  }
}

function changeRows(view: ProjectView): Row[] {
  const { key: project, review } = view
  const { files = [], comments = [] } = review ?? {}
  const rows: Row[] = []
  if (review?.unfinished)
    rows.push({
      key: "unfinished",
      label: "Stopped halfway",
      description: review.unfinished,
      tooltip: review.unfinished,
      icon: ICONS.warning,
    })
  if (comments.length > 0)
    rows.push({
      key: "comments",
      label: `${count(comments.length, "comment")} to send`,
      icon: { id: "comment-discussion" },
      context: "comments",
      target: { project },
      children: comments.map(({ id, path, start, text }) => ({
        key: id,
        label: text,
        description: `${path}:${start + 1}`,
        context: "comment",
        target: { project, location: { file: path, line: start + 1 }, review: { comment: id } },
        click: { command: "parallax.openLocation", title: "Open" },
      })),
    })
  rows.push(...files.slice(0, MAX_FILES).map((file) => fileRow(view, file)))
  if (files.length > MAX_FILES) rows.push({ key: "more", label: `${files.length - MAX_FILES} more…` })
  return rows
}

const lineToRead = ({ grades, start }: ReviewHunk) => firstToRead(grades.filter(lacksTest))?.line ?? start + 1

function fileRow({ key: project, inDoubt }: ProjectView, file: ReviewFile): Row {
  const { path, hunks, findings } = file
  const folder = posix.dirname(path)
  const summary = fileSummary(file, inDoubt)
  const at = (line: number | undefined) => ({ project, location: { file: path, line } })
  const click = file.after
    ? ({ command: "parallax.openLocation", title: "Open" } as const)
    : ({ command: "parallax.openChange", title: "Compare" } as const)
  const findingRows = findings.map((finding): Row => {
    const { id, message, line, blocking } = finding
    return {
      key: id,
      label: titleOfFinding(finding),
      description: message,
      icon: blocking ? ICONS.warning : ICONS.info,
      context: blocking ? "finding.open" : "finding",
      target: { ...at(line), finding: id, review: { selections: [selectionOf(file, hunksOfFinding(file, line))] } },
      click,
    }
  })
  const grades = inDoubt ? [] : hunks.flatMap((hunk) => hunk.grades)
  const inOrder = leastTestedFirst(hunks)
  const hunkRows = inOrder.slice(0, MAX_HUNKS).map((hunk): Row => {
    const own = inDoubt ? [] : hunk.grades
    const testing = grades.length > 0 && (describeTesting(own) ?? "no graded line")
    const grade = lowestGrade(own)
    return {
      key: hunk.id,
      label: hunk.scope === "lines" ? `Line ${hunk.start + 1}` : "Whole file",
      description: dotted(testing, hunkSummary(file, hunk), (hunk.added[0] ?? hunk.removed[0])?.slice(0, 100).trim()),
      icon: grade ? GRADE_ICONS[grade] : grades.length > 0 ? { id: "blank" } : undefined,
      context: own.some(lacksTest) ? "hunk.lacksTest" : "hunk",
      target: { ...at(lineToRead(hunk)), review: { selections: [selectionOf(file, [hunk])] } },
      click,
    }
  })
  const hasChoice = hunks.length > 1 || hunks.some(({ author }) => author === "unknown")
  return {
    // A new key unfolds it once a test is known to be missing.
    key: `file ${path}${grades.some(lacksTest) ? " lacks a test" : ""}`,
    label: posix.basename(path),
    description: dotted(summary, folder !== "." && folder),
    tooltip: lines(path, summary),
    file: path,
    icon: isFlagged(file) ? ICONS.warning : file.highRisk ? { ...ICONS.warning, id: "shield" } : undefined,
    context: !file.after ? "file.deleted" : grades.some(lacksTest) ? "file.lacksTest" : "file",
    target: { ...at(inOrder[0] ? lineToRead(inOrder[0]) : 1), review: { selections: [selectionOf(file)] } },
    click: { command: "parallax.openChange", title: "Compare" },
    children: [...findingRows, ...(hasChoice ? hunkRows : [])],
    expanded: isFlagged(file) || grades.some(lacksTest),
  }
}

const CHECKPOINT_ICONS: Record<Checkpoint["kind"], Icon> = {
  turn: { id: "comment" },
  pass: { id: "pass" },
  check: { id: "circle-large-outline" },
  restore: { id: "history" },
}

export const checkpointName = ({ kind, label }: Checkpoint) => (kind === "turn" ? `Before: ${label}` : label)

export function checkpointsContent(views: ProjectView[], now: number): TreeContent {
  const rowsOf = ({ key, review }: ProjectView) =>
    (review?.checkpoints ?? []).map((checkpoint): Row => ({
      key: checkpoint.id,
      label: checkpointName(checkpoint),
      description: when(checkpoint.at, now, { withSeconds: true }),
      icon: CHECKPOINT_ICONS[checkpoint.kind],
      context: "checkpoint",
      target: { project: key, review: { checkpoint: checkpoint.id } },
      click: { command: "parallax.compareCheckpoint", title: "Compare with Now" },
    }))
  return { rows: byFolder(views, rowsOf) }
}
