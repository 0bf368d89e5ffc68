import { hasCode, ParallaxError } from "../../base/errors"
import type { FileEdit } from "../../protocol/content"
import type { ChangedFile, GradedFile, Review, Selection, Watching } from "../../protocol/review"
import type { Status } from "../../protocol/status"
import { type Described, describeEdits } from "../hunks/describe"
import type { Workspace } from "../journal/workspace"
import { observe } from "../tracking/observe"
import { recordCutOffChecks, statusOf } from "../turns/status"
import { changesSince, planRestore, restore, type RestorePlan } from "./checkpoints"
import { addComment, type NewComment } from "./comments"
import { secrecyIn } from "./confidential"
import { keep, undo, type UndoOptions } from "./decide"
import { reviewOf, type Scope } from "./list"
import { confirmPatternsOf } from "./proposals"
import { redo } from "./redo"
import { testedSelections, testRequest } from "./tested"

/** Once files are being written, a full disk is reported for each. This is for the time before. */
function explainFullDisk(error: unknown): never {
  if (!hasCode(error, "ENOSPC", "EDQUOT")) throw error
  throw new ParallaxError("The disk is full, so nothing was written. Free some space, and try again.", "UNAVAILABLE")
}

/** A person's review of what agents changed. No agent can reach it. */
export class Reviewer {
  private readonly known: Described = new Map()

  constructor(private readonly workspace: Workspace) {}

  /** The status too, since both come from one look at the disk. */
  async look(scope: Scope = "all"): Promise<{ status: Status; review: Review }> {
    const { workspace, known } = this
    await recordCutOffChecks(workspace)
    const draft = await workspace.journal.preview()
    const status = await statusOf(workspace, draft)
    return { status, review: await reviewOf(workspace, draft.state, status, { scope, known }) }
  }

  keep(selections: Selection[]) {
    return keep(this.workspace, selections)
  }

  /** Goes by the grades of this moment, whatever a view still shows. Returns what it kept. */
  async keepTested(): Promise<Selection[]> {
    const { status, review } = await this.look()
    const selections = testedSelections(review)
    if (selections.length > 0) await keep(this.workspace, selections, status.currentTrees)
    return selections
  }

  testRequest(files: GradedFile[]) {
    return testRequest(this.workspace, files)
  }

  undo(selections: Selection[], options: UndoOptions = {}) {
    return undo(this.workspace, selections, options).catch(explainFullDisk)
  }

  redo(id?: string, watching: Watching = {}) {
    return redo(this.workspace, id, watching).catch(explainFullDisk)
  }

  comment(comment: NewComment) {
    return addComment(this.workspace, comment)
  }

  async removeComments(ids: string[]) {
    await this.workspace.journal.transact((draft) => draft.append({ type: "review-comments-removed", ids }))
  }

  /** `name` is the beginning of a checkpoint's id, or `last-pass`. */
  async since(name: string) {
    const { checkpoint, files } = await changesSince(this.workspace, name)
    return { checkpoint, files }
  }

  /** The hunks of any edits, for showing. */
  describe(edits: FileEdit[]) {
    return describeEdits(this.workspace.store, edits)
  }

  planRestore(name: string) {
    return planRestore(this.workspace, name)
  }

  restore(plan: RestorePlan, watching: Watching = {}) {
    return restore(this.workspace, plan, watching).catch(explainFullDisk)
  }

  /** Tells the files whose content belongs in no output that a model or a log might get. */
  async secrecy() {
    const draft = await this.workspace.journal.preview()
    if (await this.workspace.isUsed()) await observe(this.workspace, draft)
    return secrecyIn(draft.state)
  }

  /** For a terminal, which an agent can read and which may be logged. */
  async withoutSecrets<File extends ChangedFile>(files: File[]): Promise<File[]> {
    const isSecret = await this.secrecy()
    return files.map((file) => {
      if (!isSecret(file.path) && !isSecret(file.from ?? "")) return file
      const hunks = file.hunks.map((hunk) => ({
        ...hunk,
        added: [],
        removed: [],
        ...("grades" in hunk && { grades: [] }),
      }))
      return { ...file, opaque: file.opaque ?? "may hold secrets", hunks }
    })
  }

  confirmPatterns() {
    return confirmPatternsOf(this.workspace)
  }
}
