import { lstat, readFile, realpath } from "node:fs/promises"
import { homedir } from "node:os"
import { dirname, join } from "node:path"
import { uniq } from "es-toolkit"
import { messageOf } from "../../base/errors"
import { gitIn, NO_USER_CONFIG, splitNul } from "../../base/git"
import { some } from "../../base/words"
import { CONFIG_PATH } from "../../engine/paths"
import {
  checksOn,
  configInForce,
  findProgram,
  findRepository,
  parseConfig,
  type ProjectFiles,
  readConfigText,
  type Workspace,
} from "../../engine/project"
import { describeNotChecked, type Environment, nameOf } from "../../protocol/checks"
import { inScratch } from "../program/scratch"
import { broken, notApplicable, ok, unknown, warn } from "./rows"

export async function lookAtGit({ root }: Workspace) {
  const version = await gitIn(root, {})(["--version"]).catch(() => null)
  if (!version)
    return broken("git does not run, and Parallax takes its snapshots with it.", "Install git on your PATH.")
  const name = version.toString().trim()
  if (await findRepository(root)) return ok(`${name}, in a repository.`)
  return ok(`${name}. This folder is no repository, which only the commands about commits need.`)
}

export async function lookAtConfig(workspace: Workspace) {
  const text = await readConfigText(workspace.paths.config)
  const inForce = await configInForce(workspace)
  const { error } = parseConfig(inForce)
  if (error) return broken(error, `Mend ${CONFIG_PATH}. No edit or check is allowed until then.`)
  if (inForce !== text)
    return warn(
      `${CONFIG_PATH} changed while an agent was working, so the new text has no effect.`,
      "Restore it, or accept the finding with `parallax accept`.",
    )
  return ok(text === null ? `There is no ${CONFIG_PATH}, so the defaults apply.` : `${CONFIG_PATH} is valid.`)
}

export async function lookAtChecks(workspace: Workspace, env: Environment) {
  const { root } = workspace
  if (root === dirname(root) || root === (await realpath(homedir()).catch(() => null)))
    return notApplicable("This is not a project's folder.")
  const { config } = parseConfig(await configInForce(workspace))
  if (!config) return unknown("The config cannot be read.", "Mend the config first.")
  const { checks, advice, notChecked = [] } = await checksOn({ root, env }, await filesOn(root), [], config.checks)
  if (checks.length === 0) return warn("There is no check, so no change can be verified.", advice ?? "Add tests.")

  const gaps = notChecked.length > 0 ? ` Not checked: ${some(notChecked.map(describeNotChecked), 10)}.` : ""
  const detail = `${config.checks ? "Configured" : "Discovered"}: ${some(checks.map(nameOf), 10)}.${gaps}`
  const faults = await Promise.all(
    checks
      .filter(({ needs }) => !needs)
      .map((check) =>
        findProgram(check, { cwd: join(root, check.dir), dependenciesRoot: root, env }).then(() => [], messageOf),
      ),
  )
  const missing = uniq(faults.flat())
  return missing.length > 0 ? broken(`${detail} Not all of them can start.`, missing.join(" ")) : ok(detail)
}

/** What a snapshot would hold, without taking one. */
async function filesOn(root: string): Promise<ProjectFiles> {
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--exclude=node_modules"]
  const repository = await findRepository(root)
  const listed = repository
    ? await repository.git(list)
    : await inScratch(async (folder) => {
        await gitIn(folder, NO_USER_CONFIG)(["init", "--quiet", "--bare"])
        return gitIn(root, { ...NO_USER_CONFIG, GIT_DIR: folder, GIT_WORK_TREE: root })(list)
      })
  return {
    paths: uniq(splitNul(listed)),
    async read(path) {
      const stats = await lstat(join(root, path)).catch(() => null)
      return stats?.isFile() ? readFile(join(root, path), "utf8") : null
    },
  }
}
