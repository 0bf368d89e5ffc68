import { isDeepStrictEqual } from "node:util"
import * as toml from "smol-toml"
import type { RestoreCheck } from "../toolchain"

export type Table = Record<string, unknown>

export const tableOf = (value: unknown) =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Table) : {}

export const stringsOf = (value: unknown) => listOf(value).filter((item) => typeof item === "string")

interface Format {
  parse(text: string): Table
  stringify(table: Table): string
}

export const TOML_FORMAT: Format = toml
export const JSON_FORMAT: Format = {
  parse: (text) => tableOf(JSON.parse(text.replace(/^\uFEFF/, "") || "{}")),
  stringify: (table) => `${JSON.stringify(table, null, 2)}\n`,
}

/** A manifest that does not parse reads as empty: its own tools report the fault when the check runs. */
export function readTable(format: Format, text: string): Table {
  try {
    return format.parse(text)
  } catch {
    return {}
  }
}

export const parseToml = (text: string) => readTable(TOML_FORMAT, text)

export const valueAt = (table: Table, path: string) =>
  path.split(".").reduce<unknown>((value, key) => tableOf(value)[key], table)

/** Gives `to` the values that `from` has at these dotted paths, and says whether any differed. */
export function copyValues(from: Table, to: Table, paths: string[]) {
  const differing = paths.filter((path) => !isDeepStrictEqual(valueAt(from, path), valueAt(to, path)))
  for (const path of differing) {
    const keys = path.split(".")
    const last = keys.pop() ?? ""
    let parent = to
    for (const key of keys) {
      parent[key] = tableOf(parent[key])
      parent = tableOf(parent[key])
    }
    const value = valueAt(from, path)
    if (value === undefined) delete parent[last]
    else parent[last] = value
  }
  return differing.length > 0
}

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

/** Puts back what a list lost. Adding to it makes no check easier. */
export function restoreLost(from: Table, to: Table, path: string) {
  const now = listOf(valueAt(to, path))
  const lost = listOf(valueAt(from, path)).filter((item) => !now.includes(item))
  if (lost.length === 0) return false
  const merged = path.split(".").reduceRight<unknown>((value, key) => ({ [key]: value }), [...now, ...lost])
  return copyValues(tableOf(merged), to, [path])
}

/** `putBack` changes the present table, and says for each of its steps whether anything differed. */
export function restoringIn(
  format: Format,
  putBack: (original: Table, present: Table, isCalled: (script: string) => boolean) => boolean[],
): RestoreCheck {
  return (original, presentText, isCalled) => {
    try {
      const present = format.parse(presentText)
      return putBack(format.parse(original), present, isCalled).includes(true) ? format.stringify(present) : null
    } catch {
      // One version cannot be parsed. A broken original defined no check; a broken present one is put back whole.
      return isEmpty(readTable(format, original)) ? null : original
    }
  }
}

export const isEmpty = (table: Table) => Object.keys(table).length === 0

/** For build files that are all check definition, but for the parts that `dependencies` matches. */
export function keeping(dependencies: RegExp, closingTag?: RegExp): RestoreCheck {
  return (original, present) => {
    const rest = (text: string) => text.replace(dependencies, "").replace(/\s+/g, "")
    if (rest(original) === rest(present)) return null
    const kept = (present.match(dependencies) ?? []).join("\n")
    const stripped = original.replace(dependencies, "")
    const [before, after] = [original.match(dependencies) ?? [], present.match(dependencies) ?? []]
    if (before.length === after.length) return original.replace(dependencies, () => after.shift() ?? "")
    return closingTag ? stripped.replace(closingTag, (tag) => `${kept}\n${tag}`) : `${stripped}\n${kept}\n`
  }
}
