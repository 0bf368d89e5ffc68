import { join } from "node:path"
import { joinLines, splitLines } from "../../base/git"
import type { Position } from "../../protocol/head"
import { orMissing, readAsync, statOf } from "./disk"
import type { Repository } from "./repository"

const NEWLINE = 0x0a
const ENTRY = /^([0-9a-f]+) ([0-9a-f]+) [^\t\n]* (\d+) [+-]\d+\t?(.*)$/gm

const fileOf = ({ gitDir }: Repository) => join(gitDir, "logs", "HEAD")

export const reflogSize = async (repository: Repository) => Number((await statOf(fileOf(repository)))?.size ?? 0)

/** False for a commit that was collected, or that belonged to a repository which has been replaced. */
export async function hasCommit({ git }: Repository, commit: string) {
  const [answer] = splitLines(await git(["cat-file", "--batch-check"], { input: joinLines([`${commit}^{tree}`]) }))
  return answer?.split(" ")[1] === "tree"
}

/** The moves of HEAD between two readings. Moves dated `sinceSecond` or later count wherever the log cannot tell. */
export async function movesBetween(
  repository: Repository,
  from: Position | null,
  to: Position,
  sinceSecond = Infinity,
) {
  const log = ((await orMissing(readAsync(fileOf(repository)))) ?? Buffer.alloc(0)).subarray(0, to.reflogSize)
  if (from && (await continuesFrom(repository, from, log))) return entriesOf(log.subarray(from.reflogSize))

  // The log is new, or was expired or replaced. Dates can be set at will, so they only ever add to what is new.
  const entries = entriesOf(log)
  const firstNew = from
    ? entries.findLastIndex(({ commit }) => commit === from.commit) + 1
    : entries.findLastIndex(({ wasUnborn }) => wasUnborn)
  return entries.filter(({ time }, index) => (firstNew >= 0 && index >= firstNew) || time >= sinceSecond)
}

/** Whether this is still the log that was measured then. */
async function continuesFrom(repository: Repository, { commit, reflogSize }: Position, log: Buffer) {
  if (reflogSize === 0) return true
  if (log[reflogSize - 1] !== NEWLINE) return false
  const last = log.subarray(log.lastIndexOf(NEWLINE, reflogSize - 2) + 1, reflogSize)
  // Not every program that moves a branch writes to the log.
  return entriesOf(last)[0]?.commit === commit || hasCommit(repository, commit)
}

const entriesOf = (log: Buffer) =>
  [...log.toString().matchAll(ENTRY)].map(([, old = "", commit = "", time, message = ""]) => ({
    wasUnborn: /^0+$/.test(old),
    commit,
    time: Number(time),
    message,
  }))
