import { access, readlink } from "node:fs/promises"
import { delimiter, resolve } from "node:path"
import which from "which"
import type { Environment } from "../confinement/confinement"

export interface SearchPlace {
  cwd: string
  /** The real root, where the project's dependencies are installed. */
  dependenciesRoot: string
  env: Environment
}

/** Windows spells names in any case, and a copy of `process.env` no longer hides that. */
export function variable(env: Environment, name: string) {
  if (process.platform !== "win32") return env[name]
  return Object.entries(env).findLast(([key]) => key.toUpperCase() === name)?.[1]
}

export const isReachable = (path: string) =>
  access(path).then(
    () => true,
    () => false,
  )

export const describePath = (env: Environment) => `PATH (${variable(env, "PATH") || "empty"})`

/**
 * A program from the Microsoft Store is a kind of link that can be started but not followed. Windows has such links
 * for some programs that are not installed, too, and those only open the Store.
 */
async function storeAlias(candidate: string) {
  if (process.platform !== "win32" || !/[\\/]WindowsApps[\\/]/i.test(candidate)) return null
  const path = /\.exe$/i.test(candidate) ? candidate : `${candidate}.exe`
  const target = await readlink(path).catch(() => null)
  return target === null ? null : { path, isInstalled: !/Redirector\.exe$/i.test(target) }
}

export async function firstExecutable(candidates: string[], env: Environment) {
  for (const candidate of candidates) {
    const alias = await storeAlias(candidate)
    if (alias?.isInstalled) return alias.path
    if (alias) continue
    const found = await which(candidate, { nothrow: true, pathExt: variable(env, "PATHEXT") })
    if (found) return found
  }
  return null
}

export function onPath(name: string, { cwd, env }: SearchPlace) {
  const folders = (variable(env, "PATH") ?? "").split(delimiter).filter(Boolean)
  return folders.map((folder) => resolve(cwd, folder.replace(/^"(.*)"$/, "$1"), name))
}
