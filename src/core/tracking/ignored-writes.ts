import { posix } from "node:path"
import { byPath, pathsOf } from "../../base/lists"
import { type FileEdit, sameEntry } from "../../protocol/content"
import { fileKind, isThirdParty, listsDependencies } from "../../toolchains/file-kinds"
import type { Workspace, WorkspaceDraft } from "../journal/workspace"
import { filesOfCommit } from "../snapshots/git-content"
import { findRepository } from "../snapshots/repository"
import type { Steps } from "./steps"
import { commandsIn, isForReview, type Look } from "./steps/step"

const EDITOR_FOLDER = /(^|\/)\.(idea|vscode|opencode)\//

/** Not a log, a note or what an install writes. */
function mayBeRead(path: string) {
  const kind = fileKind(posix.basename(path))
  const isInstallRecord = kind === "data" && listsDependencies(path)
  return isThirdParty(path) || !(kind === "output" || kind === "docs" || isInstallRecord || EDITOR_FOLDER.test(path))
}

/** Compares two lists that were made for undo anyway, so it costs no look at the disk. */
async function editsBetween({ state, seen }: Look, { around }: Steps): Promise<FileEdit[]> {
  if (seen.surroundings?.record === state.seen?.surroundings?.record) return []
  const [then, now] = await Promise.all([around.older(), around.newer()])
  if (!then || !now) return []
  const known = byPath(then.files)
  return now.files
    .map(({ path, entry }) => ({ path, before: known.get(path)?.entry ?? null, after: entry }))
    .filter(({ before, after }) => !sameEntry(before, after))
}

/** Notes what agents wrote to ignored files, and what anybody put back. */
export async function trackIgnoredWrites(draft: WorkspaceDraft, look: Look, found: Steps) {
  const known = byPath(look.state.ignoredWrites)
  const mends = ({ path, after }: FileEdit) =>
    known.has(path) && (!after || sameEntry(known.get(path)?.base ?? null, after))
  const byTools = found.steps.filter(({ path }) => look.outsideContent.has(path))
  const isCommands = commandsIn(look.state).some(({ gated }) => gated)
  const others = isCommands || known.size > 0 ? await editsBetween(look, found) : []
  const written = [
    ...byTools.filter((step) => isForReview(step) && step.author.some(({ gated }) => gated)),
    ...others.filter(({ path }) => isCommands && !look.outsideContent.has(path)),
  ]
  const mended = byPath([...byPath([...others, ...found.steps]).values()].filter(mends))
  const edits = [...written.filter(({ path }) => !mended.has(path) && mayBeRead(path)), ...mended.values()].map(
    ({ path, before, after }) => ({ path, before, after }),
  )
  if (edits.length > 0) draft.append({ type: "ignored-written", edits })
}

/** A check may read what it once created. Once that is committed, every clone has it, so an edit of it counts. */
export async function trackEditedOutputs({ root }: Workspace, draft: WorkspaceDraft, { state, seen, files }: Look) {
  const outputs = new Set(draft.state.outputs)
  const edited = pathsOf(files).filter((path) => outputs.has(path) && fileKind(path) !== "output")
  const repository = edited.length > 0 && state.checks.length === 0 ? await findRepository(root) : null
  const committed = repository && seen.head && (await filesOfCommit(repository, seen.head.commit))
  const paths = edited.filter((path) => committed?.has(path))
  if (paths.length > 0) draft.append({ type: "outputs-edited", paths })
}
