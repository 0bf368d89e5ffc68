import { join } from "node:path"
import { setImmediate as nextTurn } from "node:timers/promises"
import { chunk, range, sumBy } from "es-toolkit"
import { sha256 } from "../../../base/hash"
import type { Workspace } from "../../../core/journal/workspace"
import { mapLimited, replaceFile, textOf } from "../../../core/snapshots/disk"
import type { IndexReport } from "../../../protocol/codemap"
import { type Entry, NOT_STORED, SYMLINK } from "../../../protocol/content"
import { emptyOutline, isMapped, type Outline } from "./outline"
import { outlineOf } from "./parsers"

const INDEX_FORMAT = 1
/** An edit rewrites one of these, and a first index that is cut off keeps those that it finished. */
const SHARDS = 16
// @cutoff bytes: A file for the code map. It is left out, and `parallax code index` names it
const LARGEST_FILE = 512 * 1024
const READ_AT_ONCE = 200

type Shard = Map<string, { blob: string; outline: Outline }>

const checksumOf = (json: string) => `${INDEX_FORMAT} ${sha256(json)}`

const shardOf = (path: string) => sumBy(path.split(""), (char) => char.charCodeAt(0)) % SHARDS

/**
 * The outline of every mapped file. Each is stored with the id of the content that it came from, so processes need no
 * lock: whatever one of them wrote is right for that content, and is passed over for any other.
 */
export class OutlineStore {
  private shards: Shard[] | null = null

  constructor(private readonly workspace: Workspace) {}

  get outlines(): Map<string, Outline> {
    const all = (this.shards ?? []).flatMap((shard) => [...shard])
    return new Map(all.map(([path, { outline }]) => [path, outline]))
  }

  /** Parses those of `files` that changed, and forgets all others. */
  async update(files: ReadonlyMap<string, Entry>, force: boolean): Promise<IndexReport> {
    const places = range(SHARDS)
    this.shards ??= await mapLimited(places, (place) => this.load(place))
    const wanted = places.map(() => new Map<string, Entry>())
    for (const [path, entry] of files)
      if (isMapped(path) && entry.mode !== SYMLINK) wanted[shardOf(path)]?.set(path, entry)

    let [indexed, removed] = [0, 0]
    for (const [place, shard] of this.shards.entries()) {
      const changed = [...(wanted[place] ?? [])].filter(([path, { blob }]) => force || shard.get(path)?.blob !== blob)
      const gone = [...shard.keys()].filter((path) => !wanted[place]?.has(path))
      if (changed.length + gone.length === 0) continue
      for (const path of gone) shard.delete(path)
      for (const batch of chunk(changed, READ_AT_ONCE)) await this.parse(batch, shard)
      const json = JSON.stringify([...shard])
      await replaceFile(this.fileOf(place), `${checksumOf(json)}\n${json}`)
      indexed += changed.length
      removed += gone.length
    }
    const outlines = [...this.outlines]
    return {
      files: outlines.length,
      symbols: sumBy(outlines, ([, { definitions }]) => definitions.length),
      indexed,
      unchanged: outlines.length - indexed,
      removed,
      problems: outlines
        .flatMap(([file, { problem }]) => (problem ? { file, cause: problem } : []))
        .sort((a, b) => (a.file < b.file ? -1 : 1)),
    }
  }

  private async parse(files: [string, Entry][], shard: Shard) {
    const stored = files.filter(([, { mode }]) => mode !== NOT_STORED).map(([, { blob }]) => blob)
    const contents = await this.workspace.store.readMany(stored)
    for (const [path, { blob }] of files) {
      const bytes = contents.get(blob)
      const outline =
        bytes && bytes.length <= LARGEST_FILE
          ? await outlineOf(path, new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n"))
          : emptyOutline("is over 512 KB, or cannot be read")
      // The parser's names are slices that would keep the whole source in memory.
      shard.set(path, { blob, outline: structuredClone(outline) })
      await nextTurn()
    }
  }

  /** All of it can be worked out again, so a damaged file, or one of another format, reads as no file. */
  private async load(place: number): Promise<Shard> {
    const [sum, json = ""] = (await textOf(this.fileOf(place))).split("\n", 2)
    return new Map(sum === checksumOf(json) ? (JSON.parse(json) as Shard) : [])
  }

  private fileOf(place: number) {
    return join(this.workspace.paths.own, "codemap", `${place}.index`)
  }
}
