import { randomUUID } from "node:crypto"
import { mkdir, open, rename } from "node:fs/promises"
import { dirname, join } from "node:path"
import * as z from "zod"
import { ParallaxError } from "../errors"
import { openFile } from "../files/files"
import { appendLines, linesOfHandle } from "../files/lines"
import { whenReleased } from "../files/retry"
import { type HeldLock, withLock } from "./lock"
import type { Sealer } from "./seal"

const FORMAT = 1
const IDENTITY_BYTES = 96

/** On each line of several that are written together. None of them counts until the last is there. */
const Batch = z.object({ id: z.string(), last: z.boolean() })
const Envelope = z.object({ format: z.int(), type: z.string(), batch: Batch.optional().catch(undefined) })
const Start = z.object({ type: z.literal("start"), state: z.unknown() })

export interface EventLogOptions<State, Event> {
  file: string
  sealer(options: { create: boolean }): Promise<Sealer>
  /** Parsing `{}` gives the state of an empty log. */
  state: z.ZodType<State>
  event: z.ZodType<Event>
  apply: (state: State, event: Event) => State
  /** Past this many bytes of events, the log starts again from one line that holds the state. */
  compactAfterBytes?: number
  /** Runs under the lock, once the events are written. */
  afterAppend?: (events: Event[]) => Promise<void>
}

/** Events applied to a state, and not yet written. */
export class Draft<State, Event> {
  readonly events: Event[] = []

  constructor(
    public state: State,
    private readonly apply: (state: State, event: Event) => State,
    /** Writes the events so far to disk, and keeps the lock. A preview holds no lock, and has none. */
    readonly flush: (() => Promise<void>) | null = null,
  ) {}

  append(...events: Event[]) {
    for (const event of events) this.state = this.apply(this.state, event)
    this.events.push(...events)
  }
}

interface Cursor<State> {
  /** The log's first bytes, which change when it is compacted or replaced. */
  identity: string
  offset: number
  eventBytes: number
  state: State
  damaged: number
  /** The records of a batch whose last line has not been read. */
  unfinished: { id: string; records: unknown[] } | null
}

/** An append-only log of sealed events that several processes share, and the state that it folds to. */
export class EventLog<State, Event extends { type: string }> {
  private cursor: Cursor<State>

  constructor(private readonly options: EventLogOptions<State, Event>) {
    this.cursor = this.emptyCursor("")
  }

  /** Lines that were skipped at the last reading. */
  get damagedLines() {
    return this.cursor.damaged
  }

  /** Folds what was appended since the last reading. */
  async read(): Promise<State> {
    return (await this.catchUp()).state
  }

  /** A draft to reason with, which is never written. */
  async preview() {
    return new Draft(await this.read(), this.options.apply)
  }

  /** Locks, reads, decides and appends, all or none. What `work` appended before throwing is written too. */
  async transact<T>(work: (draft: Draft<State, Event>) => T | Promise<T>): Promise<T> {
    await mkdir(dirname(this.options.file), { recursive: true, mode: 0o700 })
    return withLock(this.options.file, async (lock) => {
      let cursor = await this.catchUp()
      const draft: Draft<State, Event> = new Draft(cursor.state, this.options.apply, async () => {
        await this.write(lock, cursor, draft.events.splice(0), { durable: true })
        cursor = await this.catchUp()
      })
      try {
        return await work(draft)
      } finally {
        if (draft.events.length > 0) await this.write(lock, cursor, draft.events, { durable: false })
      }
    })
  }

  private async write(lock: HeldLock, cursor: Cursor<State>, events: Event[], { durable }: { durable: boolean }) {
    const { file, compactAfterBytes = Infinity } = this.options
    const sealer = await this.options.sealer({ create: true })
    const lines = recordsOf(events).map((record) => sealer.seal(record))
    this.requireLock(lock)
    if (cursor.identity === "" || cursor.eventBytes > compactAfterBytes) {
      const start = sealer.seal({ format: FORMAT, type: "start", id: randomUUID(), state: cursor.state })
      await this.replace(lock, [start, ...lines])
      if (durable) await syncFolder(dirname(file))
    } else {
      await appendLines(file, () => lines, { durable })
      // Had the lock gone meanwhile, its next holder might have compacted the log without these lines.
      this.requireLock(lock)
    }
    await this.options.afterAppend?.(events)
  }

