import { randomUUID } from "node:crypto"
import { mkdir } from "node:fs/promises"
import { join } from "node:path"
import { union } from "es-toolkit"
import { execa } from "execa"
import * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { catObjects, joinLines, splitLines } from "../../base/git"
import { digest } from "../../base/hash"
import { LIMITS, requireSize } from "../../base/limits"
import { groupBy } from "../../base/lists"
import { withLock } from "../../base/log/lock"
import type { Commit } from "../../core/snapshots/commits"
import type { Repository } from "../../core/snapshots/repository"
import { parallaxHome } from "../../core/store/paths"
import { NOTES_REF, PREDICATE_FAMILY, PREDICATE_TYPE, Statement } from "../../protocol/attestation"

const PUSH_TRIES = 3
const FETCH_ALONE = [
  "fetch",
  "--no-tags",
  "--no-prune",
  "--no-write-fetch-head",
  "--no-recurse-submodules",
  "--refmap=",
  "--",
]
const NOBODY = { NAME: "Parallax", EMAIL: "parallax@invalid" }

/** One line of a note. `fault` completes the sentence "Its note …". */
export type NoteLine = { text: string } & ({ statement: Statement } | { statement?: undefined; fault: string })

function parseLine(text: string): NoteLine {
  let json: unknown
  try {
    json = JSON.parse(text)
  } catch {
    return { text, fault: "is damaged, or is not Parallax's: it is not JSON." }
  }
  const type = z.object({ predicateType: z.string() }).safeParse(json).data?.predicateType
  if (!type?.startsWith(PREDICATE_FAMILY)) return { text, fault: "is not an attestation of Parallax's." }
  if (type !== PREDICATE_TYPE)
    return { text, fault: "has a format that this version of Parallax does not know. Upgrade Parallax." }
  const { data, error } = Statement.safeParse(json)
  if (data) return { text, statement: data }
  const [issue] = error.issues
  return { text, fault: `is damaged (${issue?.path.join(".")}: ${issue?.message}).` }
}

export const hasNotes = async ({ git }: Repository) =>
  (await git(["rev-parse", "--quiet", "--verify", NOTES_REF], { okCodes: [0, 1] })).length > 0

/** The notes of those commits that have one. */
export async function readNotes({ git }: Repository, commits: string[]) {
  const wanted = new Set(commits)
  const rows = splitLines(await git(["notes", "--ref", NOTES_REF, "list"]))
    .map((row) => row.split(" ") as [blob: string, commit: string])
    .filter(([, commit]) => wanted.has(commit))
  const blobs = await catObjects(
    git,
    rows.map(([blob]) => blob),
  )
  for (const [blob, commit] of rows) {
    const wayOut = `Remove it with \`git notes --ref parallax remove ${commit}\`, and attest again.`
    requireSize(`The note on ${commit}`, blobs.get(blob) ?? "", LIMITS.attestation, wayOut)
  }
  const linesOf = (blob: string): NoteLine[] =>
    blobs
      .get(blob)
      ?.toString()
      .split("\n")
      .filter((line) => line.trim())
      .map(parseLine) ?? [{ text: "", fault: "is missing from this clone. Run `parallax attestations fetch`." }]
  return new Map(rows.map(([blob, commit]) => [commit, linesOf(blob)]))
}

/** Also those on other commits with the same tree, which an amend or a rebase has left behind. */
export async function notesOnContent(repository: Repository, commits: Commit[]) {
  const search = [
    "grep",
    "--files-with-matches",
    "--full-name",
    "--no-color",
    "--fixed-strings",
    "-f",
    "-",
    NOTES_REF,
    "--",
    ":/",
  ]
  const input = joinLines(commits.map(({ tree }) => `"gitTree":"${tree}"}}]`))
  const canSearch = commits.length > 0 && (await hasNotes(repository))
  const paths = canSearch ? splitLines(await repository.git(search, { input, okCodes: [0, 1] })) : []
  const alike = paths.map((path) => path.slice(NOTES_REF.length + 1).replaceAll("/", ""))
  const notes = await readNotes(repository, [...alike, ...commits.map(({ id }) => id)])
  const byTree = groupBy(
    alike.flatMap((id) => notes.get(id) ?? []),
    ({ statement }) => statement?.subject[0].digest.gitTree,
  )
  // A merge may have the tree of its branch, and drop the work of its other parent.
  const inherited = ({ tree, parents }: Commit) => (parents.length > 1 ? [] : (byTree.get(tree) ?? []))
  return new Map(commits.map((commit) => [commit.id, union(inherited(commit), notes.get(commit.id) ?? [])]))
}

