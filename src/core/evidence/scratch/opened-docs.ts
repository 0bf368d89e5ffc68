/** Sees by their access times which docs a run in a copy opens. */
import { readFile, stat, utimes, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { type Entry, NOT_STORED, SYMLINK } from "../../../protocol/content"
import { fileKind } from "../../../toolchains/file-kinds"
import { mapLimited } from "../../snapshots/disk"
import { refreshIndex } from "./history"

const MOST_DOCS = 2000
/** Many file systems note a read only while the access time is the older of the two. */
const [ACCESSED, MODIFIED] = [new Date("2001-01-01"), new Date("2002-01-01")]

const markUnread = (file: string) => utimes(file, ACCESSED, MODIFIED)
const wasRead = async (file: string) => (await stat(file)).atimeMs !== ACCESSED.getTime()

async function notesReads(folder: string) {
  const canary = join(folder, "access-time")
  await writeFile(canary, "x")
  await markUnread(canary)
  await readFile(canary)
  return wasRead(canary)
}

/** Call the result after the run, for the docs that it never opened. None where the file system cannot tell. */
export async function watchDocs(
  { copy, holder, hasHistory }: { copy: string; holder: string; hasHistory: boolean },
  files: Iterable<[string, Entry]>,
) {
  const plain = [...files].filter(
    ([path, { mode }]) => fileKind(path) === "docs" && mode !== SYMLINK && mode !== NOT_STORED,
  )
  const docs = (await notesReads(holder)) ? plain.slice(0, MOST_DOCS).map(([path]) => path) : []
  const markAll = () => mapLimited(docs, (path) => markUnread(join(copy, path)))
  // Many tools ask git whether the files have changed, which must not count as reading them.
  if (hasHistory && docs.length > 0) await markAll().then(() => refreshIndex(copy))
  await markAll()
  return async () => {
    const read = await mapLimited(docs, (path) => wasRead(join(copy, path)).catch(() => true))
    return docs.filter((_, index) => !read[index])
  }
}
