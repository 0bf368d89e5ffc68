import { type FileHandle, mkdir, open } from "node:fs/promises"
import { dirname } from "node:path"
import { LIMITS } from "../limits"
import { openFile } from "./files"

const NEWLINE = 0x0a
const CHUNK = 64 * 1024
/** Stands for a line past the limit. It is no JSON, so every reader counts the line as damaged. */
const TOO_LONG = "(too long to read)"

export interface Line {
  offset: number
  /** The offset of the next line. */
  end: number
  text: string
  /** False for a last line with no newline: it is being written, or its writer was killed. */
  whole: boolean
}

async function readAt(handle: FileHandle, position: number, length: number) {
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, position)
  return buffer.subarray(0, bytesRead)
}

/** Gathers a line's bytes, and past the limit only counts them. */
class Pieces {
  size = 0
  private parts: Buffer[] = []

  constructor(private readonly direction: "forwards" | "backwards") {}

  add(part: Buffer) {
    this.size += part.length
    if (this.size > LIMITS.logLine) this.parts = []
    else this.parts.push(part)
  }

  take(offset: number, whole: boolean): Line {
    const { parts, size } = this
    this.parts = []
    this.size = 0
    if (this.direction === "backwards") parts.reverse()
    const text = size > LIMITS.logLine ? TOO_LONG : Buffer.concat(parts).toString("utf8").trimEnd()
    return { offset, end: offset + size + Number(whole), text, whole }
  }
}

/** Appends after closing a torn last line, so that the damage stays on that line. The caller holds the lock. */
export async function appendLines(file: string, linesAt: (offset: number) => string[], { durable = false } = {}) {
  await mkdir(dirname(file), { recursive: true })
  const handle = await open(file, "a+")
  try {
    const { size } = await handle.stat()
    const mend = size > 0 && (await readAt(handle, size - 1, 1))[0] !== NEWLINE ? "\n" : ""
    await handle.appendFile(`${mend}${linesAt(size + mend.length).join("\n")}\n`)
    if (durable) await handle.datasync()
  } finally {
    await handle.close()
  }
}

export async function* linesOfHandle(handle: FileHandle, start: number): AsyncGenerator<Line> {
  let offset = start
  const pieces = new Pieces("forwards")
  for (let position = start; ;) {
    let chunk = await readAt(handle, position, CHUNK)
    if (chunk.length === 0) break
    position += chunk.length
    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE)) {
      pieces.add(chunk.subarray(0, at))
      const line = pieces.take(offset, true)
      yield line
      offset = line.end
      chunk = chunk.subarray(at + 1)
    }
    pieces.add(chunk)
  }
  if (pieces.size > 0) yield pieces.take(offset, false)
}

/** The non-blank lines from `start` on. A missing file has none. */
export async function* linesFrom(file: string, start = 0): AsyncGenerator<Line> {
  const handle = (await openFile(file))?.handle
  if (!handle) return
  try {
    for await (const line of linesOfHandle(handle, start)) if (line.text) yield line
  } finally {
    await handle.close()
  }
}

/** The non-blank lines that begin before `before`, last first, reading no more of the file than is asked for. */
export async function* linesBefore(file: string, before = Infinity): AsyncGenerator<Line> {
  const opened = await openFile(file)
  if (!opened) return
  const { handle, size } = opened
  try {
    let position = Math.min(before, size)
    const pieces = new Pieces("backwards")
    let whole = false
    while (position > 0) {
      const length = Math.min(CHUNK, position)
      position -= length
      let chunk = await readAt(handle, position, length)
      for (let at = chunk.lastIndexOf(NEWLINE); at !== -1; at = chunk.lastIndexOf(NEWLINE)) {
        pieces.add(chunk.subarray(at + 1))
        const line = pieces.take(position + at + 1, whole)
        if (line.text) yield line
        whole = true
        chunk = chunk.subarray(0, at)
      }
      pieces.add(chunk)
    }
    const first = pieces.take(0, whole)
    if (first.text) yield first
  } finally {
    await handle.close()
  }
}
