import { LIMITS } from "../../base/limits"
import type { ProjectFiles } from "../toolchain"
import { readText } from "./packages"

export const asList = (value: unknown): unknown[] => [value ?? []].flat(Infinity)

export const textOf = (value: unknown) =>
  typeof value === "string" || typeof value === "number" || typeof value === "boolean" ? String(value) : ""

/** Every verification reads the same files, at the present and at the baseline. */
const parsed = new Map<string, unknown>()
const MOST_KEPT = 200

/** Undefined for a file that is too large or not valid. A `!reference` becomes a `Reference`. */
export async function readYaml(files: ProjectFiles, path: string): Promise<unknown> {
  const text = (await readText(files, ".", path)).replace(/\r\n?/g, "\n")
  if (parsed.has(text)) return parsed.get(text)
  if (parsed.size >= MOST_KEPT) parsed.clear()
  const value = text.length > LIMITS.workflow ? undefined : await parse(text)
  parsed.set(text, value)
  return value
}

export class Reference {
  constructor(readonly keys: string[]) {}
}

async function parse(text: string): Promise<unknown> {
  // Few projects need this parser at once, and it is slow to load.
  const { parseAllDocuments, isCollection } = await import("yaml")
  const reference = {
    tag: "!reference",
    collection: "seq" as const,
    resolve: (node: unknown) => new Reference(isCollection(node) ? asList(node.toJSON()).map(textOf) : []),
  }
  const options = { merge: true, uniqueKeys: false, prettyErrors: false, customTags: [reference] }
  try {
    // GitLab allows a header in a document of its own.
    const document = parseAllDocuments(text, { ...options, logLevel: "silent" }).at(-1)
    if (document?.errors.length) return undefined
    const value: unknown = document?.toJS({ maxAliasCount: 1000 }) ?? {}
    // It throws on an alias that holds itself, which no reader could walk.
    JSON.stringify(value)
    return value
  } catch {
    return undefined
  }
}
