import { join } from "node:path"
import * as z from "zod"
import { messageOf, ParallaxError } from "../../../base/errors"
import { lastPerKey } from "../../../base/lists"
import type { Workspace } from "../../../core/journal/workspace"
import { mapLimited, replaceFile } from "../../../core/snapshots/disk"
import { MemoryKind } from "../../../protocol/memory"
import { formatEntry } from "./entry-file"
import { MemoryFolder, pathOfEntry } from "./folder"
import { checked, newId, withFolder } from "./memory"
import { filesNamedIn } from "./subjects"

// @limit: The entries of a memory import
const MOST_ENTRIES = 20_000
const SHAPE = "Give a JSON array of objects, each with a `text` or a `value`."

/** `text` and `kind` are what `memory list --json` prints. `key` and `value` are the columns of Pantheon's table. */
const Row = z.object({
  text: z.string().optional(),
  kind: MemoryKind.optional().catch(undefined),
  key: z.string().nullish(),
  value: z.string().optional(),
})

function rowsOf(json: string) {
  let rows: unknown
  try {
    // sqlite3 prints nothing for a query with no rows.
    rows = JSON.parse(json.trim() || "[]")
  } catch {
    throw new ParallaxError(`That is not JSON. ${SHAPE}`, "INVALID_INPUT")
  }
  if (!Array.isArray(rows)) throw new ParallaxError(`That is no array. ${SHAPE}`, "INVALID_INPUT")
  if (rows.length > MOST_ENTRIES)
    throw new ParallaxError(`That is over ${MOST_ENTRIES} entries. Import them in parts.`, "INVALID_INPUT")
  return rows as unknown[]
}

function entryOf(row: unknown, index: number, source: string) {
  const { text, kind, key, value } = Row.safeParse(row).data ?? {}
  try {
    const words = text ?? (key && value ? `${key}: ${value}` : value)
    if (words === undefined) throw new Error(`It has no text. ${SHAPE}`)
    return checked({ text: words, kind, source })
  } catch (error) {
    throw new ParallaxError(`Nothing was imported, because of row ${index + 1}. ${messageOf(error)}`, "INVALID_INPUT")
  }
}

/** Stores the rows whose text is not there yet. One bad row refuses them all. */
export async function importMemory(workspace: Workspace, json: string, source: string) {
  const { root } = workspace
  const given = rowsOf(json).map((row, index) => entryOf(row, index, source))
  if (given.length === 0) return { imported: 0, known: 0 }
  return withFolder(workspace, async () => {
    const known = new Set([...(await MemoryFolder.of(workspace)).entries.values()].map(({ text }) => text))
    const fresh = lastPerKey(given, ({ text }) => text).filter(({ text }) => !known.has(text))
    const created = new Date().toISOString()
    await mapLimited(fresh, async (entry) => {
      // No fingerprints: what was written elsewhere does not vouch for the files as they are now.
      const files = Object.fromEntries((await filesNamedIn(root, entry.text)).map((path) => [path, ""]))
      const stored = { ...entry, id: newId(entry.text), created, files }
      await replaceFile(join(root, pathOfEntry(stored.id)), formatEntry(stored))
    })
    return { imported: fresh.length, known: given.length - fresh.length }
  })
}
