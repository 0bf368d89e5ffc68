import { randomUUID } from "node:crypto"
import { hasCode, messageOf, ParallaxError } from "../../base/errors"
import { thisProcess } from "../../base/process/owner"
import type { Intent, PlannedFile, Purpose, Watching, Written } from "../../protocol/review"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import { carryOut } from "./carry-out"
import { type FolderWishes, planFolders } from "./plan-folders"
import { type Missing, screen } from "./screen"
import { recordWrite } from "./settle"
import { tidyUp } from "./tidy"

export interface Write extends Watching, FolderWishes, Missing {
  purpose: Purpose
  /** The halves of a rename are one group, and are refused together. */
  groups: PlannedFile[][]
}

/**
 * The only way to the user's files. The intent is on disk first, with every version in the store, and each file changes
 * whole or not at all. So wherever this stops, `settleCutOffWrite` can tell what happened, and the rest can be written
 * or all of it taken back. The journal's lock is held throughout.
 */
export async function writeFiles(workspace: Workspace, draft: WorkspaceDraft, write: Write): Promise<Written> {
  const { flush } = draft
  if (!flush) throw new Error("Writing the user's files needs the journal's lock")
  const screened = await screen(workspace, draft.state, write.groups, write)
  const { files } = screened
  if (files.length === 0) return { files, leftAlone: screened.leftAlone, reversal: null }

  const intent: Intent = {
    id: randomUUID(),
    at: new Date().toISOString(),
    owner: thisProcess(),
    purpose: write.purpose,
    files,
    ...(await planFolders(workspace.root, draft.state, files, write)),
  }
  draft.append({ type: "review-write-began", intent })
  await flush()

  const { written, leftAlone } = await carryOut(workspace, intent, screened, write)
  await tidyUp(
    workspace.root,
    intent,
    files.filter((file) => !written.includes(file)),
  )
  await recordWrite(workspace, draft, intent, { written, stopped: written.length < files.length })
  await flush().catch((error: unknown) => {
    const cause = hasCode(error, "ENOSPC", "EDQUOT") ? "the disk is full" : messageOf(error)
    throw new ParallaxError(
      `${written.length} of ${files.length} files were written, but that could not be recorded: ${cause}. Nothing is lost. Free some space, and \`parallax diff\` says how to go on.`,
      "UNAVAILABLE",
    )
  })
  const isReversible = written.length > 0 && ["undo", "restore"].includes(write.purpose.kind)
  return {
    files: written.map(({ path, before, after }) => ({ path, before, after })),
    leftAlone: [...screened.leftAlone, ...leftAlone],
    reversal: isReversible ? intent.id : null,
    unfinished: written.length > 0 ? draft.state.review.unfinished : null,
  }
}
