// A range holds when attestations lead from its tip down to its base, each beginning where the one before it ended.
import { splitNul } from "../../base/git"
import { shortId, some } from "../../base/words"
import { type Commit, folderOf, listCommits, type Range, requireParents } from "../../core/snapshots/commits"
import type { Repository } from "../../core/snapshots/repository"
import type { CommitStanding, Statement } from "../../protocol/attestation"
import { type NoteLine, notesOnContent } from "./notes"
import { reviewFault } from "./review"
import { describePredicate } from "./statement"

export interface Demands {
  requireReview?: boolean
  minScore?: number
}

/** A commit's standing, and the commit that it rests on. Null is the time before the first commit. */
type Link = Pick<CommitStanding, "standing" | "reason" | "statement"> & { from: string | null }

export const isRefused = ({ standing }: Pick<CommitStanding, "standing">) => standing === "refused"

class Graph {
  readonly commits: Map<string, Commit>
  readonly start: string | null

  /** `listed` has parents before their children. */
  constructor(
    readonly base: Commit | null,
    readonly listed: Commit[],
  ) {
    this.start = base?.id ?? null
    this.commits = new Map(listed.map((commit) => [commit.id, commit]))
  }

  treeOf(id: string) {
    return (id === this.start ? this.base : this.commits.get(id))?.tree
  }

  /** Adds the ancestors of `id` to `found` as it gives them, `id` first. It stops where the range does. */
  *ancestry(id: string, found = new Set<string>()) {
    const waiting = [id]
    for (const next of waiting) {
      if (found.has(next)) continue
      found.add(next)
      yield next
      waiting.push(...(this.commits.get(next)?.parents ?? []))
    }
  }

  leadsTo(ancestor: string, id: string) {
    for (const one of this.ancestry(id)) if (one === ancestor) return true
    return false
  }
}

/** Why a statement about another folder of the repository does not speak for this one, or null. */
async function folderFault(repository: Repository, { subject: [{ name, digest }], predicate: { base } }: Statement) {
  if (name === folderOf(repository)) return null
  const args = base
    ? ["diff-tree", "-r", "--name-only", "-z", "--ignore-submodules=none", base.gitCommit, digest.gitCommit, "--", "."]
    : ["ls-tree", "-r", "--name-only", "-z", "--full-name", digest.gitCommit]
  const changed = splitNul(await repository.git(args))
  const outside = changed.filter((path) => name !== "." && !path.startsWith(`${name}/`))
  return outside.length > 0 ? `It is attested for ${name} alone, and also changes ${some(outside)}.` : null
}

/** A statement is about two trees. So it follows them to the commits that an amend or a rebase has made of them. */
function following(graph: Graph, commit: Commit, { subject: [subject], predicate, ...rest }: Statement): Statement {
  const { base } = predicate
  const earlier = [...graph.ancestry(commit.id)].slice(1)
  const isGone = base && subject.digest.gitCommit !== commit.id && !earlier.includes(base.gitCommit)
  const gitCommit = isGone && earlier.find((id) => graph.treeOf(id) === base.gitTree)
  return {
    ...rest,
    subject: [{ ...subject, digest: { ...subject.digest, gitCommit: commit.id } }],
    predicate: gitCommit ? { ...predicate, base: { ...base, gitCommit } } : predicate,
  }
}

/** Why a statement is not about this commit in this range, or null. `isPlaced` tells which commits build on its base. */
function bindingFault(graph: Graph, commit: Commit, statement: Statement, isPlaced: (id: string | null) => boolean) {
  const { gitTree } = statement.subject[0].digest
  const { base } = statement.predicate
  if (gitTree !== commit.tree) return "Its note is about other content: the commit has changed since it was attested."
  const from = base?.gitCommit ?? null
  if (!isPlaced(from) || from === commit.id || (from && !graph.leadsTo(from, commit.id))) {
    const mend = graph.start ? ` Run \`parallax attest --base ${shortId(graph.start)}\` on it.` : ""
    return `It was judged against ${from ? shortId(from) : "an empty project"}, which is not a base within this range.${mend}`
  }
  return base && graph.treeOf(base.gitCommit) !== base.gitTree
    ? "Its note is damaged: its base has another tree."
    : null
}

