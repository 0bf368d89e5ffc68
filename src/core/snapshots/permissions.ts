import * as z from "zod"
import { parseJson } from "../../base/files/files"
import { groupBy } from "../../base/lists"
import type { Entry } from "../../protocol/content"
import { replaceFile, stampOf, statOf, textOf } from "./disk"
import type { Sighting } from "./working-files"

const VERSIONS_KEPT = 5
/** Fewer files than this do not say what is usual in a project. */
const SAMPLE = 100
const PLAIN = 0o644

const Version = z.object({ blob: z.string(), permissions: z.int() })
type Version = z.infer<typeof Version>
const Stored = z.object({
  version: z.literal(1),
  usual: z.int(),
  /** Oldest first. */
  files: z.array(z.tuple([z.string(), z.array(Version)])),
})
type Table = { usual: number; files: Map<string, Version[]> }
type EntriesAt = (paths: string[]) => ReadonlyMap<string, Entry> | Promise<ReadonlyMap<string, Entry>>

/** Whoever may read it may run it. */
export const executable = (permissions: number) => permissions | ((permissions & 0o444) >> 2)

const mayRun = ({ permissions }: Pick<Version, "permissions">) => (permissions & 0o100) !== 0

function permissionsOf(sightings: Sighting[]) {
  if (process.platform === "win32") return []
  return sightings.flatMap(({ path, stat }) =>
    stat?.isFile() ? { path, permissions: Number(stat.mode) & 0o7777 } : [],
  )
}

/** A tree knows only the executable bit. This knows the rest, for the few files that differ from their neighbours. */
export class Permissions {
  private cached: { stamp: string; table: Table } | null = null
  private updates: Promise<unknown> = Promise.resolve()

  constructor(private readonly file: string) {}

  async isBegun() {
    return (await this.read()) !== null
  }

  /** `sightings` are of all the content. */
  async begin(sightings: Sighting[], entriesAt: EntriesAt) {
    const alike = groupBy(permissionsOf(sightings), ({ permissions }) => permissions & 0o666)
    const [commonest] = [...alike].sort(([, a], [, b]) => b.length - a.length)
    await this.write({ usual: commonest && commonest[1].length >= SAMPLE ? commonest[0] : PLAIN, files: new Map() })
    await this.note(sightings, entriesAt)
  }

  async note(sightings: Sighting[], entriesAt: EntriesAt) {
    const seen = permissionsOf(sightings)
    const table = seen.length > 0 && (await this.read())
    if (!table) return
    const isUsual = (permissions: number) => permissions === table.usual || permissions === executable(table.usual)
    const notable = seen.filter(({ path, permissions }) => !isUsual(permissions) || table.files.has(path))
    if (notable.length === 0) return
    const entries = await entriesAt(notable.map(({ path }) => path))
    const update = () => this.add(notable, entries)
    this.updates = this.updates.then(update, update)
    await this.updates
  }

  /** Those that this version had, those of the file's last version, and what a file with no history gets. */
  async of(path: string, { blob, mode }: Entry) {
    const table = await this.read()
    const versions = table?.files.get(path) ?? []
    const own = versions.find((version) => version.blob === blob && mayRun(version) === (mode === "100755"))
    return { own: own?.permissions, last: versions.at(-1)?.permissions, usual: table?.usual ?? PLAIN }
  }

  private async add(seen: ReturnType<typeof permissionsOf>, entries: ReadonlyMap<string, Entry>) {
    const table = await this.read()
    if (!table) return
    const changed: Table["files"] = new Map()
    for (const { path, permissions } of seen) {
      const blob = entries.get(path)?.blob
      const versions = table.files.get(path) ?? []
      const last = versions.at(-1)
      if (!blob || (last?.blob === blob && last.permissions === permissions)) continue
      const isThis = (version: Version) => version.blob === blob && mayRun(version) === mayRun({ permissions })
      // A chmod that no undo can take back is meant for the file, whichever version returns.
      const earlier = last && isThis(last) ? [] : versions.filter((version) => !isThis(version))
      changed.set(path, [...earlier, { blob, permissions }].slice(-VERSIONS_KEPT))
    }
    if (changed.size > 0) await this.write({ ...table, files: new Map([...table.files, ...changed]) })
  }

  private write({ usual, files }: Table) {
    return replaceFile(this.file, JSON.stringify({ version: 1, usual, files: [...files] }))
  }

  private async read() {
    const stamp = stampOf(await statOf(this.file))
    if (this.cached?.stamp === stamp) return this.cached.table
    const stored = Stored.safeParse(parseJson(await textOf(this.file))).data
    this.cached = stored ? { stamp, table: { usual: stored.usual, files: new Map(stored.files) } } : null
    return this.cached?.table ?? null
  }
}
