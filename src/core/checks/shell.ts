/** Checks that are a line for a shell, and checks that call a project's installed tools by their bare names. */
import { delimiter, dirname, join } from "node:path"
import { ParallaxError } from "../../base/errors"
import { describePath, firstExecutable, onPath, type SearchPlace, variable } from "../../base/process/programs"
import { commandsInShell, failingAnywhere } from "../../base/shell-line"
import { type Check, commandLine, type Environment } from "../../protocol/checks"
import { TOOLCHAINS } from "../../toolchains"
import { joinDir } from "../../toolchains/shared/packages"

/** Each command of a check, as the bash permission sees it. */
export function commandsIn(check: Check): string[] {
  if (!check.shell) return [commandLine(check)]
  return commandsInShell(check.command).flatMap((words) => (words[0] === "cd" ? [] : words.join(" ")))
}

/** The check's folder, and those that its line changes to. */
export function foldersEntered({ shell, command, dir }: Check): string[] {
  const folders = [dir]
  for (const [program, to] of shell ? commandsInShell(command) : []) {
    // After a subshell or `popd`, a path starts from an earlier folder again.
    if (to && (program === "cd" || program === "pushd"))
      folders.push(joinDir(dir, to), joinDir(folders.at(-1) ?? dir, to))
  }
  return [...new Set(folders)]
}

export const argumentsToStart = ({ shell, command, args }: Check) =>
  shell ? ["-e", "-o", "pipefail", "-c", failingAnywhere(command)] : args

export async function findShell(place: SearchPlace) {
  // On Windows the bash on PATH starts WSL. Git brings one of its own.
  const git = process.platform === "win32" && (await firstExecutable(onPath("git", place), place.env))
  const candidates = git ? ["..", "../.."].map((up) => join(dirname(git), up, "bin", "bash")) : onPath("bash", place)
  const found = await firstExecutable(candidates, place.env)
  if (found) return found
  throw new ParallaxError(
    `The check is a shell line, and bash was not found on ${describePath(place.env)}. Install it, or name a single command.`,
    "UNAVAILABLE",
  )
}

/** The environment with the check's own variables, and with the project's installed tools first on PATH. */
export async function withOwnTools(check: Check, place: SearchPlace): Promise<Environment> {
  const { env } = place
  if (!check.shell && !check.needs) return { ...env, ...check.env }
  const folders = await Promise.all(TOOLCHAINS.map(async ({ ci }) => (await ci?.toolFolders?.(check.dir, place)) ?? []))
  const name = Object.keys(env).findLast((key) => process.platform === "win32" && /^path$/i.test(key)) ?? "PATH"
  return { ...env, ...check.env, [name]: [...folders.flat(), variable(env, "PATH")].join(delimiter) }
}
