/** What a confined run of a check needs of the machine. */
import { realpath } from "node:fs/promises"
import { homedir } from "node:os"
import { basename, delimiter, dirname, isAbsolute, join } from "node:path"
import type { Confinement } from "../../../base/confinement"
import { within } from "../../../base/files/paths"
import { isReachable } from "../../../base/process/programs"
import type { Environment } from "../../../protocol/checks"
import { fromToolchains } from "../../../toolchains"

/** Tools write to these folders as they work. Most lie in the home folder. */
const CACHE_VARIABLES = ["XDG_CACHE_HOME", ...fromToolchains(({ copy }) => copy?.cacheVariables)]

export const homeOf = (env: Environment) => env.HOME ?? homedir()
export const cachesOf = (env: Environment) => CACHE_VARIABLES.flatMap((name) => env[name] || [])
export const isInAny = (folders: string[], path: string) => folders.some((folder) => within(folder, path) !== null)

/** The real paths of the outermost of these folders that can be made copy-on-write. */
export async function overlayable(confinement: Confinement, folders: string[]) {
  const real = (await Promise.all(folders.map((folder) => realpath(folder).catch(() => [])))).flat()
  const chosen: string[] = []
  for (const folder of real.sort((a, b) => a.length - b.length)) {
    if (!isInAny(chosen, folder) && (await confinement.canOverlay(folder))) chosen.push(folder)
  }
  return chosen
}

/** The tools, and the temporary files, that the environment points at. A `bin` folder needs the `lib` beside it. */
export function pathsNamedIn(env: Environment) {
  const onPath = (env.PATH ?? "").split(delimiter).filter((path) => /^\/(var\/)?(tmp|run)\//.test(path))
  const others = Object.entries(env)
    .filter(([name]) => !/^(PATH|(OLD)?PWD|XDG_RUNTIME_DIR)$/.test(name))
    .flatMap(([, value = ""]) => value.split(/[:= ]/))
    .filter((path) => /^\/(var\/)?tmp\//.test(path))
  const beside = onPath.filter((path) => /^\.?bin$/.test(basename(path))).map((path) => dirname(path))
  return [...onPath, ...beside, ...others].filter((path) => isAbsolute(path)).map((path) => join(path, "."))
}

export async function canWriteCache(env: Environment, overlaid: string[], variable: string) {
  const path = env[variable] ?? env.XDG_CACHE_HOME ?? join(homeOf(env), ".cache")
  return isInAny(overlaid, await realpath(path).catch(() => path))
}

/** A temporary file of the user's that a run missed. To the run, that looks like any other missing file. */
export async function hiddenPathIn(output: string, visible: string[]) {
  const complaints = output.split("\n").filter((line) => /no such file/i.test(line))
  const paths = complaints.flatMap((line) => line.match(/(?<![\w.])\/(?:var\/)?(?:tmp|run)\/[^\s'":]+/g) ?? [])
  for (const path of paths.filter((one) => !isInAny(visible, one))) {
    const isInOwnFolder = !/^\/(var\/)?(tmp|run)$/.test(dirname(path))
    if (await isReachable(isInOwnFolder ? dirname(path) : path)) return path
  }
  return null
}
