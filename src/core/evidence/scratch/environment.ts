import { lstat, realpath } from "node:fs/promises"
import { delimiter, isAbsolute, relative, sep } from "node:path"
import type { Environment } from "../../../protocol/checks"
import { fromToolchains, variablesOf } from "../../../toolchains"
import type { Installed } from "./installed"
import { inCopy, type ScratchCopy } from "./links"

const PATH_VARIABLES = ["PATH", ...fromToolchains(({ copy }) => copy?.pathVariables)]

/** The copy's version of a path into the project's content. Installed things and outside paths have none. */
export async function contentInCopy(scratch: ScratchCopy, installed: Installed, path: string) {
  if (!isAbsolute(path)) return null
  const copied = inCopy(scratch, await realpath(path).catch(() => path))
  if (!copied) return null
  const inside = `${relative(scratch.copy, copied).replaceAll(sep, "/")}/`
  if (installed.environments.some((dir) => inside.startsWith(`${dir}/`))) return null
  return (await lstat(copied).catch(() => null)) && copied
}

/** The agent's environment, with everything that leads to the project's content leading to the copy. */
export async function scratchEnvironment(scratch: ScratchCopy, installed: Installed, given: Environment) {
  const env: Environment = {}
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue
    const isProjectPath =
      !/^(HOME|USERPROFILE)$/i.test(name) &&
      (value.includes(scratch.root) || PATH_VARIABLES.includes(name.toUpperCase()))
    const parts = isProjectPath ? value.split(delimiter) : []
    const moved = await Promise.all(
      parts.map(
        async (part) =>
          (await contentInCopy(scratch, installed, part)) ?? (isAbsolute(part) ? scratch.locate(part) : part),
      ),
    )
    env[name] = isProjectPath ? moved.join(delimiter) : value
  }
  return { ...env, ...variablesOf(({ copy }) => copy?.variables) }
}
