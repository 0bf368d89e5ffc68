// An agent does not choose what it is judged against. When its command moves HEAD, the baseline takes up what other
// people's commits add to where HEAD was. All that the move drops is the agent's own edit.
import { splitLines } from "../../base/git"
import { groupBy } from "../../base/lists"
import type { FileEdit } from "../../protocol/content"
import type { Gained, Head, Merge, Span } from "../../protocol/head"
import type { WorkspaceState } from "../../protocol/workspace"
import type { Workspace } from "../journal/workspace"
import { forkPoint, nearestOthers, treeOfCommit } from "../snapshots/history"
import { hasCommit } from "../snapshots/reflog"
import { findRepository, type Repository } from "../snapshots/repository"
import { CONFIG_PATH } from "../store/paths"
import { commandsIn } from "./steps/step"

export interface Gains {
  gained: Gained | undefined
  /** Null unless the move is an agent's. What the baseline takes up, in order, for each file. */
  edits: Map<string, FileEdit[]> | null
  /** The config at HEAD is as the person left it, or as somebody changed it since. */
  vouchesForConfig: boolean
}

interface Now {
  head: Head | null
  merge: Merge | undefined
  tree: string
  agentCommits: string[]
}

const isAmong = (spans: Span[], { tip }: Span) => spans.some((span) => span.tip === tip)

export async function followGains(workspace: Workspace, state: WorkspaceState, now: Now): Promise<Gains> {
  const { seen, turns } = state
  const { head, merge } = now
  const none = { gained: undefined, edits: null, vouchesForConfig: false }
  if (seen?.head?.commit === head?.commit && seen?.merge?.theirs === merge?.theirs) {
    // Within a turn, or by aborting a merge, the agent may give back what it gained. Later that is how things stand.
    return { ...none, gained: turns.length > 0 || merge ? seen?.gained : undefined }
  }
  if (!seen?.head || !head || !commandsIn(state).some(({ gated }) => gated)) return none

  const { home, spans: earlier } = seen.gained ?? { home: seen.head.commit, spans: [] }
  const repository = await findRepository(workspace.root)
  const needed = [home, head.commit, ...earlier.map(({ tip }) => tip)]
  if (!repository || (await Promise.all(needed.map((id) => hasCommit(repository, id)))).includes(false))
    return { ...none, edits: new Map() }

  const heads = merge?.kind === "merge" ? [head.commit, merge.theirs] : [head.commit]
  const spans = await spansBeyond(repository, home, heads, new Set([...state.agentCommits, ...now.agentCommits]))
  const between = async (from: string, to: string) => {
    const treeOf = (commit: string) => treeOfCommit(workspace.store, workspace.root, commit, now.tree)
    // What cannot be read, as behind a filter that fails, excuses nothing.
    const trees = await Promise.all([treeOf(from), treeOf(to)]).catch(() => null)
    return trees ? workspace.store.diff(...trees) : []
  }
  const edits: FileEdit[][] = []
  for (const span of earlier) if (!isAmong(spans, span)) edits.push(await between(span.tip, span.fork))
  for (const span of spans) if (!isAmong(earlier, span)) edits.push(await between(span.fork, span.tip))

  const [isLeft, ...areChanged] = await Promise.all(
    [{ fork: home, tip: head.commit }, ...spans].map((span) => changesConfig(repository, span)),
  )
  return {
    gained: { home, spans },
    edits: groupBy(edits.flat(), ({ path }) => path),
    vouchesForConfig: !isLeft || areChanged.includes(true),
  }
}

/** The stretches of other people's commits that `heads` build on and `home` does not. */
async function spansBeyond(repository: Repository, home: string, heads: string[], own: Set<string>) {
  const others = (await Promise.all(heads.map((head) => nearestOthers(repository, head, own)))).flat()
  const tips = others.length > 1 ? splitLines(await repository.git(["merge-base", "--independent", ...others])) : others
  const spans: Span[] = []
  for (const tip of tips) {
    const fork = await forkPoint(repository, home, tip)
    if (fork && fork !== tip) spans.push({ fork, tip })
  }
  return spans
}

const changesConfig = async ({ git }: Repository, { fork, tip }: Span) =>
  (await git(["diff-tree", "-r", "--name-only", fork, tip, "--", CONFIG_PATH])).length > 0
