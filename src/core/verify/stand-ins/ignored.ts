/** Does a pass rest on what an agent wrote to ignored files? A copy that has them as they were shows it. */
import { join, posix } from "node:path"
import { pathsOf } from "../../../base/lists"
import { some } from "../../../base/words"
import { commandLine } from "../../../protocol/checks"
import { type Entry, NOT_STORED, sameEntry } from "../../../protocol/content"
import type { IgnoredWrite } from "../../../protocol/workspace"
import { fromToolchains } from "../../../toolchains"
import { fileKind, isThirdParty } from "../../../toolchains/file-kinds"
import { projectOf } from "../../../toolchains/project"
import { isLoadedUnasked } from "../../change/alerts"
import { ScratchRuns } from "../../evidence/scratch-runs"
import { nameOfCheck } from "../../evidence/wording"
import { mapLimited, statOf } from "../../snapshots/disk"
import { mentionedAmong } from "./disk-files"
import type { Doubt, Passed } from "./types"

const GENERATORS = fromToolchains((toolchain) => toolchain.builds?.generators?.bind(toolchain.builds))

const namesOf = (path: string) => [
  posix.basename(path).split(".").find(Boolean) ?? "",
  posix.basename(posix.dirname(path)),
]

/** Those that are still there, that the check did not write itself, and that anything can be seen to lead to. */
export async function suspectsAmong(writes: IgnoredWrite[], { context, files, job, startedAt }: Passed) {
  if (writes.length === 0) return []
  const content = await context.store.list(job.seen.tree)
  const blobs = new Set([...content.values()].map(({ blob }) => blob))
  const standing = await mapLimited(writes, async (write) => {
    const { path, base } = write
    // An alert speaks for an installed package.
    if (content.has(path) || isThirdParty(path)) return []
    const [now, stat] = await Promise.all([context.store.capture(path), statOf(join(context.root, path))])
    if (!now || sameEntry(base, now) || Number(stat?.ctimeMs) >= startedAt) return []
    // Such as `.env` from `.env.example`.
    const isFromTemplate = !base && fileKind(path) === "data" && blobs.has(now.blob)
    return isFromTemplate ? [] : [{ ...write, agent: now }]
  })
  const mentioned = await mentionedAmong(files, pathsOf(standing.flat()).flatMap(namesOf))
  return standing
    .flat()
    .filter(({ path }) => isLoadedUnasked(path) || namesOf(path).some((name) => mentioned.has(name)))
}

export async function doubtIgnoredWrites(passed: Passed, suspects: IgnoredWrite[]): Promise<Doubt[]> {
  const [first] = suspects
  if (!first) return []
  const { job, runs, files } = passed
  // An old version may hold a secret that is no longer on disk, and so would not be hidden.
  const context = { ...passed.context, logFile: undefined }
  const treeWith = (version: (write: IgnoredWrite) => Entry | null) => {
    const stored = (entry: Entry | null) => (entry?.mode === NOT_STORED ? null : entry)
    return context.store.overlay(job.subject, new Map(suspects.map((write) => [write.path, stored(version(write))])))
  }
  const [asTheyWere, asTheyAre] = [await treeWith(({ base }) => base), await treeWith(({ agent }) => agent)]
  const scratchRuns = new ScratchRuns(context, [asTheyWere, asTheyAre])
  const generators = (await Promise.all(GENERATORS.map((find) => find(pathsOf(suspects), projectOf(files))))).flat()
  const allowed = generators.filter((step) => context.mayRun?.(commandLine(step)) ?? true)

  const names = some(pathsOf(suspects))
  const doubt = { file: first.path, blocking: true, about: suspects }
  for (const { check } of runs.filter(({ verdict }) => verdict === "pass")) {
    if ((await scratchRuns.runAfresh(asTheyWere, check)).verdict === "pass") continue
    if (allowed.length > 0 && (await scratchRuns.runAfresh(asTheyWere, check, allowed)).verdict === "pass") continue
    const wayOut = "Git ignores that, so no other clone has it. Undo it, or have git track it."
    if ((await scratchRuns.runAfresh(asTheyAre, check)).verdict === "pass") {
      const message = `${nameOfCheck(check)} passes only with what the agent wrote to ${names}. ${wayOut}`
      return [{ ...doubt, kind: "not-covered", message }]
    }
    const why = scratchRuns.policy.explain() ?? "The check does not pass in a scratch copy."
    const message = `Could not tell whether ${nameOfCheck(check)} needs what the agent wrote to ${names}. ${wayOut} ${why}`
    return [{ ...doubt, kind: "could-not-tell", message }]
  }
  return []
}
