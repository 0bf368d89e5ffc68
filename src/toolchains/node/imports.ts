import { posix } from "node:path"
import { chunk } from "es-toolkit"
import { groupByOwner } from "../shared/packages"
import type { Project } from "../toolchain"

export const CODE = /\.([cm]?[jt]sx?|vue|svelte|astro)$/
const IMPORT =
  /^[ \t]*(?:(?:import|export)\b[^"'\n]*\bfrom|\} from|import)\s*["']([^"'\n]+)["']|^(?![ \t]*(?:\/\/|\*))[^"'`\n]*\b(?:require|import)\(\s*["']([^"'\n]+)["']/gm

/** What the code imports. It passes over most imports that are only quoted or commented out. */
export const importsIn = (code: string) => [...code.matchAll(IMPORT)].map((match) => match[1] ?? match[2] ?? "")

/** Undefined for a path, a `node:` module and a `#` alias. */
export const packageOf = (specifier: string) => /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(specifier)?.[0]

export const packageDirs = (project: Project) =>
  project
    .own(/(^|\/)package\.json$/)
    .map((path) => posix.dirname(path))
    .filter((dir) => !project.isSample(dir))

export const codeByPackage = (project: Project) => groupByOwner(packageDirs(project), project.own(CODE))

const READ_AT_ONCE = 32

export async function digestAll<T>(project: Project, paths: string[], work: (text: string) => T) {
  const results: (readonly [path: string, result: T])[] = []
  for (const batch of chunk(paths, READ_AT_ONCE))
    results.push(...(await Promise.all(batch.map(async (path) => [path, await project.digest(path, work)] as const))))
  return results
}
