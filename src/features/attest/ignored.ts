import { uniq } from "es-toolkit"
import { ParallaxError } from "../../base/errors"
import { splitNul } from "../../base/git"
import type { EvidenceContext } from "../../core/evidence"
import { ScratchRuns } from "../../core/evidence/scratch-runs"
import { isDependencyFolder, isInCache } from "../../core/snapshots/dependencies"
import { mapLimited } from "../../core/snapshots/disk"
import { isPrivate } from "../../core/snapshots/paths"
import type { Repository } from "../../core/snapshots/repository"
import type { Check } from "../../protocol/checks"
import { fileKind } from "../../toolchains/file-kinds"

const NEVER_READ = /(^|\/)(\.(idea|vscode|opencode)\/|Thumbs\.db$)/

/** What a check might read beside the content: ignored files and data that checks wrote, but no dependency or build. */
export async function ignoredInputs({ git }: Repository, root: string, outputs: Set<string>) {
  const listed = splitNul(await git(["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"]))
  // Git names a folder that holds only ignored files, and those files as well.
  const innermost = listed.filter((path, index) => !path.endsWith("/") || !listed[index + 1]?.startsWith(path))
  const inputs = await mapLimited(innermost, async (path) => {
    const isFolder = path.endsWith("/")
    if (isPrivate(path) || isInCache(path) || NEVER_READ.test(path)) return []
    if (["output", "docs"].includes(fileKind(isFolder ? `${path}file` : path))) return []
    return (await isDependencyFolder(root, isFolder ? path.slice(0, -1) : path)) ? [] : [path]
  })
  return uniq([...inputs.flat(), ...[...outputs].filter((path) => fileKind(path) === "data")])
}

/** The first of `checks` that does not pass in a copy of `tree` that lacks `ignored`. */
export async function failsWithout(context: EvidenceContext, tree: string, checks: Check[], ignored: string[]) {
  const { store } = context
  // A scratch copy is given ignored settings such as `.env`, unless they are named as content.
  const blank = { mode: "100644", blob: await store.write(Buffer.alloc(0)) } as const
  const named = ignored.filter((path) => !path.endsWith("/")).map((path) => [path, blank] as const)
  const scratchRuns = new ScratchRuns(context, [await store.overlay(tree, new Map(named))])
  scratchRuns.leavesOutIgnoredCode = true
  const onDisk = await store.snapshot()
  for (const check of checks) {
    if (await scratchRuns.passesAlone(tree, check, onDisk.tree)) continue
    const obstacle = scratchRuns.policy.explain()
    if (obstacle) throw new ParallaxError(`The commit could not be checked alone. ${obstacle}`, "ESCALATE")
    return check
  }
  return null
}
