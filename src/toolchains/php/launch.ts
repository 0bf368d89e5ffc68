import { readFile } from "node:fs/promises"
import { join, posix } from "node:path"
import { ParallaxError } from "../../base/errors"
import { isReachable } from "../../base/process/programs"
import type { Check } from "../../protocol/checks"
import { casesIn, children, type Element, parseJUnit, textOf } from "../shared/junit-xml"
import { upFrom } from "../shared/packages"
import type { Place } from "../shared/place"
import { Run, type Tally } from "../shared/tally"
import { brief, position } from "../shared/text"
import type { Launch, LaunchPlace } from "../running"
import { readScripts } from "./manifest"

const PLAIN_CALL = /^(@php +)?(\S*\/)?phpunit( [^\n;&|<>#]*)?$/
const FRAME = /^\S.*\.php:\d+$/

export const NOT_INSTALLED = `The project's packages are not installed. Run "composer install".`

/** Those of the check's folder and of the folders above it, nearest first. */
export const vendorFolders = (dir: string, cwd: string) =>
  upFrom(dir).map((_, depth) => join(cwd, "../".repeat(depth), "vendor"))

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
function callsOnlyPhpunit({ args }: Check, manifest: string) {
  const { commands } = readScripts(manifest)
  const script = commands.get(args.at(-1) ?? "") ?? ""
  const call = commands.get(script.replace(/^@/, "")) ?? script
  return PLAIN_CALL.test(call) && !call.includes("--log-junit") && !args.includes("--")
}

/** A PHPUnit on PATH would start without them, and fail on the first class that it cannot load. */
async function requirePackages({ dir }: Check, cwd: string, manifest: string) {
  if (!manifest.includes('"phpunit/phpunit"') || manifest.includes('"vendor-dir"')) return
  const found = await Promise.all(vendorFolders(dir, cwd).map((vendor) => isReachable(join(vendor, "autoload.php"))))
  if (!found.includes(true)) throw new ParallaxError(NOT_INSTALLED, "UNAVAILABLE")
}

export async function plan(check: Check, { cwd, reports }: LaunchPlace): Promise<Launch> {
  const manifest = await readFile(join(cwd, "composer.json"), "utf8").catch(() => "")
  if (check.ecosystem === "php") await requirePackages(check, cwd, manifest)
  // The cache of results would be written into the project, and can change the order of its tests.
  const options = ["--do-not-cache-result", "--log-junit", join(reports, "phpunit.xml")]
  if (posix.basename(check.command) === "composer")
    return callsOnlyPhpunit(check, manifest) ? { args: [...check.args, "--", ...options], read } : {}
  return check.args.some((arg) => arg.startsWith("--log-junit")) ? {} : { args: [...options, ...check.args], read }
}
