import type { CheckRun } from "../../protocol/checks"
import type { Project } from "../toolchain"

const NO_MODULE = /^ModuleNotFoundError: No module named '(\w+)'$/m
const LISTS_PACKAGES = /(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini|[\w-]*requirements[\w/-]*\.(txt|in))$/

/** Only a module that is named like its distribution is recognised. */
export async function absentPackage({ output }: CheckRun, project: Project) {
  const [, name] = NO_MODULE.exec(output) ?? []
  if (!name || project.own(new RegExp(String.raw`(^|/)${name}(/|\.py$)`)).length > 0) return undefined
  const requirement = new RegExp(String.raw`(^\s*|["'])${name.replaceAll("_", "[-_]")}\s*([<>=!~;["']|$)`, "im")
  const lists = await Promise.all(project.own(LISTS_PACKAGES).map((path) => project.read(path)))
  return lists.some((text) => requirement.test(text ?? "")) ? name : undefined
}
