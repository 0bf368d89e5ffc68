import { isWithin } from "../../base/files/paths"
import type { Check } from "../../protocol/checks"
import { toolchainOf } from "../../toolchains"
import { isTestFile } from "../../toolchains/file-kinds"
import { relativeTo } from "../../toolchains/shared/packages"
import type { ProjectFiles } from "../../toolchains/toolchain"

/** Names that no runner takes for an option or a pattern, and that no script's shell changes. */
const PLAIN_PATH = /^\w[\w./-]*$/
/** Windows allows a .cmd shim 8,191 characters. */
const LONGEST_LIST = 6000

/**
 * The same check, with the same id, limited to `testFiles` (relative to the root); those outside its folder are left out.
 * Null when that might run other tests than the whole check would, or when one is a helper, a fixture or missing.
 */
export async function narrowCheck(check: Check, files: ProjectFiles, testFiles: string[]): Promise<Check | null> {
  const own = [...new Set(testFiles)].filter((path) => isWithin(check.dir, path))
  const present = new Set(files.paths)
  if (!check.runsTests || own.length === 0 || !own.every((path) => present.has(path) && isTestFile(path))) return null
  const tests = own.map((path) => relativeTo(check.dir, path))
  if (!tests.every((path) => PLAIN_PATH.test(path)) || tests.join(" ").length > LONGEST_LIST) return null
  const args = await toolchainOf(check)?.run?.narrow?.(check, tests, files)
  return args ? { ...check, args } : null
}
