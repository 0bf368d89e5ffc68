import { posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { isTestFile } from "../../toolchains/file-kinds"
import { plainCall, withScriptArgs } from "../../toolchains/node/scripts"
import { contains, parseToml, type ProjectFiles, readText, relativeTo, upFrom } from "../../toolchains/shared/packages"

/** Gives the arguments that run `tests`, which are relative to the check's folder, or null. */
type Narrower = (check: Check, tests: string[], files: ProjectFiles) => Promise<string[] | null> | string[] | null

/** Names that no runner takes for an option or a pattern, and that no script's shell changes. */
const PLAIN_PATH = /^\w[\w./-]*$/
/** Windows allows a .cmd shim 8,191 characters. */
const LONGEST_LIST = 6000
const NODE_DEFAULT_TEST = /(^|\/)(test\/.*|test(-[^/]*)?|[^/]*[._-]test)\.[cm]?js$/
const PYTEST_SETTINGS = ["pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"]

const all = (tests: string[], pattern: RegExp) => tests.every((path) => pattern.test(path))

const narrowNode: Narrower = async (check, tests, files) => {
  const manifest = await readText(files, check.dir, "package.json")
  const [runner, ...words] = plainCall(check, manifest) ?? []
  // A script that names files would run ours as well as its own, not instead.
  const namesFiles = words.some((word, index) => !word.startsWith("-") && !(index === 0 && word === "run"))
  if (namesFiles || !all(tests, /\.[cm]?[jt]sx?$/)) return null
  if (runner === "jest") return withScriptArgs(check, ["--runTestsByPath", ...tests])
  // A file that follows a bare option could be taken for its value.
  if (runner === "vitest" && words.every((word) => /^(--)?run$|=/.test(word))) return withScriptArgs(check, tests)
  if (runner === "node" && words.includes("--test") && all(tests, NODE_DEFAULT_TEST))
    return withScriptArgs(check, tests)
  const hasMochaConfig = manifest.includes('"spec"') || files.paths.some((path) => path.includes(".mocharc"))
  if (runner === "mocha" && words.length === 0 && !hasMochaConfig && all(tests, /^test\/[^/]+\.[cm]?js$/))
    return withScriptArgs(check, tests)
  return null
}

/** pytest runs a file that it is given even when the project's settings leave it out. */
async function pytestCollects(check: Check, tests: string[], files: ProjectFiles) {
  const settings = upFrom(check.dir).flatMap((dir) => PYTEST_SETTINGS.map((name) => posix.join(dir, name)))
  const isRelevant = (path: string) =>
    settings.includes(path) ||
    (posix.basename(path) === "conftest.py" &&
      tests.some((test) => contains(posix.dirname(path), posix.join(check.dir, test))))
  const text = (await Promise.all(files.paths.filter(isRelevant).map((path) => files.read(path)))).join("\n")
  if (/--ignore|collect_ignore|ignore_collect|norecursedirs|python_files/.test(text)) return false
  const listed = /^testpaths\s*=\s*(\[[^\]]*\]|.*(?:\n[ \t]+\S.*)*)/m.exec(text)?.[1]?.match(/[\w./*-]+/g)
  return tests.every((test) => !listed || listed.some((dir) => contains(posix.join(dir, "."), test)))
}

const narrowPython: Narrower = async (check, tests, files) => {
  if (!all(tests, /(^|\/)(test_[^/]*|[^/]*_test)\.py$/)) return null
  if (check.args[1] === "pytest") return (await pytestCollects(check, tests, files)) ? [...check.args, ...tests] : null
  // Naming modules would change how unittest imports and names them, so only its one pattern is narrowed.
  const [test = ""] = tests
  const start = check.args.includes("-s") ? (check.args[check.args.indexOf("-s") + 1] ?? ".") : "."
  if (check.args[1] !== "unittest" || check.args.includes("-p") || tests.length > 1) return null
  const name = posix.basename(test)
  return contains(start, test) && name.startsWith("test") ? [...check.args, "-p", name] : null
}

const narrowGo: Narrower = (check, tests) => {
  if (!all(tests, /_test\.go$/)) return null
  const packages = new Set(tests.map((path) => (path.includes("/") ? `./${posix.dirname(path)}` : ".")))
  return [...check.args.filter((arg) => arg !== "./..."), ...packages]
}

const narrowCargo: Narrower = async (check, tests, files) => {
  const manifest = parseToml(await readText(files, check.dir, "Cargo.toml"))
  // With [[test]] sections, a target's name need not be its file's.
  if (!manifest.package || manifest.test || !all(tests, /^tests\/[^/]+\.rs$/)) return null
  return [...check.args, ...tests.flatMap((path) => ["--test", posix.basename(path, ".rs")])]
}

const NARROWERS: Partial<Record<Check["ecosystem"], Narrower>> = {
  node: narrowNode,
  python: narrowPython,
  go: narrowGo,
  cargo: narrowCargo,
}

/**
 * The same check, with the same id, limited to `testFiles` (relative to the root); those outside its folder are left out.
 * Null when that might run other tests than the whole check would, or when one is a helper, a fixture or missing.
 */
export async function narrowCheck(check: Check, files: ProjectFiles, testFiles: string[]): Promise<Check | null> {
  const own = [...new Set(testFiles)].filter((path) => contains(check.dir, path))
  const present = new Set(files.paths)
  if (!check.runsTests || own.length === 0 || !own.every((path) => present.has(path) && isTestFile(path))) return null
  const tests = own.map((path) => relativeTo(check.dir, path))
  if (!all(tests, PLAIN_PATH) || tests.join(" ").length > LONGEST_LIST) return null
  const args = await NARROWERS[check.ecosystem]?.(check, tests, files)
  return args ? { ...check, args } : null
}
