import { randomUUID } from "node:crypto"
import { mkdir } from "node:fs/promises"
import { dirname } from "node:path"
import * as z from "zod"
import { ParallaxError } from "../errors"
import { openFile } from "./files"
import { appendLines, linesOfHandle } from "./lines"
import { withLock } from "./lock"
import type { Sealer } from "./seal"
import { writeWhole } from "./write-whole"

const FORMAT = 1
const IDENTITY_BYTES = 96

const Envelope = z.object({ format: z.int(), type: z.string() })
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
    /** Writes the events so far to disk, and keeps the lock. A sketch holds no lock, and has none. */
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
  async sketch() {
    return new Draft(await this.read(), this.options.apply)
  }

  /** Locks, reads, decides and appends. What `work` appended before throwing is written too. */
  async transact<T>(work: (draft: Draft<State, Event>) => T | Promise<T>): Promise<T> {
    await mkdir(dirname(this.options.file), { recursive: true, mode: 0o700 })
    return withLock(this.options.file, async () => {
      let cursor = await this.catchUp()
      const draft: Draft<State, Event> = new Draft(cursor.state, this.options.apply, async () => {
        await this.write(cursor, draft.events.splice(0), { durable: true })
        cursor = await this.catchUp()
      })
      try {
        return await work(draft)
      } finally {
        if (draft.events.length > 0) await this.write(cursor, draft.events, { durable: false })
      }
    })
  }

  private async write(cursor: Cursor<State>, events: Event[], { durable }: { durable: boolean }) {
    const { file, compactAfterBytes = Infinity } = this.options
    const sealer = await this.options.sealer({ create: true })
    const lines = events.map((event) => sealer.seal({ format: FORMAT, ...event }))
    if (cursor.identity === "" || cursor.eventBytes > compactAfterBytes) {
      const start = sealer.seal({ format: FORMAT, type: "start", id: randomUUID(), state: cursor.state })
      await writeWhole(file, `${[start, ...lines].join("\n")}\n`, { mode: 0o600 })
    } else {
      await appendLines(file, () => lines, { durable })
    }
    await this.options.afterAppend?.(events)
  }

  private emptyCursor(identity: string): Cursor<State> {
    return { identity, offset: 0, eventBytes: 0, state: this.options.state.parse({}), damaged: 0 }
  }

  private async catchUp(): Promise<Cursor<State>> {
    const opened = await openFile(this.options.file)
    if (!opened) return (this.cursor = this.emptyCursor(""))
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
          if (record !== null) this.fold(cursor, record, line.end - line.offset)
          cursor.offset = line.end
        }
      }
      return (this.cursor = cursor)
    } finally {
      await handle.close()
    }
  }

  private fold(cursor: Cursor<State>, record: unknown, bytes: number) {
    const { file, state, event, apply } = this.options
    if ((Envelope.safeParse(record).data?.format ?? FORMAT) > FORMAT) {
      throw new ParallaxError(`${file} was written by a newer Parallax. Update this one to go on.`, "UNSUPPORTED")
    }
    const start = Start.safeParse(record).data
    const next = start ? state.safeParse(start.state).data : undefined
    const parsed = start ? undefined : event.safeParse(record).data
    if (next) cursor.state = next
    else if (parsed) cursor.state = apply(cursor.state, parsed)
    else cursor.damaged++
    if (!start) cursor.eventBytes += bytes
  }
}
