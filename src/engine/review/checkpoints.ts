import { randomUUID } from "node:crypto"
import type { FileEdit } from "../../protocol/content"
import type { Checkpoint, LeftAlone, Written } from "../../protocol/review"
import type { WorkspaceState } from "../../protocol/workspace"
import { observe } from "../change/observe"
import { ParallaxError } from "../errors"
import { byPath, pathsOf } from "../lists"
import { some } from "../words"
import type { Workspace, WorkspaceDraft } from "../workspace"
import { announce } from "./notices"
import { afterUsersEdit, movedEvent, type Moves } from "./pending"
import { tooLarge, writeFiles } from "./write"

const LABEL_LENGTH = 80

/** Names the newest checkpoint of a passing check. */
export const LAST_PASS = "last-pass"

export interface RestorePlan {
  checkpoint: Checkpoint
  /** From the content now to the checkpoint's. */
  files: FileEdit[]
  leftAlone: LeftAlone[]
}

/** Marks the content of the last look. */
export function addCheckpoint(draft: WorkspaceDraft, about: Pick<Checkpoint, "kind" | "label" | "session">) {
  const tree = draft.state.seen?.tree
  if (!tree) return
  const label = about.label.replace(/\s+/g, " ").trim().slice(0, LABEL_LENGTH)
  const checkpoint = { ...about, label, tree, id: randomUUID(), at: new Date().toISOString() }
  draft.append({ type: "review-checkpointed", checkpoint })
}

function findCheckpoint({ review: { checkpoints } }: WorkspaceState, name: string): Checkpoint {
  const lastPass = checkpoints.findLast(({ kind }) => kind === "pass")
  const [found, another] = name === LAST_PASS ? [lastPass] : checkpoints.filter(({ id }) => name && id.startsWith(name))
  if (found && !another) return found
  if (name === LAST_PASS) throw new ParallaxError("No check has passed here yet, so there is nothing to compare with.")
  const problem = another ? "Several checkpoints begin" : "No checkpoint begins"
  throw new ParallaxError(`${problem} with "${name}". \`parallax checkpoints\` lists them.`, "INVALID_INPUT")
}

/** Everybody's edits from the checkpoint until now. */
export async function changesSince(workspace: Workspace, name: string) {
  const draft = await workspace.journal.sketch()
  const checkpoint = findCheckpoint(draft.state, name)
  const { seen } = await observe(workspace, draft)
  const outputs = new Set(draft.state.outputs)
  const files = (await workspace.store.diff(checkpoint.tree, seen.tree)).filter(({ path }) => !outputs.has(path))
  return { checkpoint, files, state: draft.state }
}

export async function planRestore(workspace: Workspace, name: string): Promise<RestorePlan> {
  const { checkpoint, files: since, state } = await changesSince(workspace, name)
  const ignored = await workspace.store.underIgnoreRules(pathsOf(since.filter(({ after }) => after)))
  const created = new Set(state.review.created)
  const plan: RestorePlan = { checkpoint, files: [], leftAlone: [] }
  for (const edit of since) {
    const { path, before, after } = edit
    const reason =
      tooLarge(edit) ??
      (ignored.has(path) ? "git ignores it" : !before && !created.has(path) ? "no agent created it" : null)
    if (reason) plan.leftAlone.push({ path, reason })
    else plan.files.push({ path, before: after, after: before })
  }
  return plan
}

/** Writes what the plan showed. A file that has changed since is left alone. */
export async function restore(workspace: Workspace, plan: RestorePlan): Promise<Written> {
  const { store, journal } = workspace
  const { checkpoint } = plan
  if (plan.files.length === 0) return { files: [], leftAlone: plan.leftAlone, reversal: null }
  // This is on disk before any file is written, so that a crash halfway loses nothing.
  await journal.transact(async (draft) => {
    await observe(workspace, draft)
    await store.retain(plan.files.flatMap(({ before }) => before?.blob ?? []))
    addCheckpoint(draft, { kind: "restore", label: "Before a restore", session: null })
  })
  return journal.transact(async (draft) => {
    await observe(workspace, draft)
    const groups = plan.files.map((edit) => [edit])
    const { files, leftAlone: refused } = await writeFiles(workspace, draft, groups)
    const leftAlone = [...plan.leftAlone, ...refused]
    if (files.length === 0) return { files, leftAlone, reversal: null }

    const id = randomUUID()
    const known = byPath(draft.state.review.pending)
    const pending = files.flatMap(({ path }) => known.get(path) ?? [])
    const at = new Date().toISOString()
    draft.append({ type: "review-reversed", reversal: { id, at, kind: "restore", author: "both", files, pending } })
    const moves: Moves = new Map()
    for (const { path, after } of files)
      moves.set(path, await afterUsersEdit(store, known.get(path) ?? null, after, "restore"))
    draft.append(movedEvent(moves))
    const text = `The user restored ${some(pathsOf(files), 20)} to an earlier checkpoint. Read them again, and do not repeat the later edits unless asked.`
    const sessions = [...pending.flatMap((one) => one.sessions), ...(checkpoint.session ? [checkpoint.session] : [])]
    announce(draft, id, text, sessions)
    return { files, leftAlone, reversal: id }
  })
}
