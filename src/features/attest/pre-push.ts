import { count, shortId } from "../../base/words"
import {
  buildsOn,
  type Commit,
  findCommit,
  listCommits,
  OFF_TRUNK,
  parentOf,
  repositoryOf,
} from "../../core/snapshots/commits"
import type { Repository } from "../../core/snapshots/repository"
import { type CommitStanding, NOTES_REF } from "../../protocol/attestation"
import { coverRange, isRefused } from "./coverage"

const COMMITS_SHOWN = 5

async function coverBeyond(repository: Repository, tip: Commit, leftOut: string[]) {
  const oldest = (await listCommits(repository, [tip.id], ["--first-parent", ...leftOut])).at(-1)
  return oldest ? coverRange(repository, { base: await parentOf(repository, oldest), tip }, {}) : []
}

/** A branch is in order when what the push adds is covered, or all that a pull request would hold. */
async function coverBranch(repository: Repository, tip: Commit, remote: string) {
  const base = await findCommit(repository, remote)
  const added =
    base && (await buildsOn(repository, { base, tip }))
      ? await coverRange(repository, { base, tip }, {})
      : await coverBeyond(repository, tip, ["--not", "--remotes", "--not"])
  const whole = added.some(isRefused) ? await coverBeyond(repository, tip, OFF_TRUNK) : []
  return whole.length === 0 || whole.some(isRefused) ? added : whole
}

/** Judges each branch of a push. */
async function coverPush(root: string, input: string) {
  const repository = await repositoryOf(root)
  const branches: { branch: string; commits: CommitStanding[] }[] = []
  for (const row of input.split("\n")) {
    const [local = "", ref = "", remote = ""] = row.trim().split(" ").slice(-3)
    const branch = /^refs\/heads\/(.+)/.exec(ref)?.[1]
    const tip = branch && (await findCommit(repository, local))
    if (tip) branches.push({ branch, commits: await coverBranch(repository, tip, remote) })
  }
  return branches
}

/** `input` is what git gives a pre-push hook. */
export async function pushWarnings(root: string, input: string) {
  const branches = await coverPush(root, input)
  const lines = branches.flatMap(({ branch, commits }) => {
    const refused = commits.filter(isRefused)
    if (refused.length === 0) return []
    return [
      `Parallax warning: ${count(refused.length, "commit")} for ${branch} would not pass the gate. The push goes on.`,
      ...refused.slice(0, COMMITS_SHOWN).map((one) => `- ${shortId(one.commit)} ${one.title}: ${one.reason}`),
    ]
  })
  const leavesNotes = branches.some(({ commits }) => commits.some(({ statement }) => statement))
  if (leavesNotes && !input.includes(` ${NOTES_REF} `))
    lines.push("Parallax: notes are not part of this push. `parallax attestations push` sends them.")
  return lines
}
