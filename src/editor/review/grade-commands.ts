import { sumBy } from "es-toolkit"
import * as vscode from "vscode"
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import { describeTesting, lacksTest } from "../../engine/edits"
import { describePlaces } from "../../engine/verdicts"
import type { Selection } from "../../protocol/review"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { notify, type Offers } from "../notify"
import { pendingFile } from "./diffs"
import { hunksAt, placementOf } from "./placement"
import { sendPrompt } from "../terminal/prompt"
import { count, inert } from "../text"
import type { Project } from "../workspace/project"
import { gradedAt } from "./gutter"

const markedIn = ({ view }: Project) => view.review?.graded.flatMap(({ lines }) => lines) ?? []

export async function keepTested({ project }: ProjectCall): Promise<void> {
  const kept = await project.engine.review.keepTested()
  await project.refresh()
  const { review, status } = project.view
  const left = review?.files.flatMap(({ hunks }) => hunks) ?? []
  const grades = left.flatMap((hunk) => hunk.grades)
  if (kept.length === 0 && left.length === 0) return notify.info("Nothing waits for review.")
  if (kept.length === 0 && !status?.grades)
    return notify.info("Nothing was kept: the files as they are now have not been graded.", {
      "Verify Now": () => run("parallax.verify", { project: project.key }),
    })
  const testing = describeTesting(grades.filter(({ grade }) => grade !== "tested"))
  const hunks = sumBy(kept, (selection) => selection.hunks.length)
  const sentences = [
    hunks > 0
      ? `Kept ${count(hunks, "tested hunk")} in ${some(pathsOf(kept))}.`
      : "Nothing was kept: no hunk is wholly tested and free of findings.",
    left.length > 0 ? `Left to read: ${count(left.length, "hunk")}.` : "Nothing is left to read.",
    testing && `Lines in those: ${testing}.`,
    status?.grades?.running && "Grading is still under way.",
  ]
  const offers: Offers = {}
  if (grades.some(lacksTest)) offers["Ask for a Test"] = () => run("parallax.askForTest", { project: project.key })
  notify.info(sentences.filter(Boolean).join(" "), offers)
}

const gradesOf = (project: Project, selections: Selection[]) =>
  selections.flatMap(({ path, hunks }) =>
    (pendingFile(project, path)?.hunks ?? []).flatMap(({ id, grades }) => (hunks.includes(id) ? grades : [])),
  )

/** The nearest that lacks a test: the hunk at the cursor, its file, or the whole change. */
async function nearCursor({ app, project }: ProjectCall) {
  const editor = vscode.window.activeTextEditor
  const here = editor && gradedAt(app.projects, editor.document.uri)
  if (!editor || here?.project !== project) return markedIn(project)
  const placed = (await placementOf(app.projects, editor.document))?.hunks ?? []
  const inHunks = hunksAt(placed, editor.selection).flatMap(({ hunk }) => hunk.grades)
  return [inHunks, here.file.lines].find((lines) => lines.some(lacksTest)) ?? markedIn(project)
}

async function linesFor(call: ProjectCall) {
  const { project, target } = call
  const { selections, line: place } = target.review ?? {}
  if (selections) return gradesOf(project, selections)
  if (place) return markedIn(project).filter(({ path, line }) => path === place.path && line === place.line)
  return target.project ? markedIn(project) : nearCursor(call)
}

export async function askForTest(call: ProjectCall): Promise<void> {
  const { app, project } = call
  await project.refresh()
  const graded = project.view.review?.graded ?? []
  const gaps = (await linesFor(call)).filter(lacksTest)
  if (gaps.length === 0) return notify.info("No line here is known to lack a test.")
  const files = graded.map((file) => ({ ...file, lines: gaps.filter(({ path }) => path === file.path) }))
  if (await sendPrompt(app, project, await project.engine.review.testRequest(files), "Start it, and ask again."))
    vscode.window.setStatusBarMessage(inert(`Asked for a test of ${describePlaces(gaps)}`, 100), 4000)
}
