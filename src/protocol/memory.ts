import * as z from "zod"
import { optional, text } from "./tools"

export const MEMORY_FORMAT = 1

export const MemoryKind = z.enum(["decision", "convention", "lesson", "note"])
export type MemoryKind = z.infer<typeof MemoryKind>

export const NewMemory = z.object({
  text,
  kind: MemoryKind.default("note"),
  /** Who or what it came from, in words. */
  source: z.string(),
  /** Files that it speaks of, besides those that its text names. */
  files: z.array(z.string()).default([]),
})
export type NewMemory = z.input<typeof NewMemory>

const Fingerprints = z.record(z.string(), z.string())
const unmarked = (paths: string[]) => Object.fromEntries(paths.map((path) => [path, ""]))

/** An entry's front matter. People edit it, so every field may be missing and unknown ones are passed over. */
export const MemoryHeader = z.object({
  format: optional(z.coerce.number()),
  kind: optional(z.string()).describe(`One of ${MemoryKind.options.join(", ")}.`),
  source: optional(z.string()).describe("`user` or `agent in SESSION`, and what `--source` adds."),
  created: optional(z.string()),
  files: optional(
    z.union(
      [Fingerprints, z.array(z.string()).transform(unmarked), z.string().transform((path) => unmarked([path]))],
      "must be a list of paths",
    ),
  ).describe("The files that it speaks of, each with a fingerprint. Those in a plain list are marked only when gone."),
})

export interface StoredMemory {
  /** The file's name without `.md`. */
  id: string
  text: string
  kind: string
  source: string
  created: string | null
  /** Each file that it speaks of, with a fingerprint of its content at the time, or "" where none was taken. */
  files: Record<string, string>
}

export interface Memory extends Omit<StoredMemory, "files"> {
  files: string[]
  /** Those of `files` that differ now, or are gone. */
  changed: string[]
  /** The entry's own file, relative to the root. */
  path: string
}

export const MemoryToolArgs = z.object({
  action: z.enum(["store", "search", "recall", "list", "forget"]),
  text: optional(z.string()).describe("Entry, query or id"),
  kind: optional(MemoryKind),
})
