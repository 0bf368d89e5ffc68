import { posix } from "node:path"
import { uniq } from "es-toolkit"
import type { Check } from "../../protocol/checks"
import { parseToml } from "../shared/manifests"
import { optionsAmong } from "../shared/options"
import { readText } from "../shared/packages"
import type { PickedTests } from "../running"
import type { ProjectFiles } from "../toolchain"

const TEST_FUNCTION = /#\[[\w:]*test\w*\b[^]*?\bfn\s+(\w+)/g
export const TARGETS = { flags: /^--(lib|bins|tests|examples|doc|all-targets)$/, valued: /^--(test|bin|example)$/ }

/** The options that build only the targets with these files. Null where a file is no target of its own. */
async function targetsOf(check: Check, paths: string[], files: ProjectFiles) {
  // They would add to the check's own choice, and could name a target that it leaves out.
  if (optionsAmong(check.args, TARGETS).length > 0) return null
  const manifest = parseToml(await readText(files, check.dir, "Cargo.toml"))
  // With [[test]] sections, a target's name need not be its file's.
  if (!manifest.package || manifest.test || !paths.every((path) => /^tests\/[^/]+\.rs$/.test(path))) return null
  return paths.flatMap((path) => ["--test", posix.basename(path, ".rs")])
}

/** A test runs if one of the filters is part of its name. */
const filtered = (args: string[], filters: string[]) =>
  args.includes("--") || filters.length === 0 ? null : [...args, "--", ...uniq(filters)]

export async function narrow(check: Check, paths: string[], files: ProjectFiles) {
  const targets = await targetsOf(check, paths, files)
  if (targets) return [...check.args, ...targets]
  const texts = await Promise.all(paths.map((path) => readText(files, check.dir, path)))
  const functions = texts.flatMap((text) => [...text.matchAll(TEST_FUNCTION)].map(([, name = ""]) => name))
  // The name of a doctest begins with its file.
  return functions.length > 0 ? filtered(check.args, [...functions, ...paths]) : null
}

export async function pick(check: Check, { paths, names }: PickedTests, files: ProjectFiles) {
  if (names.some(([first]) => first === "doctest")) return null
  const targets = (await targetsOf(check, paths, files)) ?? []
  return filtered(
    [...check.args, ...targets],
    names.map((name) => name.join("::")),
  )
}
