/** A check runs without `CI`, as the user's own run does. These give it what runners would otherwise do only there. */
import { readdir, readFile, rm } from "node:fs/promises"
import { join, posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { upFrom } from "../shared/packages"
import type { ProjectFiles } from "../toolchain"
import { readPackageJson } from "./manifest"
import { plainCall, scriptsOf, withScriptArgs } from "./scripts"

const CREATE_REACT_APP = /\b(react-scripts|craco|react-app-rewired) test\b/
/** From this version on, it watches only in a terminal. */
const VITEST_THAT_ENDS = 3

const textOf = (file: string) => readFile(file, "utf8").catch(() => "")

/** Arguments that make a plain call run once, write no snapshot and refuse `.only`, unless the script chose. */
export function withGuards(check: Check, manifestText: string) {
  const words = plainCall(check, manifestText) ?? []
  const call = words.join(" ")
  const guards = [
    words[0] === "jest" && !/\s(-u|--(no-)?ci|--update-?[sS]napshot)\b/.test(call) && "--ci",
    words[0] === "vitest" && !/\s(--)?(run|watch)\b/.test(call) && "--run",
    words[0] === "vitest" && !/allow-?only/i.test(call) && "--allowOnly=false",
    CREATE_REACT_APP.test(call) && !call.includes("--watch") && "--watchAll=false",
  ].filter((guard) => guard !== false)
  return guards.length > 0 ? withScriptArgs(check, guards) : check.args
}

/** Whether only `CI` can keep the check from watching for ever, since no argument reaches its runner. */
export async function watchesOutsideCi(check: Check, cwd: string) {
  const manifestText = await textOf(join(cwd, "package.json"))
  const call = plainCall(check, manifestText)?.join(" ") ?? ""
  if (check.ecosystem === "node" && (call.startsWith("vitest") || CREATE_REACT_APP.test(call))) return false
  const scripts = [...scriptsOf(readPackageJson(manifestText)).values()]
  if (scripts.some((script) => CREATE_REACT_APP.test(script) && !script.includes("--watch"))) return true
  const { version } = readPackageJson(await textOf(join(cwd, "node_modules/vitest/package.json")))
  return parseInt(String(version)) < VITEST_THAT_ENDS
}

/** Wireit skips a script whose listed files are as they were, and has no switch for that. */
export async function forgetWireit(root: string, files: ProjectFiles) {
  const manifests = files.paths.filter((path) => posix.basename(path) === "package.json")
  for (const dir of new Set(manifests.flatMap((path) => upFrom(posix.dirname(path))))) {
    const folder = join(root, dir, ".wireit")
    for (const script of await readdir(folder).catch(() => []))
      await rm(join(folder, script, "fingerprint"), { force: true })
  }
}
