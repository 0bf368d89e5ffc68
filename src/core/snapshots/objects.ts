import { createHash } from "node:crypto"
import { utimes } from "node:fs/promises"
import { join } from "node:path"
import { promisify } from "node:util"
import { constants, createDeflate, deflate, deflateSync, inflate, inflateSync } from "node:zlib"
import { ParallaxError } from "../../base/errors"
import { ObjectId } from "../../protocol/content"
import { orMissing, piecesOf, readAsync, replaceFile, statOf } from "./disk"

const compress = promisify(deflate)
const decompress = promisify(inflate)
/** Below this, the trip to another thread costs more than packing or unpacking. */
const SMALL_BYTES = 16 * 1024

type Kind = "blob" | "tree"

const headerOf = (kind: Kind, { length }: { length: number }) => Buffer.from(`${kind} ${length}\0`)

export const idOf = (kind: Kind, bytes: Uint8Array, algorithm = "sha1") =>
  createHash(algorithm).update(headerOf(kind, bytes)).update(bytes).digest("hex")

/** With the header, which the first bytes of a packed object give. */
function lengthOf(packed: Buffer) {
  const start = inflateSync(packed.subarray(0, 1024), { finishFlush: constants.Z_SYNC_FLUSH })
  const header = /^\w+ (\d+)\0/.exec(start.toString("latin1", 0, 32))
  return header ? header[0].length + Number(header[1]) : 0
}

export const EMPTY_BLOB = idOf("blob", Buffer.alloc(0))

export const lostContent = (id: string) =>
  new ParallaxError(
    `The snapshot store no longer holds ${id}. It was cleaned up or deleted; start a new change.`,
    "CORRUPT_DATA",
  )

/** Git's loose objects, read and written without starting git. */
export class LooseObjects {
  constructor(readonly dir: string) {}

  fileOf(id: string) {
    if (!ObjectId.safeParse(id).success)
      throw new ParallaxError(`${JSON.stringify(id)} is not an object id.`, "INVALID_INPUT")
    return join(this.dir, id.slice(0, 2), id.slice(2))
  }

  /** Whether the object is here. Marks it as in use, so that clean-up spares it. */
  async freshen(id: string) {
    const file = this.fileOf(id)
    // A power cut can leave an empty file.
    if (!(await statOf(file))?.size) return false
    return (await orMissing(utimes(file, new Date(), new Date()))) !== null
  }

  async write(kind: Kind, bytes: Uint8Array) {
    const id = idOf(kind, bytes)
    if (await this.freshen(id)) return id
    const raw = Buffer.concat([headerOf(kind, bytes), bytes])
    const packed = raw.length < SMALL_BYTES ? deflateSync(raw, { level: 1 }) : await compress(raw, { level: 1 })
    return this.put(id, packed)
  }

  /** Stores a file in pieces. Null when it turns out not to have this `length`. */
  async writeFile(file: string, length: number) {
    const header = headerOf("blob", { length })
    const hash = createHash("sha1").update(header)
    const packer = createDeflate({ level: 1 })
    const packing = packer.toArray() as Promise<Buffer[]>
    const pack = (bytes: Uint8Array) => new Promise((resolve) => packer.write(bytes, resolve))
    await pack(header)
    let read = 0
    for await (const piece of piecesOf(file)) {
      hash.update(piece)
      await pack(piece)
      read += piece.length
    }
    packer.end()
    const packed = await packing
    if (read !== length) return null
    const id = hash.digest("hex")
    return (await this.freshen(id)) ? id : this.put(id, Buffer.concat(packed))
  }

  private async put(id: string, packed: Buffer) {
    await replaceFile(this.fileOf(id), packed).catch(async (error: unknown) => {
      // Windows refuses to replace a copy that another process has just written and opened.
      if (!(await this.freshen(id))) throw error
    })
    return id
  }

  /** False for an object of more than `mostBytes`, which is not unpacked. */
  async read(kind: Kind, id: string): Promise<Buffer | null>
  async read(kind: Kind, id: string, mostBytes: number): Promise<Buffer | null | false>
  async read(kind: Kind, id: string, mostBytes = Infinity): Promise<Buffer | null | false> {
    const packed = await orMissing(readAsync(this.fileOf(id)))
    if (!packed?.length) return null
    const isSmall = packed.length < SMALL_BYTES
    const length = isSmall && mostBytes === Infinity ? 0 : lengthOf(packed)
    if (length > mostBytes) return false
    // In one piece, since joining several would hold it twice.
    const raw = isSmall ? inflateSync(packed) : await decompress(packed, { chunkSize: length + SMALL_BYTES })
    return raw.toString("latin1", 0, kind.length) === kind ? raw.subarray(raw.indexOf(0) + 1) : null
  }
}
