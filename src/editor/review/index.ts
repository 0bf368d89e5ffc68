import * as vscode from "vscode"
import type { Trees } from "../tree/tree"
import type { Projects } from "../workspace/projects"
import { serveProposals } from "../workspace/questions"
import { showBadges } from "./badges"
import { Threads } from "./comments"
import { changesContent, checkpointsContent } from "./content"
import { serveReviewBases } from "./diffs"
import { showLenses } from "./lenses"
import { Marks } from "./marks"
import { QuestionThreads } from "./question-threads"

export function showReview(projects: Projects, trees: Trees): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>()
  let shown: unknown[] = []
  return vscode.Disposable.from(
    changed,
    projects.onDidChange(() => {
      const reviews = projects.views.flatMap(({ review, inDoubt }) => [review, inDoubt])
      if (reviews.length === shown.length && reviews.every((one, at) => one === shown[at])) return
      shown = reviews
      changed.fire()
    }),
    trees.changes.follow(projects, changesContent),
    trees.checkpoints.follow(projects, checkpointsContent),
    showBadges(projects, changed.event),
    showLenses(projects, changed.event),
    new Marks(projects, changed.event),
    new Threads(projects),
    new QuestionThreads(projects),
    serveReviewBases(projects),
    serveProposals(),
  )
}
