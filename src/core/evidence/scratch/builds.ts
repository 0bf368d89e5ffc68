/** Some checks need output that a separate build made. The user's is of other code, so a copy builds its own. */
import { posix } from "node:path"
import type { CheckRun } from "../../../protocol/checks"
import { projectOf } from "../../../toolchains/project"
import type { ProjectFiles } from "../../../toolchains/toolchain"
import { countRan } from "../names"
import { BUILDS } from "./installed"

const SOMETHING_IS_MISSING =
  /Cannot find (module|package)|Could not (find|resolve)|Failed to (resolve|load)|ENOENT|No such file|TS6305|No tests? (files )?found/i

const NO_SUCH_MODULE = /No module named|cannot load such file|failed to (read|open)/i

export const lacksSomething = ({ verdict, output }: CheckRun) =>
  verdict === "fail" && (SOMETHING_IS_MISSING.test(output) || NO_SUCH_MODULE.test(output))

/** Whether a run in a copy seems to have lacked one of the `built` folders, by its path or by its package's name. */
export async function lacksBuild(run: CheckRun, built: string[], files: ProjectFiles) {
  if (run.report && countRan(run) === 0 && run.verdict === "pass") return true
  if (run.verdict !== "fail" || !SOMETHING_IS_MISSING.test(run.output)) return false
  if (countRan(run) === 0) return true
  const words = new Set(run.output.split(/[\s"'`\\/]+/))
  const packages = await Promise.all(BUILDS.map((build) => build.namesOf(built, files)))
  return [...built.map((folder) => posix.basename(folder)), ...packages.flat()].some((name) => words.has(name))
}

export const buildSteps = async (built: string[], files: ProjectFiles) =>
  (await Promise.all(BUILDS.map((build) => build.steps(built, projectOf(files))))).flat()
