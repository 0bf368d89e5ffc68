import type { App, Command } from "../app"
import { targetIn } from "../commands/target"
import { askForTest, keepTested } from "./grade-commands"
import { compareCheckpoint, confirmRestore, restoreCheckpoint, showStorage, sinceLastPass } from "./checkpoints"
import { addComment, commentOnHunk, deleteComment, sendReview } from "./comments"
import { type Chosen, chosenBy, everything, keep, redo, undo, undoAll } from "./decisions"
import { openChange } from "./diffs"
import { andGoOn, goToHunk, reviewChanges } from "./navigation"
import { approveEdit, rejectEdit, showWaitingEdit } from "./questions"

/** Acts on what its button names, and otherwise on what is at the cursor. */
const on = (extent: "hunk" | "file", act: (chosen: Chosen, app: App) => unknown): Command => ({
  inWindow: async (app, argument) => act(await chosenBy(app, targetIn(argument), extent), app),
})

const decide = (extent: "hunk" | "file", act: (chosen: Chosen) => Promise<void>) =>
  on(extent, (chosen, app) => andGoOn(app, chosen, () => act(chosen)))

export const REVIEW_COMMANDS = {
  "parallax.reviewChanges": { inProject: reviewChanges },
  "parallax.openChange": { inProject: openChange },
  "parallax.nextHunk": { inWindow: (app) => goToHunk(app, 1) },
  "parallax.previousHunk": { inWindow: (app) => goToHunk(app, -1) },

  "parallax.keepHunk": decide("hunk", keep),
  "parallax.keepFile": decide("file", keep),
  "parallax.keepAll": { inProject: (call) => keep(everything(call)) },
  "parallax.keepTested": { inProject: keepTested },
  "parallax.undoHunk": decide("hunk", (chosen) => undo(chosen, false)),
  "parallax.undoFile": decide("file", (chosen) => undo(chosen, true)),
  "parallax.undoAll": { inProject: undoAll },
  "parallax.redo": { inProject: redo },

  "parallax.commentOnHunk": on("hunk", (chosen, app) => commentOnHunk(app, chosen)),
  "parallax.askForTest": { inProject: askForTest },
  "parallax.addComment": { inWindow: addComment },
  "parallax.deleteComment": { inProject: deleteComment },
  "parallax.sendReview": { inProject: sendReview },

  "parallax.showWaitingEdit": { inWindow: showWaitingEdit },
  "parallax.approveEdit": { inWindow: approveEdit },
  "parallax.rejectEdit": { inWindow: rejectEdit },

  "parallax.compareCheckpoint": { inProject: compareCheckpoint },
  "parallax.restoreCheckpoint": { inProject: restoreCheckpoint },
  "parallax.confirmRestore": { inWindow: confirmRestore },
  "parallax.sinceLastPass": { inProject: sinceLastPass },
  "parallax.showStorage": { inProject: showStorage },
} satisfies Record<string, Command>
