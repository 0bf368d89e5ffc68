import { uniq } from "es-toolkit"
import * as z from "zod"
import { pathsOf } from "../../base/lists"
import { type FileEdit, sameEntry } from "../../protocol/content"
import type { Head } from "../../protocol/head"
import type { Observed, WorkspaceState } from "../../protocol/workspace"
import { openChangeOf } from "../journal/changes"
import type { Workspace } from "../journal/workspace"
import {
  commitsMadeSince,
  committedPaths,
  incomingPaths,
  isKnownCommit,
  isRewind,
  treeOfCommit,
} from "../snapshots/history"
import { commitsMadeAside, tipsOf } from "../snapshots/side-commits"
import { commitsMadeInSubmodules, incomingFromSubmodules } from "../snapshots/submodules"

const TipsRecord = z.object({ tips: z.string() })

export interface HeadMove extends Pick<Observed, "agentCommits" | "userCommit"> {
  incoming: Set<string>
  /** Those of them that lie in submodules. */
  inSubmodules: string[]
}

/** What it means that HEAD moved since the last look: whose commits these are, and which content they brought. */
export async function explainHeadMove(
  workspace: Workspace,
  state: WorkspaceState,
  now: { head: Head | null; tree: string; edits: FileEdit[] },
): Promise<HeadMove> {
  const { root, store } = workspace
  const from = state.seen?.head ?? null
  const to = now.head
  const hasMoved = JSON.stringify(from) !== JSON.stringify(to)
  if (!state.seen || !to || !hasMoved || !(await isKnownCommit(root, to.commit))) {
    const agentCommits = await commitsOffHead(workspace, state, [])
    return { incoming: new Set(), inSubmodules: [], agentCommits, userCommit: null }
  }

  const shellCalls = state.calls.filter(({ targets }) => targets === null)
  const since = Math.min(Date.now(), ...shellCalls.map(({ startedAt }) => startedAt))
  const made = [
    ...(await commitsMadeSince(root, from, to, since)),
    ...(await commitsMadeInSubmodules(root, from, to, since)),
  ]
  made.push(...(await commitsOffHead(workspace, state, made)))
  const agentCommits = shellCalls.length > 0 ? made : []
  // A commit that the user just made here brings nothing in, and may well hold the agent's edits.
  const move = { from, to, agentCommits: [...state.agentCommits, ...made] }
  // Going back to before a test was written is the agent's own doing.
  const isAgentsChoice = shellCalls.some(({ gated }) => gated) && (await leavesHistory(root, from, to))
  const inSubmodules = isAgentsChoice ? [] : await incomingFromSubmodules(store, root, move, now.edits)
  const incoming = new Set(
    isAgentsChoice ? [] : [...(await incomingPaths(store, root, move, now.edits)), ...inSubmodules],
  )
  if (shellCalls.length > 0 || from?.commit === to.commit)
    return { incoming, inSubmodules, agentCommits, userCommit: null }
  const otherContent = await bringsOtherContent(workspace, state.changes.at(-1)?.last, from, to, now.tree)
  return {
    incoming,
    inSubmodules,
    agentCommits,
    userCommit: { otherContent, holds: await baselinesHeld(workspace, state, to, now.tree) },
  }
}

/** Call it before an agent's command, so that the commits which it makes can be told from those that were there. */
export async function recordTips({ root, store }: Workspace) {
  const tips = await tipsOf(root)
  // In one string, so that the store's clean-up does not take them for its own.
  return tips ? store.writeRecord({ tips: tips.join(" ") }) : undefined
}

async function commitsOffHead({ root, store }: Workspace, state: WorkspaceState, made: string[]) {
  const call = state.calls.find(({ tips }) => tips)
  const record = await store.readRecord(call?.tips, TipsRecord)
  if (!call || !record) return []
  const opened = openChangeOf(state, call.session)?.openedAt
  const since = Math.min(call.startedAt, opened ? Date.parse(opened) : Infinity)
  return commitsMadeAside(root, record.tips.split(" ").filter(Boolean), [...state.agentCommits, ...made], since)
}

/** With the old commit gone, nothing shows that the new one is not an earlier one, or the agent's own. */
async function leavesHistory(root: string, from: Head | null, to: Head) {
  return (from !== null && !(await isKnownCommit(root, from.commit))) || isRewind(root, from, to)
}

/** The baselines all of whose files are committed, as the agent left them or as they stand. */
async function baselinesHeld({ root, store }: Workspace, { baselines }: WorkspaceState, head: Head, tree: string) {
  const paths = uniq(baselines.flatMap(({ files }) => pathsOf(files)))
  const present = await store.entries(tree, paths)
  const versions = new Map(paths.map((path) => [path, present.get(path) ?? null]))
  const asLeft = new Map(baselines.flatMap(({ files }) => files.map(({ path, agent }) => [path, agent] as const)))
  const held = await Promise.all([versions, asLeft].map((files) => committedPaths(store, root, head.commit, files)))
  const isHeld = ({ path }: { path: string }) => held.some((committed) => committed.has(path))
  return baselines.filter(({ files }) => files.every(isHeld)).map(({ change }) => change)
}

async function bringsOtherContent(
  { root, store }: Workspace,
  known: string | undefined,
  from: Head | null,
  to: Head,
  present: string,
) {
  if (!known) return false
  // A filter that fails must not stop every look at the disk.
  const target = await treeOfCommit(store, root, to.commit, present).catch(() => present)
  // The old commit may be gone: amended and collected, or in a repository that was replaced.
  const source = from ? await treeOfCommit(store, root, from.commit, present).catch(() => known) : known
  const committed = await store.diff(source, target)
  const theirs = await store.entries(known, pathsOf(committed))
  return committed.some(({ path, after }) => !sameEntry(after, theirs.get(path) ?? null))
}