/** Git moves a notes ref without looking where it stood, so two writers would lose a note. */
async function exclusively({ commonDir }: Repository, work: () => Promise<void>) {
  await mkdir(parallaxHome(), { recursive: true, mode: 0o700 })
  await withLock(join(parallaxHome(), `notes-${digest(commonDir)}`), work)
}

async function changeNotes({ git }: Repository, args: string[], input?: string) {
  const env: Record<string, string> = {}
  for (const role of ["AUTHOR", "COMMITTER"]) {
    // Left to guess, git would publish the machine's name.
    const known = await git(["-c", "user.useConfigOnly=true", "var", `GIT_${role}_IDENT`], { okCodes: [0, 128] })
    if (known.length === 0) for (const [key, value] of Object.entries(NOBODY)) env[`GIT_${role}_${key}`] = value
  }
  await git(["notes", "--ref", NOTES_REF, ...args], { env, input })
}

/** Replaces what the note said about the same folder, and keeps what it says about others. */
export async function writeStatement(repository: Repository, statement: Statement) {
  const [{ name, digest }] = statement.subject
  await exclusively(repository, async () => {
    const lines = (await readNotes(repository, [digest.gitCommit])).get(digest.gitCommit) ?? []
    const kept = lines.filter((line) => line.statement?.subject[0].name !== name).map(({ text }) => text)
    const text = joinLines([...kept, JSON.stringify(statement)])
    await changeNotes(repository, ["add", "--force", "--file", "-", digest.gitCommit], text)
  })
}

/** Unlike our other git commands, these need the user's credentials and proxies. */
async function overNetwork({ top }: Repository, args: string[]) {
  const { failed, stdout, stderr } = await execa("git", args, { cwd: top, reject: false, stdin: "ignore" })
  const error = failed ? new ParallaxError(`git ${args[0]} failed: ${stderr.trim()}`, "UNAVAILABLE") : null
  return { stdout, error }
}

/** Moves no ref. False when the remote does not give it. */
export const fetchCommit = async (repository: Repository, remote: string, commit: string) =>
  (await overNetwork(repository, [...FETCH_ALONE, remote, commit])).error === null

/** Merges the remote's notes into ours. False when it has none. */
export async function fetchNotes(repository: Repository, remote: string) {
  const listed = await overNetwork(repository, ["ls-remote", "--", remote, NOTES_REF])
  if (listed.error) throw listed.error
  if (!listed.stdout) return false
  const incoming = `${NOTES_REF}-incoming-${randomUUID()}`
  try {
    const { error } = await overNetwork(repository, [...FETCH_ALONE, remote, `${NOTES_REF}:${incoming}`])
    if (error) throw error
    await exclusively(repository, () => changeNotes(repository, ["merge", "--strategy", "cat_sort_uniq", incoming]))
  } finally {
    await repository.git(["update-ref", "-d", incoming])
  }
  return true
}

/** Never forces: what others have pushed meanwhile is merged in first. */
export async function pushNotes(repository: Repository, remote: string) {
  if (!(await hasNotes(repository)))
    throw new ParallaxError("This clone has no attestations to push. Run `parallax attest` first.")
  const args = ["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--", remote, NOTES_REF]
  for (let tries = 1; ; tries++) {
    const { stdout, error } = await overNetwork(repository, args)
    if (!error) return
    if (tries === PUSH_TRIES || !stdout.includes("[rejected]")) throw error
    await fetchNotes(repository, remote)
  }
}