  /** The new log comes out of the lock's own folder, so one who lost the lock cannot put it over another's events. */
  private async replace(lock: HeldLock, lines: string[]) {
    const next = join(lock.folder, "next")
    try {
      const handle = await open(next, "w", 0o600)
      try {
        await handle.writeFile(`${lines.join("\n")}\n`)
        await handle.sync()
      } finally {
        await handle.close()
      }
      await whenReleased(() => rename(next, this.options.file))
    } catch (error) {
      this.requireLock(lock)
      throw error
    }
  }

  private requireLock(lock: HeldLock) {
    if (lock.isHeld()) return
    throw new ParallaxError(
      `The lock on ${this.options.file} was removed while this process held it, so its last step may not be recorded. Try again.`,
      "CONFLICT",
    )
  }

  private emptyCursor(identity: string): Cursor<State> {
    return { identity, offset: 0, eventBytes: 0, state: this.options.state.parse({}), damaged: 0, unfinished: null }
  }

  private async catchUp(): Promise<Cursor<State>> {
    const opened = await openFile(this.options.file)
    if (!opened) {
      this.cursor = this.emptyCursor("")
      return this.cursor
    }
    const { handle, size } = opened
    try {
      const known = this.cursor
      const head = await handle.read(Buffer.alloc(IDENTITY_BYTES), 0, IDENTITY_BYTES, 0)
      const identity = head.buffer.toString("latin1", 0, head.bytesRead)
      const cursor = identity === known.identity && size >= known.offset ? { ...known } : this.emptyCursor(identity)
      if (size > cursor.offset) {
        const sealer = await this.options.sealer({ create: false })
        for await (const line of linesOfHandle(handle, cursor.offset)) {
          const record = line.text ? sealer.open(line.text) : null
          // A last line that does not open may still be on its way.
          if (record === undefined && !line.whole) break
          if (record !== null) this.take(cursor, record, line.end - line.offset)
          cursor.offset = line.end
        }
      }
      this.cursor = cursor
      return cursor
    } finally {
      await handle.close()
    }
  }

  /** Folds a line's record, or holds it back until its batch is whole. */
  private take(cursor: Cursor<State>, record: unknown, bytes: number) {
    const envelope = Envelope.safeParse(record).data
    if (envelope && envelope.format > FORMAT) {
      throw new ParallaxError(
        `${this.options.file} was written by a newer Parallax. Update this one to go on.`,
        "UNSUPPORTED",
      )
    }
    if (envelope?.type !== "start") cursor.eventBytes += bytes
    if (!envelope) {
      cursor.damaged++
      return
    }
    const { batch } = envelope
    const { unfinished } = cursor
    const continues = unfinished !== null && unfinished.id === batch?.id
    // Its writer was killed or ran out of space, and another has written since.
    if (unfinished && !continues) cursor.damaged += unfinished.records.length
    const records = continues ? [...unfinished.records, record] : [record]
    cursor.unfinished = batch && !batch.last ? { id: batch.id, records } : null
    if (!cursor.unfinished) for (const one of records) this.fold(cursor, one)
  }

  private fold(cursor: Cursor<State>, record: unknown) {
    const { state, event, apply } = this.options
    const start = Start.safeParse(record).data
    const next = start ? state.safeParse(start.state).data : undefined
    const parsed = start ? undefined : event.safeParse(record).data
    if (next) cursor.state = next
    else if (parsed) cursor.state = apply(cursor.state, parsed)
    else cursor.damaged++
  }
}

/** For a log of any kind. */
export async function countDamagedLines(file: string, sealer: EventLogOptions<never, never>["sealer"]) {
  const log = new EventLog({ file, sealer, state: z.object({}), event: Envelope, apply: (state) => state })
  await log.read()
  return log.damagedLines
}

function recordsOf(events: object[]) {
  if (events.length === 1) return [{ format: FORMAT, ...events[0] }]
  const id = randomUUID().slice(0, 8)
  return events.map((event, index) => ({ format: FORMAT, ...event, batch: { id, last: index === events.length - 1 } }))
}

/** Makes a rename outlast a power cut. Windows and some file systems have no such call. */
async function syncFolder(folder: string) {
  const handle = await open(folder).catch(() => null)
  await handle?.sync().catch(() => {})
  await handle?.close()
}
