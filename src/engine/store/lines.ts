import { type FileHandle, mkdir, open } from "node:fs/promises"
import { dirname } from "node:path"
import { unlessMissing } from "./files"

const NEWLINE = 0x0a
const CHUNK = 64 * 1024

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

function lineOf(parts: Buffer[], offset: number, whole: boolean): Line {
  const bytes = Buffer.concat(parts)
  return { offset, end: offset + bytes.length + Number(whole), text: bytes.toString("utf8").trimEnd(), whole }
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
  let parts: Buffer[] = []
  for (let position = start; ;) {
    let chunk = await readAt(handle, position, CHUNK)
    if (chunk.length === 0) break
    position += chunk.length
    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE)) {
      const line = lineOf([...parts, chunk.subarray(0, at)], offset, true)
      yield line
      offset = line.end
      parts = []
      chunk = chunk.subarray(at + 1)
    }
    if (chunk.length > 0) parts.push(chunk)
  }
  if (parts.length > 0) yield lineOf(parts, offset, false)
}

/** The non-blank lines from `start` on. A missing file has none. */
export async function* linesFrom(file: string, start = 0): AsyncGenerator<Line> {
  const handle = await unlessMissing(open(file, "r"))
  if (!handle) return
  try {
    for await (const line of linesOfHandle(handle, start)) if (line.text) yield line
  } finally {
    await handle.close()
  }
}

/** The non-blank lines that begin before `before`, last first, reading no more of the file than is asked for. */
export async function* linesBefore(file: string, before = Infinity): AsyncGenerator<Line> {
  const handle = await unlessMissing(open(file, "r"))
  if (!handle) return
  try {
    let position = Math.min(before, (await handle.stat()).size)
    let parts: Buffer[] = []
    let whole = false
    while (position > 0) {
      const length = Math.min(CHUNK, position)
      position -= length
      let chunk = await readAt(handle, position, length)
      for (let at = chunk.lastIndexOf(NEWLINE); at !== -1; at = chunk.lastIndexOf(NEWLINE)) {
        const line = lineOf([chunk.subarray(at + 1), ...parts], position + at + 1, whole)
        if (line.text) yield line
        parts = []
        whole = true
        chunk = chunk.subarray(0, at)
      }
      parts.unshift(chunk)
    }
    const first = lineOf(parts, 0, whole)
    if (first.text) yield first
  } finally {
    await handle.close()
  }
}
