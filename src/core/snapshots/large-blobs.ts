/** Reads stored files in a bounded amount of memory. */
import { type Entry, NOT_STORED } from "../../protocol/content"
import { lostContent } from "./objects"
import { borrowingFrom, type PrivateRepository } from "./private-repository"
import { findRepository } from "./repository"

// @cutoff bytes: A source or test file. It is not parsed or graded, and a change to such a test is a question
const MOST_BYTES = 4 * 1024 * 1024
/** A match may begin in one piece of output and end in the next. */
const OVERLAP = 200

async function stream(home: PrivateRepository, args: string[], onOutput: (piece: Buffer) => boolean) {
  await home.create()
  await home.git(args, { env: borrowingFrom(await findRepository(home.root)), onOutput })
}

/** Null for a larger one. */
export async function readSmallBlob(home: PrivateRepository, blob: string) {
  const own = await home.objects.read("blob", blob, MOST_BYTES)
  if (own !== null) return own || null
  const pieces: Buffer[] = []
  let size = 0
  await stream(home, ["cat-file", "blob", blob], (piece) => {
    pieces.push(piece)
    return (size += piece.length) > MOST_BYTES
  }).catch(() => Promise.reject(lostContent(blob)))
  return size > MOST_BYTES ? null : Buffer.concat(pieces)
}

export async function findInPatch(home: PrivateRepository, versions: [Entry | null, Entry], patterns: RegExp[]) {
  const blobs = versions.flatMap((entry) => (entry && entry.mode !== NOT_STORED ? entry.blob : []))
  const args = blobs.length > 1 ? ["diff", "--text", "--no-ext-diff", "--unified=0"] : ["cat-file", "blob"]
  let [text, found]: [string, string | undefined] = ["", undefined]
  await stream(home, [...args, ...blobs], (piece) => {
    text = text.slice(-OVERLAP) + piece.toString("latin1")
    found = patterns.map((pattern) => text.match(pattern)?.[0]).find(Boolean)
    return found !== undefined
  })
  return found as string | undefined
}
