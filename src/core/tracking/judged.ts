// Which of the edits since the last look a check must answer for. Review has its own, more careful account in steps/.
import { pathsOf } from "../../base/lists"
import { isAlive } from "../../base/process/owner"
import { type FileEdit, sameEntry } from "../../protocol/content"
import type { Head } from "../../protocol/head"
import type { Workspace } from "../journal/workspace"
import { isRewind } from "../snapshots/history"
import { CONFIG_PATH } from "../store/paths"
import { attribute, type Author } from "./attribute"
import type { Gains } from "./gains"
import { mayHaveJobs } from "./jobs"
import { entriesIn, type JudgedEdit, withAll } from "./originals"
import type { Look } from "./steps/step"

interface Sight extends Pick<Look, "state" | "move" | "files" | "outsideContent" | "isOutput"> {
  head: Head | null
  gains: Gains
  /** Who gets a write that nobody claims. */
  authorOf: (path: string) => Author
}

export async function editsToJudge(workspace: Workspace, sight: Sight) {
  const { state, move, gains, files, outsideContent, isOutput } = sight
  // Beside an agent's job, only what the editor saw saved is known to be the person's.
  function authorOf(path: string): Author {
    const author = sight.authorOf(path)
    return author === "user" && mayHaveJobs(state) ? [] : author
  }
  const excused = await excusedPaths(workspace, sight)
  const edits = attribute(files, state, authorOf, isAlive).flatMap(({ author, ...edit }): JudgedEdit[] =>
    author === "user" || excused.has(edit.path) || isOutput(edit, author)
      ? []
      : [{ ...edit, agents: author, ignored: outsideContent.has(edit.path) }],
  )
  const own = gains.edits ? await lessGains(workspace, sight, edits, gains.edits) : edits
  return {
    agentEdits: own.map((edit): JudgedEdit => (move.incoming.has(edit.path) ? { ...edit, checkedOut: true } : edit)),
    excused,
    isPersons: (path: string) => authorOf(path) === "user" || excused.has(path),
  }
}

/** The files that are, as a whole, what somebody else committed. */
async function excusedPaths({ root }: Workspace, { state, head, move, gains }: Sight) {
  if (gains.edits) {
    const isConfigExcused = gains.vouchesForConfig && move.incoming.has(CONFIG_PATH)
    return new Set([...move.inSubmodules, ...(isConfigExcused ? [CONFIG_PATH] : [])])
  }
  const mayBeJobsReset = mayHaveJobs(state) && head && (await isRewind(root, state.seen?.head ?? null, head))
  return mayBeJobsReset ? new Set<string>() : move.incoming
}

/** Each file's edit begins at its last version with the gains in it, whether or not they reached the disk. */
async function lessGains({ store }: Workspace, sight: Sight, edits: JudgedEdit[], gains: Map<string, FileEdit[]>) {
  const { state, authorOf } = sight
  if (!state.seen) return edits
  const lastSeen = await entriesIn(store, state.seen, [...gains.keys()])
  const present = new Map(sight.files.map(({ path, after }) => [path, after]))
  const tracked = new Set(state.baselines.flatMap(({ files }) => pathsOf(files)))
  const lastEdits = new Map(edits.map((edit) => [edit.path, edit]))
  const result = edits.filter((edit) => !gains.has(edit.path) || lastEdits.get(edit.path) !== edit)
  const editedEarlier = new Set(pathsOf(result))
  for (const [path, carried] of gains) {
    const author = authorOf(path)
    const after = (present.has(path) ? present : lastSeen).get(path) ?? null
    const agents = author === "user" ? [] : author
    const edit = lastEdits.get(path) ?? { path, before: after, after, agents, ignored: false }
    const before = await withAll(store, edit.before, carried)
    if (tracked.has(path) || editedEarlier.has(path) || !sameEntry(before, edit.after))
      result.push({ ...edit, before, carried: { was: edit.before, edits: carried } })
  }
  return result
}
