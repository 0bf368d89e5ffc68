import { posix } from "node:path"
import { parse } from "smol-toml"
import type { Check } from "../../protocol/checks"
import { inFixtureFolder, inTestFolder, inToolFolder } from "../file-kinds"
import { matching } from "./path-index"

/** A snapshot of a project. Paths are relative to the root, with forward slashes. */
export interface ProjectFiles {
  paths: string[]
  read(path: string): Promise<string | null>
}

/** A folder that one toolchain builds and checks. */
export interface Package {
  dir: string
  ecosystem: Check["ecosystem"]
  /** The languages that its checks can vouch for. */
  languages: string[] | "any"
  checks: Check[]
  /** Those of `checks` that only repeat the checks of the packages below it. */
  fanOut?: Check[]
  /** Its checks only call the scripts of the packages below, so a package without any gets no check from it. */
  onlyDelegates?: boolean
  /** The folders of the packages of its ecosystem that it uses. */
  dependsOn?: string[]
  /** The folders of the packages that make up its workspace. */
  members?: string[]
  /** Why it has no check, with the way out. */
  advice?: string
  /** Its manifest cannot be read, so no outer package may stand in for it. */
  broken?: boolean
}

export const NATIVE_LANGUAGES = ["c", "cpp", "objc"]

const THIRD_PARTY = /(^|\/)(vendor|third[-_]party|venv|site-packages|bower_components|\.yarn)\//

export const isThirdParty = (path: string) => THIRD_PARTY.test(path) || inToolFolder(path)

export const contains = (dir: string, path: string) => dir === "." || path === dir || path.startsWith(`${dir}/`)

export const relativeTo = (dir: string, path: string) =>
  dir === path ? "." : path.slice(dir === "." ? 0 : dir.length + 1)

export const joinDir = (dir: string, path: string) => posix.join(dir, path.replaceAll("\\", "/")).replace(/\/$/, "")

/** The folder and its parents up to the root, nearest first. */
export function upFrom(dir: string) {
  const dirs = [dir]
  while (dir !== posix.dirname(dir)) dirs.push((dir = posix.dirname(dir)))
  return dirs
}

/** Sorts paths to the nearest of `dirs` that holds them. Paths in none are dropped. */
export function groupByOwner(dirs: string[], paths: string[]) {
  const owned = new Map(dirs.map((dir): [string, string[]] => [dir, []]))
  for (const path of paths) {
    const owner = upFrom(posix.dirname(path)).find((dir) => owned.has(dir))
    if (owner) owned.get(owner)?.push(path)
  }
  return owned
}

/** The project's own files that match, without those of fixtures and third parties. */
export const ownFiles = (files: ProjectFiles, pattern: RegExp) =>
  matching(files.paths, pattern)
    .filter((path) => !isThirdParty(path) && !inFixtureFolder(path))
    .sort()

export const dirsOf = (paths: string[]) => [...new Set(paths.map((path) => posix.dirname(path)))]

/** A manifest among tests is a sample for them, unless a workspace lists it. */
export const isSample = (dir: string) => inTestFolder(`${dir}/`)

export const readText = async (files: ProjectFiles, dir: string, name: string) =>
  (await files.read(posix.join(dir, name)))?.replace(/^\uFEFF/, "") ?? ""

export const asRecord = (value: unknown) =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Record<string, unknown>) : {}

export const asStrings = (value: unknown) =>
  Array.isArray(value) ? value.filter((item): item is string => typeof item === "string") : []

/** A manifest that does not parse reads as empty: its own toolchain reports the fault when the check runs. */
export function parseToml(text: string): Record<string, unknown> {
  try {
    return parse(text)
  } catch {
    return {}
  }
}
