import { access } from "node:fs/promises"
import { delimiter, join, resolve } from "node:path"
import { execa } from "execa"
import which from "which"
import { ParallaxError } from "../../base/errors"
import type { Check, Environment } from "../../protocol/checks"
import { variable } from "./environment"
import { upFrom } from "../../toolchains/shared/packages"

interface Place {
  cwd: string
  /** The real root, where the project's dependencies are installed. */
  dependenciesRoot: string
  env: Environment
}

const isWindows = process.platform === "win32"

export const isReachable = (path: string) =>
  access(path).then(
    () => true,
    () => false,
  )

export const describePath = (env: Environment) => `PATH (${variable(env, "PATH") || "empty"})`

async function firstExecutable(candidates: string[], env: Environment) {
  for (const candidate of candidates) {
    const found = await which(candidate, { nothrow: true, pathExt: variable(env, "PATHEXT") })
    if (found) return found
  }
  return null
}

function onPath(name: string, { cwd, env }: Place) {
  const folders = (variable(env, "PATH") ?? "").split(delimiter).filter(Boolean)
  return folders.map((folder) => resolve(cwd, folder.replace(/^"(.*)"$/, "$1"), name))
}

/** Poetry keeps its environments outside the project, under a name that only it knows. */
async function poetryEnvironment(dir: string, place: Place) {
  const cwd = join(place.dependenciesRoot, dir)
  const poetry =
    (await isReachable(join(cwd, "poetry.lock"))) && (await firstExecutable(onPath("poetry", place), place.env))
  if (!poetry) return []
  const options = { cwd, env: place.env, extendEnv: false, stdin: "ignore", timeout: 10_000, reject: false } as const
  const { failed, stdout } = await execa(poetry, ["env", "info", "--path"], options)
  return failed || !stdout.trim() ? [] : [stdout.trim()]
}

async function findPython(dir: string, place: Place) {
  const { env, dependenciesRoot } = place
  const interpreter = (home: string) => join(home, isWindows ? "Scripts" : "bin", "python")
  const names = [env.UV_PROJECT_ENVIRONMENT, ".venv", "venv"].filter((name): name is string => Boolean(name))
  const homes = upFrom(dir).flatMap((folder) => names.map((name) => resolve(dependenciesRoot, folder, name)))
  if (env.VIRTUAL_ENV) homes.push(env.VIRTUAL_ENV)
  // On Windows, python3 is often only a stub that opens the Store.
  const system = (isWindows ? ["python", "py"] : ["python3", "python"]).flatMap((name) => onPath(name, place))
  const found =
    (await firstExecutable(homes.map(interpreter), env)) ??
    (await firstExecutable([...(await poetryEnvironment(dir, place)).map(interpreter), ...system], env))
  if (found) return found
  throw new ParallaxError(
    `Python was not found in ${homes.join(", ")} or on ${describePath(env)}. Install it or create a virtual environment.`,
    "UNAVAILABLE",
  )
}

/** The file that a check's command stands for. Throws a `ParallaxError` that says where it looked. */
export async function findProgram({ command, dir }: Pick<Check, "command" | "dir">, place: Place) {
  if (command === "python") return findPython(dir, place)
  if (!/[\\/]/.test(command)) {
    const found = await firstExecutable(onPath(command, place), place.env)
    if (found) return found
    throw new ParallaxError(
      `${command} was not found on ${describePath(place.env)}. Install it, or start from a terminal where it runs.`,
      "UNAVAILABLE",
    )
  }
  const path = resolve(place.cwd, command)
  // A scratch copy lacks ignored folders, and with them an installed tool such as .venv/bin/pytest.
  const isInstalled = /(^|[\\/])(\.?venv|node_modules)[\\/]/.test(command)
  const installed = isInstalled ? [resolve(place.dependenciesRoot, dir, command)] : []
  const found = await firstExecutable([path, ...installed], place.env)
  if (found) return found
  const fault = (await isReachable(path)) ? "is not executable. Make it so with chmod +x" : "was not found. Restore it"
  throw new ParallaxError(`${path} ${fault}, or name another check.`, "UNAVAILABLE")
}
