import * as vscode from "vscode"
import { lacksTest } from "../../engine/edits"
import { hunksOfFinding, selectionOf } from "../../protocol/review"
import { isOpenQuestion } from "../../protocol/status"
import type { CommandId } from "../command-table"
import { toCommand } from "../commands/run"
import type { Target } from "../commands/target"
import { keyOfFinding } from "../findings"
import { inert } from "../text"
import type { Projects } from "../workspace/projects"
import { lineRange, MAX_MARKED_HUNKS, type Placement, placementOf } from "./placement"
import { hunkSummary } from "./words"

/** The buttons above each pending hunk and finding. */
export const showLenses = (projects: Projects, onReviewChange: vscode.Event<void>): vscode.Disposable =>
  vscode.languages.registerCodeLensProvider(
    { scheme: "file" },
    {
      onDidChangeCodeLenses: onReviewChange,
      async provideCodeLenses(document) {
        const placement = await placementOf(projects, document)
        return placement ? lensesOf(placement, document.lineCount - 1) : []
      },
    },
  )

function lensesOf(placement: Placement, lastLine: number): vscode.CodeLens[] {
  const { project, file, hunks } = placement
  const lens = (line: number, title: string, command: CommandId, target: Partial<Target>, tooltip?: string) =>
    new vscode.CodeLens(lineRange(Math.min(line, lastLine)), {
      ...toCommand({ command, title }, { ...target, project: project.key }),
      tooltip,
    })
  const forHunks = hunks.slice(0, MAX_MARKED_HUNKS).flatMap(({ hunk, start }) => {
    const target = { review: { selections: [selectionOf(file, [hunk])] } }
    return [
      lens(start, "$(check) Keep", "parallax.keepHunk", target),
      lens(start, "$(discard) Undo", "parallax.undoHunk", target),
      lens(start, "$(comment) Comment", "parallax.commentOnHunk", target),
      ...(hunk.grades.some(lacksTest) ? [lens(start, "$(beaker) Ask for a Test", "parallax.askForTest", target)] : []),
      lens(start, inert(hunkSummary(file, hunk)), "parallax.openChange", target, "Show the diff"),
    ]
  })
  const forFindings = file.findings.flatMap((finding) => {
    // It has a thread at its line.
    if (isOpenQuestion(finding) && finding.line) return []
    const { id, line, message, blocking } = finding
    const at = line ? placement.lineOf(line - 1) : 0
    const target = { finding: id, review: { selections: [selectionOf(file, hunksOfFinding(file, line))] } }
    // The buttons come first, since a long message runs off the side.
    const note = lens(
      at,
      `$(${blocking ? "warning" : "info"}) ${inert(message, 200)}`,
      "parallax.showProtocol",
      { row: keyOfFinding(finding) },
      message,
    )
    if (!blocking) return [note]
    const accept = lens(at, "$(pass) Accept Finding", "parallax.acceptFinding", target)
    const hasOwnUndo = hunks.some(({ start }) => start === at)
    return [accept, ...(hasOwnUndo ? [] : [lens(at, "$(discard) Undo", "parallax.undoHunk", target)]), note]
  })
  return [...forHunks, ...forFindings]
}
