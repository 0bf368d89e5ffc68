import { posix } from "node:path"
import { intersects, validRange } from "semver"
import { type Table, tableOf } from "../shared/manifests"
import { readText, relativeTo, upFrom } from "../shared/packages"
import type { ProjectFiles } from "../toolchain"
import { readPackageJson } from "./manifest"

/** What a lockfile says of one package of the project. */
export interface Lock {
  name: string
  /** Whether it lies above the package, which is then installed with its workspace. */
  isShared: boolean
  /** What the package asked for when it was written, where it tells. */
  direct: string[]
  agrees(name: string, range: string): boolean
  versionOf(name: string): string | undefined
  has(name: string): boolean
}
type Reading = Omit<Lock, "name" | "isShared"> | null

export const LOCKFILE = /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lock)$/

const directIn = (entry: unknown): Table => ({
  ...tableOf(tableOf(entry).dependencies),
  ...tableOf(tableOf(entry).devDependencies),
})
const plainVersion = (version: unknown) => /^\d[^(_]*/.exec(String(version))?.[0]

function readNpm(text: string, member: string): Reading {
  const packages = tableOf(readPackageJson(text).packages)
  const entry = packages[member === "." ? "" : member]
  if (!entry) return null
  const direct = directIn(entry)
  const versionOf = (name: string) =>
    plainVersion(
      tableOf(
        upFrom(member)
          .map((dir) => packages[posix.join(dir, "node_modules", name)])
          .find(Boolean),
      ).version,
    )
  return {
    direct: Object.keys(direct),
    // `npm ci` takes any range that the locked version meets.
    agrees(name, range) {
      const version = versionOf(name)
      return version && validRange(range) ? intersects(version, range, { includePrerelease: true }) : name in direct
    },
    versionOf,
    has: (name) => upFrom(member).some((dir) => posix.join(dir, "node_modules", name) in packages),
  }
}

/** Only the projects' own part is parsed, since the rest can run to megabytes. */
async function importersIn(text: string) {
  const { parse } = await import("yaml")
  const part = [...text.matchAll(/^importers:\r?\n(?:(?: .*)?\r?\n)*/gm)].at(-1)?.[0] ?? ""
  return tableOf(tableOf(parse(part, { logLevel: "silent", uniqueKeys: false })).importers)
}

/** Every package of a workspace asks about the same text. */
let lastParsed: { text: string; importers: Promise<Table> } | undefined

async function readPnpm(text: string, member: string): Promise<Reading> {
  if (lastParsed?.text !== text) lastParsed = { text, importers: importersIn(text) }
  const entry = (await lastParsed.importers)[member]
  // Older lockfiles keep the ranges apart.
  if (!entry || tableOf(entry).specifiers) return null
  const direct = directIn(entry)
  return {
    direct: Object.keys(direct),
    agrees: (name, range) =>
      String(tableOf(direct[name]).specifier) === range || name in tableOf(tableOf(entry).optionalDependencies),
    versionOf: (name) => plainVersion(tableOf(direct[name]).version),
    has: (name) => text.includes(`${name}@`),
  }
}

/** Yarn and Bun, whose texts have each range beside its name. */
function readRanges(text: string, member: string): Reading {
  // Yarn 1 does not list its workspaces, so nothing says that a package below belongs to it.
  if (member !== "." && !text.includes(`workspace:${member}"`)) return null
  const spellings = (name: string, range: string) => [
    `${name}@${range}`,
    `${name}@npm:${range}`,
    `"${name}": "${range}"`,
  ]
  return {
    direct: [],
    agrees: (name, range) =>
      range === "*" || !validRange(range) || spellings(name, range).some((one) => text.includes(one)),
    versionOf: () => undefined,
    has: (name) => text.includes(`${name}@`),
  }
}

const READERS = {
  "pnpm-lock.yaml": readPnpm,
  "yarn.lock": readRanges,
  "bun.lock": readRanges,
  "npm-shrinkwrap.json": readNpm,
  "package-lock.json": readNpm,
}

/** The nearest lockfile. Null when there is none, or it does not know the package. */
export async function readLock(project: ProjectFiles, dir: string): Promise<Lock | null> {
  for (const folder of upFrom(dir)) {
    for (const [name, read] of Object.entries(READERS)) {
      const text = await readText(project, folder, name)
      const reading = text && (await read(text, relativeTo(folder, dir)))
      if (reading) return { ...reading, name, isShared: folder !== dir }
    }
  }
  return null
}
