import * as vscode from "vscode"
import { Tree } from "../tree/tree"
import type { Projects } from "../workspace/projects"
import { Threads } from "./comments"
import { changesContent, checkpointsContent } from "./content"
import { serveReviewBases } from "./diffs"
import { Marks } from "./marks"
import { serveProposals } from "./questions"

export const showReview = (projects: Projects): vscode.Disposable =>
  vscode.Disposable.from(
    new Tree("parallax.changes", projects, changesContent),
    new Tree("parallax.checkpoints", projects, checkpointsContent),
    new Marks(projects),
    new Threads(projects),
    serveReviewBases(projects),
    serveProposals(),
  )
