import * as z from "zod"

export const ObjectId = z.string().regex(/^[0-9a-f]{40}$/)

/** A file too large to store. Its `blob` is a fingerprint with no bytes behind it, so it can never be restored. */
export const NOT_STORED = "160000"
export const EXECUTABLE = "100755"
export const SYMLINK = "120000"

/** One version of one file. */
export const Entry = z.object({ mode: z.enum(["100644", EXECUTABLE, SYMLINK, NOT_STORED]), blob: ObjectId })
export type Entry = z.infer<typeof Entry>

/** Paths are relative to the root, with forward slashes. `null` is a file that does not exist. */
export const FileEdit = z.object({ path: z.string(), before: Entry.nullable(), after: Entry.nullable() })
export type FileEdit = z.infer<typeof FileEdit>

/** JSON in the snapshot store, too large for the journal. Clean-up spares the versions that it names. */
export const StoredRecord = z.object({ record: ObjectId })
export type StoredRecord = z.infer<typeof StoredRecord>

/** It is `empty` when no file lies anywhere below it. */
export const Folder = z.object({ path: z.string(), permissions: z.int(), empty: z.boolean() })
export type Folder = z.infer<typeof Folder>

/** What a workspace has beside its content. */
export const Surroundings = z.object({
  /** Ignored files. One that is too large, or a folder with too many, is NOT_STORED. */
  files: z.array(z.object({ path: z.string(), entry: Entry })),
  folders: z.array(Folder),
  /** Folders whose files are not listed. */
  unread: z.array(z.string()),
})
export type Surroundings = z.infer<typeof Surroundings>

/** Something that snapshots leave out although git does not ignore it. */
export const Skipped = z.object({ path: z.string(), reason: z.string() })
export type Skipped = z.infer<typeof Skipped>

export const sameEntry = (a: Entry | null, b: Entry | null) => a?.blob === b?.blob && a?.mode === b?.mode
