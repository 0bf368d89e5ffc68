import { resolve } from "node:path"
import { ParallaxError } from "../../base/errors"
import { describePath, firstExecutable, isReachable, onPath, type SearchPlace } from "../../base/process/programs"
import type { Check } from "../../protocol/checks"
import { fromToolchains, TOOLCHAINS } from "../../toolchains"
import { inFolderNamed } from "../../toolchains/shared/patterns"
import { findShell } from "./shell"

const OWN_SEARCHES = new Map(TOOLCHAINS.flatMap(({ run }) => Object.entries(run?.programs ?? {})))
const PROGRAM_FOLDER = inFolderNamed(fromToolchains(({ installed }) => installed?.programFolders))

/** The file that a check's command stands for. Throws a `ParallaxError` that says where it looked. */
export async function findProgram(check: Pick<Check, "command" | "dir" | "shell">, place: SearchPlace) {
  const { command, dir } = check
  if (check.shell) return findShell(place)
  const findOwn = OWN_SEARCHES.get(command)
  if (findOwn) return findOwn(dir, place)
  if (!/[\\/]/.test(command)) {
    const found = await firstExecutable(onPath(command, place), place.env)
    if (found) return found
    throw new ParallaxError(
      `${command} was not found on ${describePath(place.env)}. Install it, or start from a terminal where it runs.`,
      "UNAVAILABLE",
    )
  }
  const path = resolve(place.cwd, command)
  // A scratch copy lacks ignored folders, and with them the tools that are installed there.
  const isInstalled = PROGRAM_FOLDER.test(command.replaceAll("\\", "/"))
  const installed = isInstalled ? [resolve(place.dependenciesRoot, dir, command)] : []
  const found = await firstExecutable([path, ...installed], place.env)
  if (found) return found
  const fault = (await isReachable(path)) ? "is not executable. Make it so with chmod +x" : "was not found. Restore it"
  throw new ParallaxError(`${path} ${fault}, or name another check.`, "UNAVAILABLE")
}
