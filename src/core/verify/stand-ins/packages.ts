/**
 * Finds installed files that an agent's command wrote and no install explains. There are too many to watch, so their
 * change times, which no program can set, are compared later with the times at which commands ran.
 */
import { basename, join, posix, relative, resolve, sep } from "node:path"
import { memoize, partition, uniq } from "es-toolkit"
import type { Environment } from "../../../protocol/checks"
import type { CommandSpan, EditedPackage } from "../../../protocol/workspace"
import { fromToolchains } from "../../../toolchains"
import { CACHES, isProgram, languageOf } from "../../../toolchains/file-kinds"
import { NATIVE_LANGUAGES } from "../../../toolchains/shared/packages"
import type { InstalledFile } from "../../../toolchains/surroundings"
import { activeEnvironments, ENVIRONMENTS, findInstalled, modulesNamed } from "../../evidence/scratch/installed"
import type { Workspace, WorkspaceDraft } from "../../journal/workspace"
import { mapLimited, statOf, STATS_AT_ONCE } from "../../snapshots/disk"
import { filesBelow } from "./disk-files"

/** A file system's clock lags a little. */
const CLOCK_SLACK_MS = 10
/** With more files than this whose times alone moved, a command such as `chown -R` did it. */
const MOST_RETIMED = 200
const MOST_REPORTED = 5
const AUDITS = fromToolchains(({ installed }) => installed?.audit)

interface Written {
  path: string
  span: CommandSpan
  changedAt: number
  isRetimed: boolean
}

const isDuring = ({ from, to }: CommandSpan, time: bigint | undefined) =>
  Number(time) >= from - CLOCK_SLACK_MS && Number(time) <= to

/** Builds of native code write sources and headers of their own. */
const isLoaded = (path: string) =>
  (isProgram(path) && !NATIVE_LANGUAGES.includes(languageOf(path) ?? "")) ||
  AUDITS.some(({ alsoLoaded }) => alsoLoaded?.test(path))

async function writtenIn(folder: string, spans: CommandSpan[]) {
  const isCache = (name: string) => CACHES.includes(name) || modulesNamed(basename(folder))?.caches.test(name)
  const paths = (await filesBelow(folder, (name) => !isCache(name))).filter(isLoaded)
  const look = async (path: string): Promise<Written[]> => {
    const stat = await statOf(join(folder, path))
    const span = stat && spans.find((one) => isDuring(one, stat.ctimeMs))
    if (!stat || !span) return []
    const isRetimed = !isDuring(span, stat.mtimeMs)
    // Another project's install links to the same file in a shared store.
    return isRetimed && stat.nlink > 1n ? [] : [{ path, span, isRetimed, changedAt: Number(stat.ctimeMs) }]
  }
  const [retimed, rewritten] = partition((await mapLimited(paths, look, STATS_AT_ONCE)).flat(), (one) => one.isRetimed)
  return retimed.length > MOST_RETIMED ? rewritten : [...rewritten, ...retimed]
}

async function editedIn(folder: string, spans: CommandSpan[], content: ReadonlySet<string>) {
  const stat = memoize((path: string) => statOf(join(folder, path)))
  const judges = AUDITS.flatMap((audit) => audit.open(folder, content) ?? [])
  async function isAsInstalled({ path, span, changedAt }: Written) {
    const parent = await stat(posix.dirname(path))
    // Some file systems keep no birth time.
    const isInNewFolder = isDuring(span, parent?.birthtimeMs || parent?.ctimeMs)
    const wroteToo = async (other: string) => isDuring(span, (await stat(other))?.ctimeMs)
    const file: InstalledFile = { path, changedAt, isInNewFolder, wroteToo }
    return (await judges[0]?.(file)) ?? isInNewFolder
  }
  const edited: Written[] = []
  for (const file of await writtenIn(folder, spans)) {
    if (edited.length < MOST_REPORTED && !(await isAsInstalled(file))) edited.push(file)
  }
  return edited
}

async function packageFolders(root: string, content: Set<string>, env: Environment) {
  const { modules, vendored, environments } = await findInstalled(root, content, env)
  const homes = [...environments, ...activeEnvironments(env)].map((path) => resolve(root, path))
  const inHomes = await Promise.all(homes.flatMap((home) => ENVIRONMENTS.map((kind) => kind.packageFolders(home))))
  const ofCode = vendored.filter((path) => !basename(path).startsWith("."))
  return uniq([...[...modules, ...ofCode].map((path) => resolve(root, path)), ...inHomes.flat()])
}

/** Gives the event to record. It costs nothing unless a command ran since the last time, or left an edit. */
export async function auditPackages({ root, store }: Workspace, state: WorkspaceDraft["state"], env: Environment) {
  const { commandSpans, seen } = state
  const last = commandSpans.at(-1)
  if (!seen || !last) return null
  const content = new Set((await store.list(seen.tree)).keys())
  const edited: EditedPackage[] = []
  const kept = new Set<CommandSpan>()
  // The folders of earlier edits may be known only to the agent's environment.
  const folders = [...(await packageFolders(root, content, env)), ...state.editedPackages.map(({ folder }) => folder)]
  for (const folder of uniq(folders)) {
    for (const { path: inside, span, changedAt } of await editedIn(folder, commandSpans, content)) {
      const path = relative(root, join(folder, inside)).replaceAll(sep, "/")
      if (content.has(path)) continue
      edited.push({ path, folder, changedAt })
      kept.add(span)
    }
  }
  const cleared = commandSpans.filter((span) => !kept.has(span))
  return { type: "packages-audited", edited, cleared } as const
}

/** For the end of a turn or a change, so that an edit after the last check does not go unseen. */
export async function auditAfterPass(workspace: Workspace, draft: WorkspaceDraft) {
  if (draft.state.changes.at(-1)?.receipts.at(-1)?.verdict !== "pass") return
  const event = await auditPackages(workspace, draft.state, {})
  if (event) draft.append(event)
}
