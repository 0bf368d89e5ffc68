// Reading and parsing thousands of entries takes seconds, and each CLI command would do it anew.
import { join } from "node:path"
import { sha256 } from "../../../base/hash"
import { replaceFile, textOf } from "../../../core/snapshots/disk"
import type { Paths } from "../../../core/store/paths"
import type { StoredMemory } from "../../../protocol/memory"
import { VERSION } from "../../../protocol/version"

const CACHE_FORMAT = 1

/** An entry as it was parsed, with the stamp that its file had. */
export type Cached = [stamp: string, entry: StoredMemory]

const fileIn = ({ own }: Paths) => join(own, "memory.index")
const sumOf = (json: string) => `${CACHE_FORMAT} ${VERSION} ${sha256(json)}`

/** By id. A damaged cache, or one of another version, reads as none. */
export async function readCache(paths: Paths) {
  const [sum, json = ""] = (await textOf(fileIn(paths)).catch(() => "")).split("\n", 2)
  const all = sum === sumOf(json) ? (JSON.parse(json) as Cached[]) : []
  return new Map(all.map((cached) => [cached[1].id, cached]))
}

/** A cache that cannot be written costs only time. */
export async function writeCache(paths: Paths, all: Cached[]) {
  const json = JSON.stringify(all)
  await replaceFile(fileIn(paths), `${sumOf(json)}\n${json}`).catch(() => {})
}
