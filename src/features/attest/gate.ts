import { ParallaxError } from "../../base/errors"
import { count, shortId } from "../../base/words"
import type { Workspace } from "../../core/journal/workspace"
import {
  baseMoved,
  buildsOn,
  type Commit,
  findCommit,
  folderOf,
  parentOf,
  parseRange,
  type Range,
  repositoryOf,
  requireCommit,
  requireFullHistory,
} from "../../core/snapshots/commits"
import type { Repository } from "../../core/snapshots/repository"
import { mayBeAgent } from "../../core/verify/consent"
import { type CommitStanding, NOTES_REF } from "../../protocol/attestation"
import type { Environment } from "../../protocol/checks"
import type { Question } from "../../protocol/findings"
import { type Caveat, markOf } from "../../protocol/status"
import { coverRange, type Demands, isRefused } from "./coverage"
import { hasNotes, notesOnContent } from "./notes"
import { openPullRequest } from "./pull-request"
import { type Rerun, rerun } from "./rerun"
import { ranNoTests } from "./statement"

export interface GateRequest extends Demands {
  /** With neither, HEAD. */
  commit?: string
  range?: string
  rerun?: boolean
  /** Ids of questions. */
  approve?: string[]
  /** The range and the approvals are those of the pull request for which GitHub runs this. */
  pullRequest?: boolean
  withGrades?: boolean
  env: Environment
  signal?: AbortSignal
}

export interface GateResult {
  ok: boolean
  state: "accepted" | "unverified" | Rerun["state"]
  reason: string
  /** The project's folder in the repository. Findings name files relative to it. */
  folder: string
  base: string | null
  commit: string
  /** Newest first. Empty where no note was read. */
  commits: CommitStanding[]
  rerun: Rerun | null
  /** Those that a rerun raised. */
  questions?: (Question & { path?: string; line?: number; message: string; approvedBy: string | null })[]
}

const FETCH = `Run \`parallax attestations fetch\`, or \`git fetch origin ${NOTES_REF}:${NOTES_REF}\`.`

/** One commit is judged from the base that its note names, and otherwise from its first parent. */
async function coverCommit(repository: Repository, tip: Commit, demands: Demands) {
  const bases: (Commit | null)[] = []
  for (const { statement } of (await notesOnContent(repository, [tip])).get(tip.id) ?? []) {
    if (statement?.subject[0].digest.gitTree !== tip.tree) continue
    const id = statement.predicate.base?.gitCommit
    const base = id ? await findCommit(repository, id) : null
    if (base === undefined) await requireFullHistory(repository, `the base ${shortId(id ?? "")}`)
    else if (base?.id !== tip.id && (await buildsOn(repository, { base, tip }))) bases.push(base)
  }
  const cover = async (base: Commit | null) => ({ base, commits: await coverRange(repository, { base, tip }, demands) })
  let best = await cover(bases.length > 0 ? (bases[0] ?? null) : await parentOf(repository, tip))
  for (const base of bases.slice(1)) if (best.commits.some(isRefused)) best = await cover(base)
  return best
}

async function adviceOn(repository: Repository, base: Commit | null, refused: CommitStanding) {
  if (!(await hasNotes(repository)))
    return ` This clone has no notes of Parallax's. \`parallax attest\` makes one, and a clone must fetch them. ${FETCH}`
  if (!refused.reason.endsWith("no attestation.")) return ""
  const since = base ? ` To cover every commit, run \`parallax attest --base ${shortId(base.id)}\` on the last.` : ""
  return `${since} If it was attested elsewhere, its note must be pushed and fetched. ${FETCH}`
}

export function caveatOnCommits({ commits, rerun }: Pick<GateResult, "commits" | "rerun">): Caveat | null {
  const findings = rerun?.findings ?? commits.flatMap(({ statement }) => statement?.predicate.findings ?? [])
  return ranNoTests(findings) ? "no-tests" : null
}

async function verdictOnNotes(repository: Repository, base: Commit | null, commits: CommitStanding[]) {
  const refused = commits.filter(isRefused)
  const [first] = refused
  if (first) {
    const others = refused.length > 1 ? ` ${count(refused.length, "commit")} of ${commits.length} are refused.` : ""
    const reason = `Not attested. ${shortId(first.commit)}: ${first.reason}${others}${await adviceOn(repository, base, first)}`
    return { ok: false, state: "unverified", reason } as const
  }
  const covered = `${count(commits.length, "commit")} ${commits.length === 1 ? "is" : "are"} attested`
  const mark = markOf({ state: "verified", caveat: caveatOnCommits({ commits, rerun: null }) })
  return commits.some(({ standing }) => standing === "accepted")
    ? ({ ok: true, state: "accepted", reason: `Accepted. ${covered}, on a person's word without a pass.` } as const)
    : ({ ok: true, state: "verified", reason: `${mark}. ${covered}.` } as const)
}

/** Judges commits by their notes, which needs no record of this machine's, or by running their checks afresh. */
export async function gateCommits(workspace: Workspace, asked: GateRequest): Promise<GateResult> {
  const repository = await repositoryOf(workspace.root)
  if ((asked.approve || asked.pullRequest) && (await mayBeAgent(workspace, asked.env)))
    throw new ParallaxError(
      "Only a person can approve a question, and this may be an agent's shell. Ask the user.",
      "ESCALATE",
    )
  const pull = asked.pullRequest ? await openPullRequest(workspace, repository, asked) : null
  const given = pull?.range ?? (asked.range === undefined ? null : await parseRange(repository, asked.range))
  const tip = given?.tip ?? (await requireCommit(repository, asked.commit ?? "HEAD"))
  const about = (base: Commit | null) => ({ folder: folderOf(repository), base: base?.id ?? null, commit: tip.id })
  if (given && !(await buildsOn(repository, given)))
    return { ok: false, state: "unverified", reason: baseMoved(given), ...about(given.base), commits: [], rerun: null }

  async function byNotes(): Promise<GateResult> {
    const { base, commits } = given
      ? { base: given.base, commits: await coverRange(repository, given, asked) }
      : await coverCommit(repository, tip, asked)
    return { ...(await verdictOnNotes(repository, base, commits)), ...about(base), commits, rerun: null }
  }
  if (!asked.rerun) return byNotes()

  // A review and a score cannot be derived again, so these demands still rest on the notes.
  const noted = asked.requireReview || asked.minScore !== undefined ? await byNotes() : null
  if (noted && !noted.ok) return noted
  const range: Range = given ?? { base: await parentOf(repository, tip), tip }
  const approvalsFor = () => Promise.resolve(new Map(asked.approve?.map((id) => [id, "--approve"])))
  const result = await rerun(workspace, repository, range, pull?.asked ?? { ...asked, approvalsFor })
  const { state, reason, findings } = result
  const questions = findings.flatMap(({ question, file: path, line, message, approvedBy = null }) =>
    question ? { ...question, path, line, message, approvedBy } : [],
  )
  const commits = noted?.commits ?? []
  return { ok: state === "verified", state, reason, ...about(range.base), commits, rerun: result, questions }
}
