import { createTwoFilesPatch } from "diff"
import { ParallaxError } from "../../base/errors"
import { pathsOf } from "../../base/lists"
import { look } from "../../core/change/look"
import { gradesOfEdits } from "../../core/grades/of-edits"
import { describeGrades } from "../../core/grades/words"
import { secrecyIn } from "../../core/review/confidential"
import { treeOfCommit } from "../../core/snapshots/history"
import type { SnapshotStore } from "../../core/snapshots/store"
import { waitForGrades } from "../../core/verify/grading/background"
import { type Entry, type FileEdit, NOT_STORED, sameEntry } from "../../protocol/content"
import type { Debate, Setup } from "../../protocol/debate"
import { branchEdits } from "./branch-edits"
import { formatOf } from "./formats"
import { planNamedIn, readFrozen } from "./frozen-plans"
import { type DebateStore, isTranscript } from "./store"

// @limit bytes: The diff of a review
const MAX_PATCH = 400_000
const GRADES_WAIT_MS = 30_000

interface Asked {
  session: string
  topic: string
  edits?: FileEdit[]
  base?: string
  /** A task brings its own plan, in the topic. */
  forTask?: boolean
}

/** The exact content that a diff review is about, and the frozen plan that it must follow. */
export async function diffSubject(debates: DebateStore, asked: Asked, folder: string): Promise<Setup["diff"]> {
  const { workspace } = debates
  const { root, store } = workspace
  await waitForGrades(workspace, GRADES_WAIT_MS)
  const draft = await workspace.journal.preview()
  const { seen, present } = await look(workspace, draft)
  const change = draft.state.changes.at(-1)
  const all = await debates.all()
  const planned = asked.forTask
    ? undefined
    : (planNamedIn(all, asked.topic) ?? planInForce(all, [asked.session, change?.session], seen.tree))
  const plan = planned?.frozen ? { ...planned.frozen, text: await readFrozen(root, planned.frozen) } : null

  async function ownEdits() {
    if (asked.base) return branchEdits(workspace, asked.base, seen.tree)
    const since = planned?.implementer && (await store.diff(planned.implementer.tree, seen.tree).catch(() => null))
    const edits = since ?? present.edits.get(change?.id ?? "") ?? []
    if (edits.length > 0 || !seen.head) return edits
    return store.diff(await treeOfCommit(store, root, seen.head.commit, seen.tree), seen.tree)
  }
  const edits = (asked.edits ?? (await ownEdits())).filter(
    ({ path }) => !isTranscript(path, folder) && !draft.state.outputs.includes(path),
  )
  if (edits.length === 0) throw new ParallaxError("There is nothing to review: no file has changed.")
  const now = await store.entries(seen.tree, pathsOf(edits))
  const moved = asked.edits?.find(({ path, after }) => now.has(path) && !sameEntry(after, now.get(path) ?? null))
  if (moved)
    throw new ParallaxError(`${moved.path} has changed since it was listed. Start the review again.`, "CONFLICT")

  await store.retain(edits.flatMap(({ before, after }) => [before, after].flatMap((entry) => entry?.blob ?? [])))
  const isSecret = secrecyIn(draft.state)
  let patch = ""
  for (const edit of edits) {
    patch += await patchOf(store, edit, isSecret(edit.path))
    if (patch.length > MAX_PATCH)
      throw new ParallaxError(
        `The diff is over ${MAX_PATCH / 1000} KB, too much to review at once. Review it in parts.`,
        "UNSUPPORTED",
      )
  }
  const grades = describeGrades(await gradesOfEdits(store, present.grades.newest, seen.tree, edits)).join("\n")
  return { tree: seen.tree, edits, patch, plan, ...(grades && { grades }) }
}

/** The newest plan of these sessions. A PASS ends its hold on later content. */
function planInForce(all: Debate[], sessions: (string | undefined)[], tree: string) {
  const plan = all.find(
    ({ frozen, setup, implementer }) =>
      frozen && (sessions.includes(setup.session) || (implementer && sessions.includes(implementer.session))),
  )
  const passedEarlier = all.some((debate) => {
    const { diff } = debate.setup
    if (!debate.end || debate.end.cancelled || !diff || diff.plan?.debate !== plan?.setup.id) return false
    const { result } = formatOf(debate).conclude(debate)
    return diff.tree !== tree && result.type === "verdict" && result.verdict === "PASS"
  })
  return passedEarlier ? undefined : plan
}

async function patchOf(store: SnapshotStore, { path, before, after }: FileEdit, isSecret: boolean) {
  const leftOut = (why: string) => `--- ${path}\n+++ ${path}\n(changed, and not shown: ${why})\n`
  if (isSecret) return leftOut("it may hold secrets")
  if (before?.mode === NOT_STORED || after?.mode === NOT_STORED) return leftOut("too large")
  const read = async (entry: Entry | null) => (entry ? (await store.read(entry.blob)).toString() : "")
  const [old, now] = [await read(before), await read(after)]
  if (old.includes("\0") || now.includes("\0")) return leftOut("binary")
  const [from, to] = [before ? path : "/dev/null", after ? path : "/dev/null"]
  const patch = await new Promise<string | undefined>((callback) =>
    createTwoFilesPatch(from, to, old, now, before?.mode, after?.mode, { timeout: 5000, callback }),
  )
  if (patch === undefined)
    throw new ParallaxError(`${path} has changed too much to review at once. Review it in parts.`, "UNSUPPORTED")
  return patch.replace(/^(Index: .*\n)?=+\n/, "")
}