function demandFault({ predicate: { review, score } }: Statement, { requireReview, minScore = 0 }: Demands) {
  const lack = requireReview && reviewFault(review)
  if (lack) return `A cross-vendor PASS is required, and ${lack}.`
  return score !== null && score < minScore ? `Its score of ${score} is below ${minScore}.` : null
}

/** A merge needs no note when it only records that its first parent was fast-forwarded to its second. */
function mergeFault(graph: Graph, { tree, parents: [first = "", second = "", ...more] }: Commit) {
  if (more.length > 0) return "It merges more than two parents"
  if (!graph.leadsTo(first, second)) return "Its base had moved, so this merge holds what no branch held"
  return graph.treeOf(second) === tree ? null : "This merge has content of its own"
}

/** Every commit of a range whose tip builds on its base, newest first. */
export async function coverRange(repository: Repository, { base, tip }: Range, demands: Demands) {
  const listed = await listCommits(
    repository,
    [tip.id, ...(base ? [`^${base.id}`] : [])],
    ["--topo-order", "--reverse"],
  )
  await requireParents(repository, listed)
  const graph = new Graph(base, listed)
  const notes = await notesOnContent(repository, listed)
  const links = new Map<string, Link>()
  const isPlaced = (id: string | null) => id === graph.start || (id !== null && links.has(id))
  const holding = new Set([graph.start])

  async function linkOfLine(commit: Commit, line: NoteLine, parent: string | null): Promise<Link> {
    const refused = (reason: string, from = parent): Link => ({ standing: "refused", reason, from })
    if (!line.statement) return refused(`Its note ${line.fault}`)
    const statement = following(graph, commit, line.statement)
    const unbound = bindingFault(graph, commit, statement, isPlaced) ?? (await folderFault(repository, statement))
    if (unbound) return refused(unbound)
    const { state, base } = statement.predicate
    const from = base?.gitCommit ?? null
    const unmet = demandFault(statement, demands)
    if (unmet) return { ...refused(unmet, from), statement }
    return { standing: state, reason: describePredicate(statement.predicate), statement, from }
  }

  function linkWithoutNote(commit: Commit, parent: string | null): Link {
    const [, second] = commit.parents
    const fault = second && mergeFault(graph, commit)
    if (second && !fault && isPlaced(second))
      return { standing: "merge", reason: `It adds nothing to ${shortId(second)}.`, from: second }
    const reason = fault ? `${fault}, and it has no attestation.` : "It has no attestation."
    return { standing: "refused", reason, from: parent }
  }

  for (const commit of listed) {
    const parent = (commit.parents.length > 0 ? commit.parents : [null]).find(isPlaced)
    // It forked before the range's base, so only a later attestation can cover it.
    if (parent === undefined) continue
    const plain = linkWithoutNote(commit, parent)
    const options: Link[] = []
    for (const line of notes.get(commit.id) ?? []) options.push(await linkOfLine(commit, line, parent))
    const sound = [...options, plain].filter((link) => !isRefused(link))
    const whole = sound.find(({ from }) => holding.has(from))
    if (whole) holding.add(commit.id)
    // Where every link is refused, the newest note gives the most useful reason.
    const refusal = options.at(-1) ?? plain
    links.set(commit.id, whole ?? sound[0] ?? refusal)
  }
  return standingsAlong(graph, links, tip.id)
}

function standingsAlong(graph: Graph, links: Map<string, Link>, tip: string) {
  const chain: [string, Link][] = []
  for (let id: string | null = tip; id !== null;) {
    const link = links.get(id)
    if (!link) break
    chain.unshift([id, link])
    id = link.from
  }
  const standings = new Map<string, Omit<Link, "from">>()
  const found = new Set<string>()
  for (const [id, { from: _from, ...own }] of chain) {
    const inner: Omit<Link, "from"> =
      own.standing === "refused"
        ? { standing: "refused", reason: `It depends on ${shortId(id)}.` }
        : { standing: "covered", reason: `It is part of the change that ends in ${shortId(id)}.` }
    for (const ancestor of graph.ancestry(id, found)) standings.set(ancestor, ancestor === id ? own : inner)
  }
  return graph.listed.toReversed().map(({ id, title }): CommitStanding => ({
    commit: id,
    title,
    ...(standings.get(id) ?? { standing: "refused", reason: "It has no attestation." }),
  }))
}
