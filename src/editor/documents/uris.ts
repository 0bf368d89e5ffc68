import * as vscode from "vscode"
import * as z from "zod"
import { ObjectId } from "../../protocol/content"
import { CostQuery } from "../../protocol/cost"

export const BLOB_SCHEME = "parallax-baseline"
export const RECORD_SCHEME = "parallax"

/** A URI holds all that its document needs, so an open tab comes back after a reload. */
export const BlobQuery = z.object({ project: z.string(), blob: ObjectId.nullable() })
export const RecordQuery = z.union([
  z.object({ project: z.string(), change: z.string() }),
  z.object({ project: z.string(), cost: CostQuery }),
  z.object({ project: z.string(), receipt: z.int() }),
  z.object({ project: z.string(), oldSession: z.string() }),
])

const uri = (scheme: string, path: string, query: object) =>
  vscode.Uri.from({ scheme, path, query: JSON.stringify(query) })

/** A stored version of `file`; null is an empty one. With any other path, VS Code would call the file renamed. */
export const blobUri = (project: string, file: vscode.Uri, blob: string | null) =>
  uri(BLOB_SCHEME, file.path, { project, blob })

export const traceUri = (project: string, change: string) => uri(RECORD_SCHEME, "/Trace.md", { project, change })

export const oldTraceUri = (project: string, oldSession: string) =>
  uri(RECORD_SCHEME, "/Old Trace.txt", { project, oldSession })

export const receiptUri = (project: string, receipt: number) => uri(RECORD_SCHEME, "/Receipt.log", { project, receipt })

/** The time makes it a new document, which VS Code does not take from its cache. */
export const costUri = (project: string, cost: CostQuery) =>
  uri(RECORD_SCHEME, "/Cost.txt", { project, cost, at: Date.now() })
