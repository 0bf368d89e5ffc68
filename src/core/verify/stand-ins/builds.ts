/** Tests may load ignored build output. It is built before them, and where that may not be enough, a copy decides. */
import { join, posix } from "node:path"
import { escapeRegExp, uniq, uniqBy } from "es-toolkit"
import { isWithin } from "../../../base/files/paths"
import { some } from "../../../base/words"
import type { Check } from "../../../protocol/checks"
import { fromToolchains } from "../../../toolchains"
import { fileKind, languageOf } from "../../../toolchains/file-kinds"
import { projectOf } from "../../../toolchains/project"
import type { LoadedOutput } from "../../../toolchains/surroundings"
import type { ProjectFiles } from "../../../toolchains/toolchain"
import { ScratchRuns } from "../../evidence/scratch-runs"
import { lacksBuild } from "../../evidence/scratch/builds"
import { nameOfCheck, whyItFailed } from "../../evidence/wording"
import { mapLimited, statOf, STATS_AT_ONCE } from "../../snapshots/disk"
import { filesBelow } from "./disk-files"
import type { Doubt, Passed } from "./types"

const BUILDS = fromToolchains(({ builds }) => builds)
const OUTPUT_OF_ANY_BUILD = ["bin", "build", "dist", "out"]

export interface Output extends LoadedOutput {
  isOnDisk: boolean
}

export const stepsFor = (outputs: LoadedOutput[]) =>
  uniqBy(
    outputs.flatMap(({ steps }) => steps ?? []),
    ({ id }) => id,
  )

/** Folders of the root whose paths the tests spell out, whatever made them. */
async function namedByTests(root: string, files: ProjectFiles): Promise<LoadedOutput[]> {
  const isIgnored = async (folder: string) =>
    (await statOf(join(root, folder)))?.isDirectory() && !files.paths.some((path) => isWithin(folder, path))
  const found = await mapLimited(OUTPUT_OF_ANY_BUILD, async (folder) => ((await isIgnored(folder)) ? [folder] : []))
  const folders = found.flat()
  const tests = folders.length > 0 ? files.paths.filter((path) => languageOf(path) && fileKind(path) === "test") : []
  const texts = await mapLimited(tests, (path) => files.read(path))
  const pathOf = (folder: string) => new RegExp(`(["']|\\./)${escapeRegExp(folder)}/|[,/] *["']${folder}["'] *[,/]`)
  return folders.filter((folder) => texts.some((text) => pathOf(folder).test(text ?? ""))).map((folder) => ({ folder }))
}

/** The ignored output that the checks load, in the order in which it is built. */
export async function findLoadedOutput(root: string, files: ProjectFiles, checks: Check[]): Promise<Output[]> {
  if (checks.length === 0) return []
  const known = await Promise.all(
    BUILDS.map(async (builds) => (await builds.loadedBy?.(checks, projectOf(files))) ?? []),
  )
  const outputs = uniqBy([...known.flat(), ...(await namedByTests(root, files))], ({ folder }) => folder)
  return mapLimited(outputs, async (one) => ({ ...one, isOnDisk: (await statOf(join(root, one.folder))) !== null }))
}

/** An incremental build keeps a file that was edited by hand, and the output of a source that is gone. */
async function mayBeStale({ folder, steps }: Output, passed: Passed, lostSource: boolean) {
  const dir = join(passed.context.root, folder)
  const paths = (await statOf(dir))?.isFile() ? ["."] : await filesBelow(dir)
  const stats = await mapLimited(paths, (path) => statOf(join(dir, path)), STATS_AT_ONCE)
  const leftOver = stats.map((stat) => Number(stat?.ctimeMs)).filter((time) => time < passed.startedAt)
  if (leftOver.length === 0) return false
  const wasBuilt = steps !== undefined || leftOver.length < stats.length
  return !wasBuilt || lostSource || leftOver.some((time) => time >= passed.workBeganAt)
}

export async function doubtOutput(passed: Passed): Promise<Doubt[]> {
  const { context, job, runs, files } = passed
  const present = new Set(job.outputs.length > 0 ? files.paths : [])
  const lostSource = job.files.some((path) => !present.has(path) && fileKind(path) === "source")
  const doubted: Output[] = []
  for (const output of job.outputs) if (await mayBeStale(output, passed, lostSource)) doubted.push(output)
  const folders = uniq(doubted.map(({ folder }) => folder))
  if (folders.length === 0) return []

  // The present content may run with the user's rights, as it just has.
  const scratchRuns = new ScratchRuns({ ...context, mayRunUnconfined: () => Promise.resolve(true) }, [job.subject])
  const doubt = { file: folders[0], about: [folders, job.subject] }
  for (const { check } of runs.filter(({ verdict }) => verdict === "pass")) {
    const clean = await scratchRuns.runAlone(job.subject, check, job.subject)
    if (clean.verdict === "pass") continue
    const isUnbuilt = doubted.some(({ steps }) => !steps)
    const lacksIt =
      isUnbuilt && clean.output.includes(posix.basename(folders[0] ?? "")) && (await lacksBuild(clean, folders, files))
    if (lacksIt || (await scratchRuns.runWithIgnored(job.subject, check))?.verdict === "pass") {
      const wayOut = isUnbuilt ? "Have the check build it" : "Delete it and verify again"
      const message = `${nameOfCheck(check)} passes only with what lies in ${some(folders)}, which git ignores. In a clean copy it fails: ${whyItFailed(clean)}. ${wayOut}.`
      return [{ ...doubt, kind: "not-covered", blocking: true, message }]
    }
    const message = `Could not tell whether ${some(folders)} is of the present code, since ${nameOfCheck(check)} does not pass in a scratch copy: ${whyItFailed(clean)}. Delete it and verify again.`
    return [{ ...doubt, kind: "could-not-tell", blocking: true, message }]
  }
  return []
}
