/** Manifests hold dependencies, which are code, beside settings that define the check. This takes the two apart. */
import { posix } from "node:path"
import { isDeepStrictEqual } from "node:util"
import * as toml from "smol-toml"

type Table = Record<string, unknown>

/** The present file with the original's check settings; null when those are the same in both. */
type Restore = (original: string, present: string, isCalled: (script: string) => boolean) => string | null

const isTable = (value: unknown): value is Table => typeof value === "object" && value !== null && !Array.isArray(value)
export const tableOf = (value: unknown): Table => (isTable(value) ? value : {})
const parseJson = (text: string) => tableOf(JSON.parse(text.replace(/^\uFEFF/, "") || "{}"))

/** A manifest's content, or nothing when it is broken. */
export function readManifest(path: string, text: string | null): Table {
  try {
    return path.endsWith(".json") ? parseJson(text ?? "") : toml.parse(text ?? "")
  } catch {
    return {}
  }
}

export const valueAt = (table: Table, path: string) =>
  path.split(".").reduce<unknown>((value, key) => tableOf(value)[key], table)

/** Gives `to` the values that `from` has at these dotted paths, and says whether any differed. */
function copyValues(from: Table, to: Table, paths: string[]) {
  const differing = paths.filter((path) => !isDeepStrictEqual(valueAt(from, path), valueAt(to, path)))
  for (const path of differing) {
    const keys = path.split(".")
    const last = keys.pop() ?? ""
    const parent = keys.reduce((table, key) => (table[key] = tableOf(table[key])), to)
    const value = valueAt(from, path)
    if (value === undefined) delete parent[last]
    else parent[last] = value
  }
  return differing.length > 0
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

/** Puts back what a list lost. Adding to it makes no check easier. */
function restoreLost(from: Table, to: Table, path: string) {
  const now = listOf(valueAt(to, path))
  const lost = listOf(valueAt(from, path)).filter((item) => !now.includes(item))
  if (lost.length === 0) return false
  const merged = path.split(".").reduceRight<unknown>((value, key) => ({ [key]: value }), [...now, ...lost])
  return copyValues(tableOf(merged), to, [path])
}

export const RUNNER_KEYS = ["jest", "mocha", "ava", "tap", "vitest", "jasmine", "c8", "nyc", "babel"]
const TOOL_KEYS = ["config", "wireit", "nx", "eslintConfig", "eslintIgnore", "xo", "standard", "tsd", "ts-node"]

const packageJson: Restore = (originalText, presentText, isCalled) => {
  const [original, present] = [parseJson(originalText), parseJson(presentText)]
  const [before, after] = [tableOf(original.scripts), tableOf(present.scripts)]
  const scriptsDiffer = Object.keys({ ...before, ...after }).some(
    (name) => isCalled(name) && before[name] !== after[name],
  )
  const changed = [
    scriptsDiffer && copyValues(original, present, ["scripts"]),
    copyValues(original, present, [...RUNNER_KEYS, ...TOOL_KEYS]),
    restoreLost(original, present, "workspaces"),
    restoreLost(original, present, "workspaces.packages"),
  ]
  return changed.includes(true) ? `${JSON.stringify(present, null, 2)}\n` : null
}

const PYTHON_TOOLS =
  "pytest coverage tox nox mypy pyright basedpyright ty ruff pylint poe taskipy pdm.scripts hatch.envs"

const pyproject: Restore = (originalText, presentText) => {
  const present = toml.parse(presentText)
  const paths = [...PYTHON_TOOLS.split(" ").map((tool) => `tool.${tool}`), "project.entry-points.pytest11"]
  return copyValues(toml.parse(originalText), present, paths) ? toml.stringify(present) : null
}

const cargoToml: Restore = (originalText, presentText) => {
  const [original, present] = [toml.parse(originalText), toml.parse(presentText)]
  const switches = ["test", "doctest", "harness", "required-features"]
  const paths = ["test", "package.autotests", "workspace.exclude", "workspace.default-members", "profile.test"]
  paths.push("profile.dev.debug-assertions", "profile.dev.overflow-checks", ...switches.map((key) => `lib.${key}`))
  const programs = listOf(present.bin).map(tableOf)
  const changed = [
    copyValues(original, present, paths),
    restoreLost(original, present, "workspace.members"),
    restoreLost(original, present, "features.default"),
    ...programs.map((program) => {
      const before = listOf(original.bin).find((other) => tableOf(other).name === program.name)
      return copyValues(tableOf(before), program, before ? switches : ["test", "harness"])
    }),
  ]
  return changed.includes(true) ? toml.stringify(present) : null
}

const setupCfg: Restore = (original, present) => {
  const sections = (text: string, wanted: boolean) =>
    text
      .split(/^(?=\[)/m)
      .filter(
        (section) =>
          /^\[(tool:pytest|pytest|coverage|mypy|flake8|tox|testenv|nosetests|aliases)/.test(section) === wanted,
      )
      .map((section) => `${section.trim()}\n`)
      .join("\n")
  if (sections(original, true) === sections(present, true)) return null
  return `${sections(present, false)}\n${sections(original, true)}`
}

/** For build files that are all check definition, but for the parts that `dependencies` matches. */
function keeping(dependencies: RegExp, closingTag?: RegExp): Restore {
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

/** The dependencies of a plugin or a profile belong to the check, so those sections are set aside first. */
const pom: Restore = (original, present, isCalled) => {
  const hide = (text: string) =>
    text.replace(/<(build|profiles)>[^]*?<\/\1>/g, (section) => section.replaceAll("dependencies>", "dependencies\0>"))
  const restore = keeping(/<(dependencyManagement|dependencies)>[^]*?<\/\1>/g, /<\/project>/)
  return restore(hide(original), hide(present), isCalled)?.replaceAll("\0", "") ?? null
}

const FORMATS: [RegExp, Restore][] = [
  [/^package\.json$/, packageJson],
  [/^pyproject\.toml$/, pyproject],
  [/^Cargo\.toml$/, cargoToml],
  [/^setup\.cfg$/, setupCfg],
  [/^pom\.xml$/, pom],
  [/^build\.gradle(\.kts)?$/, keeping(/^dependencies\s*\{[^]*?^\}/gm)],
  [
    /\.(cs|fs|vb)proj$/,
    keeping(
      /<ItemGroup>\s*(?:<(Package|Project)Reference\b[^<>]*(?:\/>|(?<!\/)>(?:(?!<\/?\1Reference\b)[^])*<\/\1Reference>)\s*)+<\/ItemGroup>/g,
      /<\/Project>/,
    ),
  ],
]

const formatOf = (path: string) => FORMATS.find(([name]) => name.test(posix.basename(path)))?.[1]

export const isManifest = (path: string) => formatOf(path) !== undefined

export function withOriginalCheck(
  path: string,
  original: string,
  present: string,
  isCalled: (script: string) => boolean,
) {
  try {
    return formatOf(path)?.(original, present, isCalled) ?? null
  } catch {
    // One version cannot be parsed. A broken original defined no check; a broken present one is put back whole.
    return Object.keys(readManifest(path, original)).length > 0 ? original : null
  }
}

const DEPENDENCY_TABLES = ["dependencies", "dev-dependencies", "build-dependencies", "workspace.dependencies"]

/** A manifest under which both the old code and the new tests can load. */
export function forOldCode(path: string, originalText: string, presentText: string) {
  const [original, present] = [readManifest(path, originalText), readManifest(path, presentText)]
  if (Object.keys(original).length === 0 || Object.keys(present).length === 0) return presentText
  if (path.endsWith("package.json")) {
    copyValues(present, original, ["scripts", "workspaces", ...RUNNER_KEYS, ...TOOL_KEYS])
    return `${JSON.stringify(original, null, 2)}\n`
  }
  if (!path.endsWith("Cargo.toml")) return presentText
  const names = (table: string) => Object.keys(tableOf(valueAt(original, table))).map((name) => `${table}.${name}`)
  copyValues(original, present, [...DEPENDENCY_TABLES.flatMap(names), ...names("features")])
  return toml.stringify(present)
}
