import { readdirSync, realpathSync, statSync } from "node:fs"
import { attempt } from "es-toolkit"
import * as z from "zod"
import { hasCode } from "../../base/errors"
import { decode } from "../../base/files/decode"
import { parseJson, readBytes } from "../../base/files/files"
import { linesBefore, linesFrom } from "../../base/files/lines"
import { digest } from "../../base/hash"

const MAX_BYTES = 32 * 2 ** 20

/** Only Parallax writes this field into a receipt. */
export const isOwnLine = (text: string) => text.includes('"format":')

/** One thing that an import asked of the disk. While every answer stays the same, the import is up to date. */
const Question = z.union([
  z.object({ stat: z.string() }),
  z.object({ realpath: z.string() }),
  z.object({ folder: z.string(), suffix: z.string() }),
  z.object({ ledger: z.string(), oldBytes: z.int() }),
])
type Question = z.infer<typeof Question>

export const Answers = z.array(z.tuple([Question, z.string().nullable()]))
type Answers = z.infer<typeof Answers>

// These run for each old file at every command, where a trip through the thread pool would cost more than the call.
function stampOf(file: string) {
  const [error, stats] = attempt(() => statSync(file, { throwIfNoEntry: false }))
  if (stats) return `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`
  return hasCode(error, "EACCES", "EPERM") ? "forbidden" : null
}

const realPathOf = (path: string) => attempt(() => realpathSync.native(path))[1]

/** Null for a folder that cannot be listed. */
function namesIn(folder: string, suffix: string) {
  const [error, names] = attempt(() => readdirSync(folder))
  if (names) return names.filter((name) => name.endsWith(suffix)).sort()
  return hasCode(error, "ENOENT", "ENOTDIR") ? [] : null
}

/** Parallax appends to the ledger that 1.0 began, so only the two lines where theirs ends can tell of a change. */
async function seamOf(ledger: string, oldBytes: number) {
  const [lastOld] = await take(linesBefore(ledger, oldBytes), 1)
  const [next] = await take(linesFrom(ledger, oldBytes), 1)
  return digest([lastOld?.text, !next || isOwnLine(next.text)])
}

export async function take<T>(items: AsyncIterable<T>, limit = Infinity) {
  const taken: T[] = []
  for await (const item of items) {
    taken.push(item)
    if (taken.length >= limit) break
  }
  return taken
}

function answer(question: Question) {
  if ("stat" in question) return stampOf(question.stat)
  if ("realpath" in question) return realPathOf(question.realpath)
  if ("folder" in question) return digest(namesIn(question.folder, question.suffix))
  return seamOf(question.ledger, question.oldBytes)
}

export async function stillHold(answers: Answers) {
  for (const [question, earlier] of answers) if ((await answer(question)) !== earlier) return false
  return true
}

/** Reads old files for one import, and never writes. It notes what it asked, and which files it could not read. */
export class OldFiles {
  readonly answers: Answers = []
  readonly unreadable = new Set<string>()

  exists(path: string) {
    const stamp = stampOf(path)
    this.answers.push([{ stat: path }, stamp])
    return stamp !== null
  }

  realPath(path: string) {
    const real = realPathOf(path)
    this.answers.push([{ realpath: path }, real])
    return real
  }

  names(folder: string, suffix = "") {
    const names = namesIn(folder, suffix)
    this.answers.push([{ folder, suffix }, digest(names)])
    if (!names) this.unreadable.add(folder)
    return names ?? []
  }

  /** Where Parallax's own lines begin in a ledger, or else its end. */
  async oldBytesOf(ledger: string) {
    let oldBytes = 0
    for await (const { text, end } of linesFrom(ledger)) {
      if (isOwnLine(text)) break
      oldBytes = end
    }
    this.answers.push([{ ledger, oldBytes }, await seamOf(ledger, oldBytes)])
    return oldBytes
  }

  /** Undefined for a file that is missing or unreadable. `parse` returns undefined for a text that it cannot use. */
  async read<T>(file: string, parse: (text: string) => T | undefined) {
    if (!this.exists(file)) return undefined
    const bytes = await readBytes(file, MAX_BYTES).catch(() => null)
    const value = bytes ? parse(decode(bytes).replace(/^\uFEFF/, "")) : undefined
    if (value === undefined) this.unreadable.add(file)
    return value
  }

  text(file: string) {
    return this.read(file, (text) => text.trim())
  }

  json<T>(file: string, schema: z.ZodType<T>) {
    return this.read(file, (text) => schema.safeParse(parseJson(text)).data)
  }

  /** The last line comes first, and one that cannot be read is null. */
  async *lines<T>(file: string, schema: z.ZodType<T>): AsyncGenerator<T | null> {
    if (!this.exists(file)) return
    try {
      for await (const { text } of linesBefore(file)) {
        const record = schema.safeParse(parseJson(text.trimStart())).data ?? null
        if (record === null) this.unreadable.add(file)
        yield record
      }
    } catch {
      this.unreadable.add(file)
    }
  }

  /** The lines that can be read, in the file's order. */
  async records<T>(file: string, schema: z.ZodType<T>) {
    return (await take(this.lines(file, schema))).filter((record) => record !== null).reverse()
  }
}
