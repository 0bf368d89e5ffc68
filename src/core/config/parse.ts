import { closest, distance } from "fastest-levenshtein"
import { findNodeAtLocation, getNodeValue, type Node } from "jsonc-parser"
import * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { digest } from "../../base/hash"
import { readJsonc } from "../../base/jsonc/read"
import { Config } from "../../protocol/config"
import { CONFIG_PATH } from "../store/paths"

// @limit bytes: `config.json`, `models.json` or a scripts manifest
const MAX_LENGTH = 1_000_000

export type ConfigResult<Settings = Config> = { config: Settings; error: null } | { config: null; error: string }

export const parseConfig = (source: string | null) => parseSettings(Config, CONFIG_PATH, source)

/** Reads a file of settings as people write it: with a BOM, comments, trailing commas, or nothing at all. */
export function parseSettings<Settings>(
  schema: z.ZodType<Settings>,
  file: string,
  source: string | null,
): ConfigResult<Settings> {
  const text = (source ?? "").replace(/^\uFEFF/, "")
  const refuse = (offset: number, problem: string): ConfigResult<Settings> => ({
    config: null,
    error: `${file}:${text.slice(0, offset).split(/\r\n|\r|\n/).length}: ${problem}`,
  })
  if (text.length > MAX_LENGTH) return refuse(0, "the file is larger than 1 MB. Shorten it.")

  const { tree, fault } = readJsonc(text)
  if (fault) return refuse(fault.offset, `not valid JSON (${fault.why}). Correct that line.`)
  const repeated = tree && repeatedKey(tree)
  if (repeated) return refuse(repeated.offset, `"${repeated.value}" is set twice. Remove one of them.`)

  const parsed = schema.safeParse(tree ? getNodeValue(tree) : {})
  if (parsed.success) return { config: parsed.data, error: null }
  const { issues } = parsed.error
  const { path, problem } = describe(schema, issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0])
  return refuse((tree && nearestNode(tree, path).offset) ?? 0, problem)
}

export function requireConfig(text: string | null): Config {
  const { config, error } = parseConfig(text)
  if (config) return config
  throw new ParallaxError(`${error} Parallax allows no edits or checks until that is mended.`, "INVALID_INPUT")
}

/** Names the settings that decide what a check proves. A receipt made under others is stale. */
export const settingsOf = (config: Config) =>
  digest([config.checks ?? null, config.requireProof, ...(config.requireTested ? ["tested"] : [])])

export function repeatedKey(node: Node): Node | undefined {
  const children = node.children ?? []
  const seen = new Set<unknown>()
  for (const key of node.type === "object" ? children.map((property) => property.children?.[0]) : []) {
    if (seen.has(key?.value)) return key
    seen.add(key?.value)
  }
  return children.map(repeatedKey).find(Boolean)
}

type Path = (string | number)[]

function nearestNode(tree: Node, path: Path): Node {
  const node = findNodeAtLocation(tree, path)
  if (!node) return nearestNode(tree, path.slice(0, -1))
  return node.parent?.type === "property" ? node.parent : node
}

function describe(schema: z.ZodType, issue: z.core.$ZodIssue | undefined): { path: Path; problem: string } {
  const path = (issue?.path ?? []).filter((part) => typeof part !== "symbol")
  if (issue?.code === "unrecognized_keys") {
    const key = issue.keys[0] ?? ""
    const known = keysAt(schema, path)
    return { path: [...path, key], problem: `unknown key "${key}". Did you mean "${nearestKey(key, known)}"?` }
  }
  if (path.length === 0) return { path, problem: "the file must hold one object, such as {}." }
  return { path, problem: `"${path.join(".")}" is not valid. ${issue?.message}.` }
}

function keysAt(schema: unknown, path: Path): string[] {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodPrefault || schema instanceof z.ZodDefault)
    return keysAt(schema.unwrap(), path)
  if (schema instanceof z.ZodRecord && schema.keyType instanceof z.ZodEnum)
    return path.length === 0 ? schema.keyType.options.map(String) : keysAt(schema.valueType, path.slice(1))
  if (schema instanceof z.ZodArray) return keysAt(schema.element, path.slice(1))
  if (!(schema instanceof z.ZodObject)) return []
  return path[0] === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[path[0]], path.slice(1))
}

function nearestKey(key: string, known: string[]) {
  const lower = key.toLowerCase()
  const alike = known.filter((name) => name.toLowerCase().includes(lower) || distance(name.toLowerCase(), lower) <= 2)
  return closest(key, alike.length > 0 ? alike : known)
}
