import { isWithin } from "../../base/files/paths"
import type { Check, TestCase } from "../../protocol/checks"
import { toolchainOf } from "../../toolchains"
import { holdsCases } from "../../toolchains/file-kinds"
import { projectOf } from "../../toolchains/project"
import { relativeTo } from "../../toolchains/shared/packages"
import type { ProjectFiles } from "../../toolchains/toolchain"

/** Names that no runner takes for an option or a pattern, and that no script's shell changes. */
const PLAIN_PATH = /^\w[\w./-]*$/
/** Windows allows a .cmd shim 8,191 characters. */
const LONGEST_LINE = 6000

/** From the check's folder. Null when one is a helper, a fixture or missing. */
function ownPaths(check: Check, files: ProjectFiles, testFiles: string[]) {
  const own = [...new Set(testFiles)].filter((path) => isWithin(check.dir, path))
  const present = new Set(files.paths)
  if (!check.runsTests || own.length === 0 || !own.every((path) => present.has(path) && holdsCases(path))) return null
  const paths = own.map((path) => relativeTo(check.dir, path))
  return paths.every((path) => PLAIN_PATH.test(path)) ? paths : null
}

const partOf = (check: Check, args: string[] | null | undefined): Check | null =>
  args && args.join(" ").length <= LONGEST_LINE ? { ...check, args, isPartial: true } : null

/**
 * The same check, with the same id, limited to `testFiles` (relative to the root); those outside its folder are left out.
 * Null when that might run other tests than the whole check would.
 */
export async function narrowCheck(check: Check, files: ProjectFiles, testFiles: string[]) {
  const paths = ownPaths(check, files, testFiles)
  return paths && partOf(check, await toolchainOf(check)?.run?.narrow?.(check, paths, projectOf(files)))
}

/** The same for some tests in those files. Namesakes may run too, and the caller must see that the wanted ones did. */
export async function pickTests(check: Check, files: ProjectFiles, testFiles: string[], tests: TestCase[]) {
  const paths = ownPaths(check, files, testFiles)
  const names = tests.map(({ name }) => name.split(" > "))
  return paths && partOf(check, await toolchainOf(check)?.run?.pick?.(check, { paths, names }, projectOf(files)))
}
