/** What GitHub says of the pull request for which a workflow runs. */
import { readFile } from "node:fs/promises"
import * as z from "zod"
import { messageOf, ParallaxError } from "../../base/errors"
import { groupBy } from "../../base/lists"
import type { Environment } from "../../protocol/checks"
import { Head } from "../../protocol/head"

/** On these, GitHub gives a fork's run a token that can only read. */
const SAFE_EVENTS = ["pull_request", "pull_request_review"]
const PAGE_SIZE = 100
const PATIENCE_MS = 30_000

const CommitId = Head.shape.commit
const User = z.object({ id: z.int(), login: z.string() })
const Event = z.object({
  pull_request: z.object({
    number: z.int(),
    user: User,
    base: z.object({ ref: z.string(), sha: CommitId }),
    head: z.object({ sha: CommitId }),
  }),
})
export type PullRequest = z.infer<typeof Event>["pull_request"]

const Reviews = z.array(
  z.object({
    user: User.nullable(),
    state: z.string(),
    commit_id: CommitId.nullable(),
    submitted_at: z.string().nullish(),
  }),
)
const Events = z.array(z.object({ event: z.string(), created_at: z.string() }))
/** GitHub gives the role `maintain` as `write`, and `triage` as `read`. */
const Permission = z.object({ permission: z.string() })

export interface Approval {
  login: string
  /** The head of the pull request that they approved. */
  commit: string
}

export async function readPullRequest({ GITHUB_EVENT_NAME: event, GITHUB_EVENT_PATH: path }: Environment) {
  if (!event || !path)
    throw new ParallaxError(
      "--pull-request works only in GitHub Actions. Elsewhere, use --range A...B --rerun.",
      "INVALID_INPUT",
    )
  if (!SAFE_EVENTS.includes(event)) {
    throw new ParallaxError(
      `On "${event}", a fork's code could run with a token that can write. Run this on ${SAFE_EVENTS.join(" and ")}.`,
      "INVALID_INPUT",
    )
  }
  return Event.parse(JSON.parse(await readFile(path, "utf8"))).pull_request
}

/** Null where GitHub has no such thing. */
async function get<T>(
  { GITHUB_API_URL, GITHUB_REPOSITORY, GITHUB_TOKEN }: Environment,
  path: string,
  schema: z.ZodType<T>,
) {
  try {
    const response = await fetch(`${GITHUB_API_URL}/repos/${GITHUB_REPOSITORY}/${path}`, {
      headers: { Accept: "application/vnd.github+json", Authorization: `Bearer ${GITHUB_TOKEN}` },
      signal: AbortSignal.timeout(PATIENCE_MS),
    })
    if (response.status === 404 && path.startsWith("collaborators/")) return null
    if (!response.ok) throw new Error(`status ${response.status}`)
    return schema.parse(await response.json())
  } catch (error) {
    throw new ParallaxError(
      `The pull request's approvals could not be read (${messageOf(error)}). Give the job "pull-requests: read", and run it again.`,
      "UNAVAILABLE",
    )
  }
}

async function getAll<T>(env: Environment, path: string, schema: z.ZodType<T[]>) {
  const all: T[] = []
  for (let page = 1; all.length === (page - 1) * PAGE_SIZE; page++)
    all.push(...((await get(env, `${path}?per_page=${PAGE_SIZE}&page=${page}`, schema)) ?? []))
  return all
}

/** Against another base, the same commit holds other changes than those that were reviewed. */
async function reviewsOf(env: Environment, { number }: PullRequest) {
  const events = await getAll(env, `issues/${number}/events`, Events)
  const retargetedAt = events.findLast(({ event }) => event === "base_ref_changed")?.created_at
  const reviews = await getAll(env, `pulls/${number}/reviews`, Reviews)
  return reviews.filter(({ submitted_at: at }) => !retargetedAt || (at ?? "") > retargetedAt)
}

/** Those that stand, by people with write access other than the author. A comment takes none back. */
export async function readApprovals(env: Environment, pull: PullRequest): Promise<Approval[]> {
  const approvals: Approval[] = []
  for (const reviews of groupBy(await reviewsOf(env, pull), ({ user }) => user?.id).values()) {
    const takenBack = reviews.findLastIndex(({ state }) => state === "CHANGES_REQUESTED" || state === "DISMISSED")
    const standing = reviews.slice(takenBack + 1).filter(({ state }) => state === "APPROVED")
    const user = standing[0]?.user
    if (!user || user.id === pull.user.id) continue
    const access = await get(env, `collaborators/${encodeURIComponent(user.login)}/permission`, Permission)
    if (access?.permission !== "admin" && access?.permission !== "write") continue
    approvals.push(...standing.flatMap(({ commit_id: commit }) => (commit ? { login: user.login, commit } : [])))
  }
  return approvals
}
