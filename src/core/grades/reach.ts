/** The control run: every test on the instrumented code with no break. It shows which tests run which lines. */
import { groupBy } from "../../base/lists"
import { type Check, type CheckRun, commandLine } from "../../protocol/checks"
import type { ProjectFiles } from "../../toolchains/toolchain"
import { skippedOnlyIn } from "../evidence/confinement-failures"
import { countRan, failedIn, namedFailures, testsOf } from "../evidence/names"
import { buildSteps, lacksBuild } from "../evidence/scratch/builds"
import type { EvidenceContext, ScratchRun } from "../evidence/types"
import { nameOfCheck, nameOfTests, whyItFailed } from "../evidence/wording"
import { dropRefusedSwitches, retreat } from "./instrument"
import type { Hit, Lab, Observed, Suite } from "./lab"

/** Each costs a build, and a compiler may name only its first few errors. */
const MOST_RETREATS = 6

export interface Reach {
  suite: Suite
  run: CheckRun
  /** By the id of a probe or a switch. */
  hits: Map<number, Hit[]>
  /** Whether a break that makes it fail could be told from its own failures. */
  isControl: boolean
  /** Why a line that it did not come to may still be run by the project's tests. */
  doubt: string | null
}

export interface ReachSetting {
  context: EvidenceContext
  lab: Lab
  files: ProjectFiles
  /** Ignored folders that a build makes. */
  built: string[]
}

/** Errors of the compiler, as opposed to failures of tests. */
const errorsIn = ({ failures }: CheckRun) => failures.filter(({ test }) => test === undefined)

async function buildAndRun(lab: Lab, suite: Suite, builds: Check[]): Promise<Observed> {
  for (let retreats = 0; ;) {
    // A compiler may complain and still write its output, so only the tests decide on the project's own builds.
    for (const build of builds) await lab.observe([build], 0)
    const [first, ...others] = suite.builds ?? []
    const built = first && (await lab.observe([first, ...others], 0))
    const isBuilt = !built || built.run.verdict === "pass"
    const observed = isBuilt ? await lab.observe([suite.all], 0) : built
    const { run } = observed
    const paths = lab.written.map(({ file }) => file.path)
    const namesOurs = errorsIn(run).some(({ file = "" }) => paths.includes(file))
    const mayBeCompiling = countRan(run) === 0 || suite.compilesBetweenTests
    const isRefused = run.verdict === "fail" && (!isBuilt || (namesOurs && mayBeCompiling))
    if (!isRefused) return observed
    // Wrong guesses are expected, and each layer of packages shows its own only once the one below compiles.
    if (!dropRefusedSwitches(lab.written, errorsIn(run))) {
      if (retreats === MOST_RETREATS || !retreat(lab.written, errorsIn(run))) return observed
      retreats++
    }
    await lab.writeSources()
  }
}

function doubtAbout(run: ScratchRun, check: Check, plain: CheckRun | null, isConfined: boolean) {
  const name = nameOfCheck(check)
  if (run.verdict !== "pass" || failedIn(run).length > 0) {
    const where = plain?.verdict === "fail" ? "" : " in a copy with probes"
    return `${name} does not pass${where}: ${whyItFailed(run)}`
  }
  if (run.report?.complete === false) return `${name} ended early in a copy with probes.`
  if (plain) {
    const skipped = skippedOnlyIn(run, plain)
    if (skipped.length > 0) return `${name} skips ${nameOfTests(skipped)} in a copy.`
    return countRan(run) < countRan(plain) ? `${name} runs fewer tests in a copy.` : null
  }
  const skips = run.report?.counts.skipped ?? testsOf(run).filter(({ status }) => status === "skipped").length
  return skips > 0 && isConfined && !run.isSelfContained
    ? `${name} skips tests in a copy. Run \`parallax verify\` to see whether it always does.`
    : null
}

/** `plain` is the check's run on this content in the user's tree, if there was one. */
export async function findReach(setting: ReachSetting, check: Check, plain: CheckRun | null): Promise<Reach> {
  const { context, lab, files, built } = setting
  const suite = await lab.suiteOf(check)
  let observed = await buildAndRun(lab, suite, [])
  if (built.length > 0 && (await lacksBuild(observed.run, built, files))) {
    const builds = (await buildSteps(built, files)).filter((build) => context.mayRun?.(commandLine(build)) ?? true)
    if (builds.length > 0) observed = await buildAndRun(lab, suite, builds)
  }
  const { run, hits } = observed
  return {
    suite,
    run,
    hits: groupBy(hits, ({ id }) => id),
    isControl: run.verdict === "pass" || namedFailures(run) !== null,
    doubt: doubtAbout(run, check, plain, lab.copy.ready.isConfined),
  }
}
