import { mkdir, open, rename } from "node:fs/promises"
import { dirname, join } from "node:path"
import * as z from "zod"
import { parseJson } from "../../base/files/files"
import { linesBefore, linesFrom } from "../../base/files/lines"
import { whenReleased } from "../../base/files/retry"
import { withLock } from "../../base/log/lock"
import type { Workspace } from "../../core/journal/workspace"
import { Answers, OldFiles, stillHold, take } from "./old-files"

const WRITE_CHARACTERS = 2 ** 20
const ANSWERS_FOR_STATUS = 100

/** One kind of old data, and how it becomes today's records. */
export interface Kind<Item> {
  name: string
  schema: z.ZodType<Item>
  /** The files or folders that hold it. This must be cheap: a project with no old data runs it at every command. */
  find(files: OldFiles): string[] | Promise<string[]>
  read(files: OldFiles, found: string[]): AsyncIterable<Item>
  /** A record with a key stays imported when its old file is gone. */
  keyOf(item: Item): string | undefined
}

/** The last line of an imported file. The records come before it, and take `bytes`. */
const Summary = z.object({
  format: z.literal(1),
  root: z.string(),
  bytes: z.int(),
  answers: Answers,
  unreadable: z.array(z.string()),
})

/**
 * The imported records of one kind: a file in the workspace's history, made on first use and again when the old files
 * change. It is replaced whole and under a lock, so neither a kill nor a second process can lose or double a record.
 */
export class Collection<Item> {
  private readonly file: string

  constructor(
    private readonly workspace: Workspace,
    private readonly kind: Kind<Item>,
  ) {
    this.file = join(workspace.paths.own, "imported", `${kind.name}.jsonl`)
  }

  async *items(): AsyncGenerator<Item> {
    yield* (await this.update()) ? this.stored() : this.fromOldFiles(new OldFiles())
  }

  all(limit?: number) {
    return take(this.items(), limit)
  }

  /**
   * Every status asks this, so while all is well it checks only the first answers. The folders' listings are among
   * those, which tell of new files. An edit to one of thousands is seen when the records are next read.
   */
  async unreadable() {
    const stored = await this.summary()
    if (stored?.unreadable.length === 0 && (await this.isCurrent(stored, ANSWERS_FOR_STATUS))) return []
    const summary = await this.update()
    if (summary) return summary.unreadable
    const files = new OldFiles()
    await take(this.fromOldFiles(files))
    return [...files.unreadable]
  }

  /** Undefined where nothing may or can be stored. The old files are then read in place. */
  private async update() {
    const stored = await this.summary()
    if (await this.isCurrent(stored)) return stored
    const hasOldData = stored !== undefined || (await this.kind.find(new OldFiles())).length > 0
    if (!hasOldData || !(await this.workspace.isUsed())) return undefined
    try {
      // As before any write to the history, this makes sure that it is this folder's.
      await this.workspace.sealer({ create: true })
      await mkdir(dirname(this.file), { recursive: true, mode: 0o700 })
      return await withLock(this.file, async (lock) => {
        if (!(await this.isCurrent(await this.summary()))) await this.write(join(lock.folder, "next"))
        return this.summary()
      })
    } catch {
      // A full or read-only disk must not hide the old data, or stand in the way of new work.
      return undefined
    }
  }

  private async isCurrent(summary: z.infer<typeof Summary> | undefined, answers?: number) {
    return summary?.root === this.workspace.root && stillHold(summary.answers.slice(0, answers))
  }

  private async summary() {
    for await (const { text, offset } of linesBefore(this.file)) {
      const summary = Summary.safeParse(parseJson(text)).data
      return summary?.bytes === offset ? summary : undefined
    }
  }

  private async *stored() {
    for await (const { text } of linesFrom(this.file)) {
      const { success, data } = this.kind.schema.safeParse(parseJson(text))
      if (success) yield data
    }
  }

  /** What the old files hold now, and then what only an earlier import still has. */
  private async *fromOldFiles(files: OldFiles) {
    const { kind } = this
    const keys = new Set<string | undefined>()
    for await (const item of kind.read(files, await kind.find(files))) {
      keys.add(kind.keyOf(item))
      yield item
    }
    for await (const item of this.stored()) {
      const key = kind.keyOf(item)
      if (key !== undefined && !keys.has(key)) yield item
    }
  }

  /** `draft` lies in the lock's folder, so the next holder clears away what a killed one left. */
  private async write(draft: string) {
    const files = new OldFiles()
    const handle = await open(draft, "a", 0o600)
    try {
      let pending = ""
      for await (const item of this.fromOldFiles(files)) {
        pending += `${JSON.stringify(item)}\n`
        if (pending.length < WRITE_CHARACTERS) continue
        await handle.appendFile(pending)
        pending = ""
      }
      await handle.appendFile(pending)
      const { size: bytes } = await handle.stat()
      const { root } = this.workspace
      const summary = { format: 1, root, bytes, answers: files.answers, unreadable: [...files.unreadable] }
      await handle.appendFile(`${JSON.stringify(summary)}\n`)
      await handle.sync()
    } finally {
      await handle.close()
    }
    await whenReleased(() => rename(draft, this.file))
  }
}
