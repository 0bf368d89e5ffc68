import { readFile } from "node:fs/promises"
import { join, posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { casesIn, children, type Element, parseJUnit, textOf } from "../shared/junit-xml"
import type { Place } from "../shared/place"
import { Run, type Tally } from "../shared/tally"
import { brief, position } from "../shared/text"
import type { Launch, LaunchPlace } from "../toolchain"
import { readScripts } from "./manifest"

const PLAIN_CALL = /^(@php +)?(\S*\/)?phpunit( [^\n;&|<>#]*)?$/
const FRAME = /^\S.*\.php:\d+$/

export const handles = ({ command }: Check) => /^(phpunit|composer)$/.test(posix.basename(command))

function readCase(testcase: Element, run: Run, tally: Tally, place: Place) {
  const className = textOf(testcase, "@class").split("\\").at(-1)
  const title = textOf(testcase, "@name").replace(/ with data set (.*)$/s, "[$1]")
  const path = className ? [className, title] : [title]
  const file = textOf(testcase, "@file") ? place.file(textOf(testcase, "@file")) : undefined
  // Before version 10, a test that only asserts nothing is written as an error, though the run passes.
  const errors = children(testcase, "error").filter((error) => !textOf(error, "@type").includes("Risky"))
  const [problem] = [...children(testcase, "failure"), ...errors]
  run.test(path, problem ? "failed" : testcase.skipped ? "skipped" : "passed", file)
  if (!problem) return
  // The first line repeats the test's name.
  const [, ...lines] = textOf(problem, "#text").split(/\r?\n/, 500)
  const frames = lines.filter((line) => FRAME.test(line)).flatMap(position)
  tally.fail(path, brief(lines.filter((line) => !FRAME.test(line))), place.blame(frames, file))
}

/** PHPUnit makes the file when it starts and fills it at the end, so an empty one is a run that ended early. */
function read(reports: string[], tally: Tally, place: Place) {
  for (const xml of reports) {
    const document = parseJUnit(xml)
    const run = new Run(tally)
    for (const testcase of document ? casesIn(document) : []) readCase(testcase, run, tally, place)
    tally.add("phpunit", run, document !== undefined)
  }
}

/** Composer passes arguments to every line of a script, so only one that is a single call can take ours. */
async function callsOnlyPhpunit({ args }: Check, cwd: string) {
  const { commands } = readScripts(await readFile(join(cwd, "composer.json"), "utf8").catch(() => ""))
  const script = commands.get(args.at(-1) ?? "") ?? ""
  const call = commands.get(script.replace(/^@/, "")) ?? script
  return PLAIN_CALL.test(call) && !call.includes("--log-junit") && !args.includes("--")
}

export async function plan(check: Check, { cwd, reports }: LaunchPlace): Promise<Launch> {
  // The cache of results would be written into the project, and can change the order of its tests.
  const options = ["--do-not-cache-result", "--log-junit", join(reports, "phpunit.xml")]
  if (posix.basename(check.command) === "composer")
    return (await callsOnlyPhpunit(check, cwd)) ? { args: [...check.args, "--", ...options], read } : {}
  return check.args.some((arg) => arg.startsWith("--log-junit")) ? {} : { args: [...options, ...check.args], read }
}
