import * as z from "zod"
import { optional } from "./tools"

export const CodeType = z.enum([
  "module",
  "class",
  "interface",
  "function",
  "method",
  "const",
  "type",
  "enum",
  "namespace",
])
export type CodeType = z.infer<typeof CodeType>

export const MAX_DEPTH = 3

/** A file, whose type is `module`, or something that a file defines. */
export interface CodeEntity {
  /** `src/cart.ts` or `src/cart.ts#Cart.total`. */
  id: string
  name: string
  type: CodeType
  file: string
  line: number
  endLine: number
  signature: string
  doc: string
}

export const RELATIONS = ["imported by", "inherited by", "inherits", "imports", "defined in", "defines"] as const
export type Relation = (typeof RELATIONS)[number]

/** Reads as: `of` `relation` this, such as `src/cart.ts` `imported by` `src/shop.ts`. */
export interface Neighbour extends CodeEntity {
  relation: Relation
  of: string
  depth: number
}

export interface Neighbourhood {
  entity: CodeEntity
  neighbours: Neighbour[]
  /** What a file imports that is no file of the project, such as a package. */
  external: string[]
}

export interface IndexReport {
  files: number
  symbols: number
  /** Files that were parsed this time, were as before, and are gone. */
  indexed: number
  unchanged: number
  removed: number
  /** Files that are missing from the map, wholly or in part. */
  problems: { file: string; cause: string }[]
}

export const CodeToolArgs = z.object({
  action: z.enum(["query", "neighbours", "index"]),
  text: optional(z.string()).describe("Name, path or id"),
  type: optional(CodeType),
  depth: optional(z.number().refine((n) => Number.isInteger(n) && n >= 1 && n <= MAX_DEPTH, "must be 1, 2 or 3")),
})
