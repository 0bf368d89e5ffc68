import { join, posix } from "node:path"
import { pathsOf } from "../../../base/lists"
import { NOT_STORED } from "../../../protocol/content"
import { describeEdits } from "../../hunks/describe"
import type { Workspace } from "../../journal/workspace"
import { mapLimited, statOf } from "../../snapshots/disk"
import { foldersAbove } from "../../snapshots/paths"
import { type Around, commandsIn, isForReview, type Look, type Step } from "./step"

/** File times come from a coarser clock than ours. */
const CLOCK_SLACK_MS = 20
/** A smaller text cannot hold a file that was too large to store. */
const CONVERTED_TEXT_BYTES = 100_000

/** A file can seem new and have been there all along, behind an ignore rule, or have been moved in from elsewhere. */
export async function explainNewFiles({ root, store }: Workspace, { state }: Look, steps: Step[], around: Around) {
  const added = steps.filter((step) => isForReview(step) && !step.before && step.origin !== "tool")
  if (added.length === 0) return steps
  const explained = new Map<Step, Step>()
  const rulesChanged = steps.some(({ path }) => posix.basename(path) === ".gitignore")
  const commands = commandsIn(state)
  if (commands.length === 0) {
    if (rulesChanged) for (const step of added) explained.set(step, { ...step, author: "nobody" })
    return steps.map((step) => explained.get(step) ?? step)
  }

  const since = Math.min(...commands.map(({ startedAt }) => startedAt)) - CLOCK_SLACK_MS
  const unread = new Set(rulesChanged ? (await around.older())?.unread : [])
  const older: Step[] = []
  await mapLimited(added, async (step) => {
    const stat = await statOf(join(root, step.path))
    if (!stat) return
    if (Number(stat.birthtimeMs || stat.mtimeMs) < since) {
      older.push(step)
      if (Number(stat.ctimeMs) < since) explained.set(step, { ...step, author: "nobody" })
    } else if (foldersAbove(step.path).some((folder) => unread.has(folder))) {
      explained.set(step, { ...step, doubtful: true, origin: "moved-in" })
    }
  })

  // A file that was moved within the workspace is old too, and an undo moves it back.
  const deleted = steps.filter(({ after }) => !after)
  const described = older.length > 0 ? await describeEdits(store, [...older, ...deleted]) : []
  const unpaired = new Set(pathsOf(described.filter(({ kind }) => kind === "added")))
  const mayBeRenamed = described.some(({ kind }) => kind === "deleted")
  const replaced = new Set(steps.map(({ before }) => before?.blob))
  for (const step of older) {
    if (!unpaired.has(step.path) || replaced.has(step.after?.blob)) explained.delete(step)
    else if (!explained.has(step))
      explained.set(step, { ...step, doubtful: true, origin: mayBeRenamed ? undefined : "moved-in" })
  }
  return steps.map((step) => explained.get(step) ?? step)
}

/** A command has taken away a file that was never stored, so what it left in the same moment may be all there is. */
export async function markConversions({ store }: Workspace, steps: Step[]) {
  const present = new Set(steps.map(({ after }) => after?.blob))
  const isTaken = ({ before, after }: Step) =>
    before?.mode === NOT_STORED && after?.mode !== NOT_STORED && !present.has(before.blob)
  if (!steps.some(isTaken)) return steps
  return mapLimited(steps, async (step): Promise<Step> => {
    const { before, after, origin } = step
    const bytes = !before && after && !origin && (await store.find([after.blob])).get(after.blob)
    return bytes && (bytes.includes(0) || bytes.length > CONVERTED_TEXT_BYTES) ? { ...step, origin: "converted" } : step
  })
}
