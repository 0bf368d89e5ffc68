import { createHmac, randomBytes, randomUUID } from "node:crypto"
import { link, mkdir, rm, writeFile } from "node:fs/promises"
import { dirname } from "node:path"
import { hasCode, ParallaxError } from "../errors"
import { parseJson, readText } from "../files/files"
import { LIMITS, requireSize } from "../limits"

const SEAL_START = ',"seal":"'
const SEAL_LENGTH = SEAL_START.length + 32 + '"}'.length
const KEY = /^parallax-key-1:([0-9a-f]{64})\s*$/

/** Signs and checks JSON lines with the user's key, so that a line written by anything else stands out. */
export class Sealer {
  private constructor(private readonly key: string | null) {}

  /** With `create` false and no key yet, nothing opens and nothing is written. */
  static async load(file: string, { create }: { create: boolean }): Promise<Sealer> {
    const text = (await readText(file)) ?? (create ? await createKey(file) : null)
    if (text === null) return new Sealer(null)
    const key = KEY.exec(text)?.[1]
    if (key) return new Sealer(key)
    throw new ParallaxError(
      `${file} is not a Parallax key. Restore it, or delete it to get a new one; older records then stop counting as evidence.`,
      "CORRUPT_DATA",
    )
  }

  seal(record: object): string {
    const body = JSON.stringify(record).slice(0, -1)
    const line = body + this.sealOf(body)
    requireSize(
      "The record",
      line,
      LIMITS.logLine,
      "It was not stored. Have git ignore generated files, or change fewer.",
    )
    return line
  }

  /** The record, or undefined when the line is not exactly what was sealed. */
  open(line: string): unknown {
    const body = line.slice(0, -SEAL_LENGTH)
    return this.key !== null && line.endsWith(this.sealOf(body)) ? parseJson(`${body}}`) : undefined
  }

  private sealOf(body: string) {
    if (this.key === null) throw new Error("Sealing needs a key")
    return `${SEAL_START}${createHmac("sha256", this.key).update(body).digest("hex").slice(0, 32)}"}`
  }
}

/** Linking a finished file into place lets the first of several processes win, and none read half a key. */
async function createKey(file: string) {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 })
  const draft = `${file}.${randomUUID()}`
  try {
    await writeFile(draft, `parallax-key-1:${randomBytes(32).toString("hex")}\n`, { mode: 0o600 })
    await link(draft, file)
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error
  } finally {
    await rm(draft, { force: true })
  }
  return readText(file)
}
