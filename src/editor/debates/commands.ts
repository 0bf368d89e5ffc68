import type { Command } from "../app"
import * as decisions from "./decisions"
import * as documents from "./documents"
import { editSets } from "./sets-picker"
import { force, start, startAny } from "./start"

/** The debates' part of the command table. */
export const DEBATE_COMMANDS = {
  "parallax.debate.start": { inProject: startAny },
  "parallax.debate.startPanel": { inProject: (call) => start(call, "panel") },
  "parallax.debate.startHyperplan": { inProject: (call) => start(call, "hyperplan") },
  "parallax.debate.reviewPlan": { inProject: (call) => start(call, "plan") },
  "parallax.debate.reviewDiff": { inProject: (call) => start(call, "diff") },
  "parallax.debate.force": { inProject: force },
  "parallax.debate.editSets": { inProject: editSets },

  "parallax.debate.answer": { inProject: decisions.answer },
  "parallax.debate.cancel": { inProject: decisions.cancel },
  "parallax.debate.resume": { inProject: decisions.resume },
  "parallax.debate.takeSide": { inProject: decisions.takeSide },
  "parallax.debate.dismissFinding": { inProject: ({ app, target }) => app.debates.comments.dismiss(target) },

  "parallax.debate.show": { inProject: documents.show },
  "parallax.debate.openCitation": { inProject: documents.openCitation },
  "parallax.debate.openPlan": { inProject: documents.openPlan },
  "parallax.debate.openTranscript": { inProject: documents.openTranscript },
  "parallax.debate.rebuildTranscript": { inProject: documents.rebuildTranscript },
  "parallax.debate.copyResult": { inProject: documents.copyResult },
} satisfies Record<string, Command>
