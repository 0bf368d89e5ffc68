/** Arguments that reach a script's runner and make it run only some tests. */
import { escapeRegExp, uniq } from "es-toolkit"
import { isWithin } from "../../base/files/paths"
import { splitShell } from "../../base/shell-line"
import type { Check } from "../../protocol/checks"
import { readText, relativeTo } from "../shared/packages"
import type { PickedTests } from "../running"
import type { Project } from "../toolchain"
import { readPackageJson } from "./manifest"
import { plainCall, scriptsOf, withScriptArgs } from "./scripts"
import { ROOT_HOOK } from "./test-code"

const NODE_DEFAULT_TEST = /(^|\/)(test\/.*|test(-[^/]*)?|[^/]*[._-]test)\.[cm]?js$/
/** Options of vitest after which a file is not taken for a value. */
const VITEST_FLAG = /^(--)?run$|^--(coverage|globals|silent|typecheck|no-.*)$|=/
const DEFINES_TESTS = /\b(describe|it|suite|test)(\.\w+)?\(/
const WRAPPER = /^(c8|nyc|cross-env|npx)$/
const OWN_FILTER = /^(--|-[fgit]|--(f?grep|invert|test-?[nN]ame-?[pP]attern)(=.*)?)$/

/** Arguments go to the script's last command. Null where that is no runner, or has a filter of its own. */
function lastRunner(check: Check, manifest: string) {
  const script = scriptsOf(readPackageJson(manifest)).get(check.args[1] ?? "") ?? ""
  const words = splitShell(script).at(-1)?.words ?? []
  const at = WRAPPER.test(words[0] ?? "") ? words.findIndex((word) => /^(_?mocha|jest|vitest)$/.test(word)) : 0
  const runner = /^_?(mocha|jest|vitest)$/.exec(words[at] ?? "")?.[1]
  return runner && !/[#|;]/.test(script) && !words.some((word) => OWN_FILTER.test(word)) ? runner : null
}

/** Its files may be named in the script or in its settings, to which ours would only add. Any file may set up the rest. */
async function withoutOtherFiles(check: Check, tests: string[], files: Project) {
  const all = files.paths.filter((path) => isWithin(check.dir, path) && files.isTestFile(path))
  const ignored: string[] = []
  for (const path of all.map((one) => relativeTo(check.dir, one)).filter((one) => !tests.includes(one))) {
    const text = await readText(files, check.dir, path)
    if (DEFINES_TESTS.test(text) && !ROOT_HOOK.test(text)) ignored.push(`--ignore=${path}`)
  }
  return withScriptArgs(check, ignored)
}

async function onlyFiles(check: Check, tests: string[], files: Project, options: string[]) {
  const manifest = await readText(files, check.dir, "package.json")
  const [runner, ...words] = plainCall(check, manifest) ?? []
  // A script that names files would run ours as well as its own, not instead.
  const namesFiles = words.some((word, index) => !word.startsWith("-") && !(index === 0 && word === "run"))
  if (namesFiles || !tests.every((path) => /\.[cm]?[jt]sx?$/.test(path))) return null
  if (runner === "jest") return withScriptArgs(check, [...options, "--runTestsByPath", ...tests])
  const takesFiles =
    (runner === "vitest" && words.every((word) => VITEST_FLAG.test(word))) ||
    (runner === "node" && words.includes("--test") && tests.every((path) => NODE_DEFAULT_TEST.test(path)))
  return takesFiles ? withScriptArgs(check, [...options, ...tests]) : null
}

export async function narrow(check: Check, tests: string[], files: Project) {
  const isMocha = lastRunner(check, await readText(files, check.dir, "package.json")) === "mocha"
  return (await onlyFiles(check, tests, files, [])) ?? (isMocha ? withoutOtherFiles(check, tests, files) : null)
}

export async function pick(check: Check, { paths, names }: PickedTests, files: Project) {
  const runner = lastRunner(check, await readText(files, check.dir, "package.json"))
  if (!runner) return null
  // Runners differ in how they join titles, so it matches a test's own.
  const pattern = `(${uniq(names.map((name) => escapeRegExp(name.at(-1) ?? ""))).join("|")})$`
  const filter = `${runner === "mocha" ? "--grep" : "--testNamePattern"}=${pattern}`
  return (await onlyFiles(check, paths, files, [filter])) ?? withScriptArgs(check, [filter])
}

export const isTypedAs = (command: string, { args: [, script] }: Check) =>
  command.replace(/^(npm|pnpm|yarn) (run(-script)? )?(-s |--silent )?/, "").replace(/^t$/, "test") === script
