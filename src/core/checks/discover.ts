import { posix } from "node:path"
import { setImmediate as nextTurn } from "node:timers/promises"
import { groupBy, memoize } from "es-toolkit"
import { isWithin } from "../../base/files/paths"
import { type Check, nameOf, type NotChecked } from "../../protocol/checks"
import type { ConfiguredCheck } from "../../protocol/config"
import { fromToolchains, TOOLCHAINS } from "../../toolchains"
import { fileKind, inToolFolder, isProgram, isTestFile, isThirdParty } from "../../toolchains/file-kinds"
import { projectOf } from "../../toolchains/project"
import { oncePerList } from "../../toolchains/shared/path-index"
import type { Package, ProjectFiles } from "../../toolchains/toolchain"
import { withCiChecks } from "./ci"
import { withoutRepeats } from "./ci/units"
import { toChecks } from "./configured"
import { checksForFile, checksForFolder, reserveOf, testFileFor } from "./selection"

export interface CheckPlan {
  checks: Check[]
  /** Changed source that no check can vouch for. A file that is not in the snapshot counts as deleted, and is not here. */
  uncovered: string[]
  /** Changed browser scripts that no check runs, and that do parse. They are not in `uncovered`. */
  onlyParsed?: string[]
  /** What CI asks of a pull request beyond `checks`. */
  notChecked?: NotChecked[]
  /** By a check's id, the changed source for which only that step of CI vouches. */
  coveredByCi?: Record<string, string[]>
  /** By a check's id, a test file that shows that it has tests to run. */
  testFiles?: Record<string, string | undefined>
  /** They run only if the checks that they stepped back for run no test. */
  reserve?: Check[]
  /** The ids of CI's steps that turned out to lack a package, and left `checks`. */
  unstartable?: string[]
  /** By a check's id, another program with which CI runs it. */
  calledInCiWith?: Record<string, string>
  /** What to add when there is no check; otherwise null. */
  advice: string | null
}

const FIRST_TESTS = fromToolchains(({ advice }) => advice)
const GENERAL_ADVICE =
  `No check was found. Add tests (${FIRST_TESTS.slice(0, -1).join(", ")}, or ${FIRST_TESTS.at(-1)}), ` +
  'or name a command under "checks" in .parallax/config.json.'
/** Code that serves documentation, editors, CI or a tool's settings. No project tests it. */
const NOT_THE_PRODUCT = /^(docs?|documentation)\/|(^|\/)\.[^/]+|\.(min|config)\.[cm]?[jt]s$|\.pyi$|\.d\.[cm]?ts$/

const needsCover = (path: string) =>
  fileKind(path) === "source" && isProgram(path) && !isThirdParty(path) && !NOT_THE_PRODUCT.test(path)

const isInert = (path: string) => fileKind(path) === "docs" || inToolFolder(path)

const testsIn = oncePerList((paths) =>
  paths.filter((path) => /test|spec/i.test(path) && isTestFile(path) && !isThirdParty(path)),
)

const testFilesOf = (checks: Check[], { paths }: ProjectFiles, packages: Package[]) =>
  Object.fromEntries(checks.map((check) => [check.id, testFileFor(check, testsIn(paths), packages)]))

/** The config decides what runs, and the receipt still says what CI asks beyond that. */
async function beyondConfigured(files: ProjectFiles, changed: string[], chosen: Check[]): Promise<NotChecked[]> {
  const { checks, notChecked } = await withCiChecks(projectOf(files), changed, {
    chosen,
    all: chosen,
    isConfigured: true,
  })
  const why = '"checks" in .parallax/config.json leaves it out'
  return [
    ...checks.filter((check) => !chosen.includes(check)).map((check) => ({ what: nameOf(check), why })),
    ...notChecked,
  ]
}

async function configuredPlan(
  files: ProjectFiles,
  configured: ConfiguredCheck[],
  changed: string[],
): Promise<CheckPlan> {
  const all = toChecks(configured)
  const unclaimed = changed.filter((path) => !all.some(({ covers }) => covers(path)))
  const relevant = all.filter(({ covers }) => changed.some(covers))
  // Nothing says which check an unclaimed manifest, lockfile or test affects.
  const chosen =
    relevant.length === 0 || unclaimed.some((path) => !isInert(path) && fileKind(path) !== "source") ? all : relevant
  const checks = chosen.map(({ check }) => check)
  return {
    checks,
    notChecked: await beyondConfigured(
      files,
      changed.filter((path) => !isInert(path)),
      checks,
    ),
    testFiles: testFilesOf(checks, files, []),
    uncovered: unclaimed,
    advice: all.length > 0 ? null : '"checks" in .parallax/config.json is empty. Name a command there, or remove it.',
  }
}

function adviceFor(packages: Package[], changed: string[]) {
  const withAdvice = packages.filter((pkg) => pkg.advice)
  const touched = withAdvice.findLast((pkg) => changed.some((path) => isWithin(pkg.dir, path)))
  return (touched ?? withAdvice[0])?.advice ?? GENERAL_ADVICE
}

async function discoveredPlan(files: ProjectFiles, changed: string[]): Promise<CheckPlan> {
  // CI leads to the same manifests many times.
  const project = projectOf({ paths: files.paths, read: memoize((path: string) => files.read(path)) })
  const packages: Package[] = []
  for (const toolchain of TOOLCHAINS) {
    packages.push(...(await toolchain.discover(project)))
    await nextTurn()
  }

  const checks = new Set(changed.length === 0 ? checksForFolder(".", packages) : [])
  const uncovered: string[] = []
  // Files of one folder and type get the same answer, and a change can hold thousands.
  const answers = new Map<string, ReturnType<typeof checksForFile>>()
  for (const path of changed) {
    const key = `${posix.dirname(path)}/${posix.extname(path)}`
    if (!answers.has(key) && answers.size % 10 === 9) await nextTurn()
    const answer = answers.get(key) ?? checksForFile(path, packages)
    answers.set(key, answer)
    for (const check of answer.checks) checks.add(check)
    if (!answer.covered) uncovered.push(path)
  }
  const chosen = await withoutRepeats([...checks], project)
  const ci = await withCiChecks(project, changed, { chosen, all: packages.flatMap((pkg) => pkg.checks) })
  const { "": unchecked = [], ...coveredByCi } = groupBy(uncovered.filter(needsCover), (path) => ci.coverOf(path) ?? "")
  const parsed = TOOLCHAINS.map(async (toolchain) => (await toolchain.parsesAlone?.(unchecked, files, packages)) ?? [])
  const onlyParsed = (await Promise.all(parsed)).flat()
  return {
    checks: ci.checks,
    notChecked: ci.notChecked,
    coveredByCi,
    calledInCiWith: ci.calledWith,
    testFiles: testFilesOf(
      ci.checks.filter((check) => check.runsTests || !check.needs),
      files,
      packages,
    ),
    reserve: reserveOf(ci.checks, packages),
    uncovered: unchecked.filter((path) => !onlyParsed.includes(path)),
    ...(onlyParsed.length > 0 && { onlyParsed }),
    advice: ci.checks.length > 0 ? null : adviceFor(packages, changed),
  }
}

/** Chooses the checks for a change. It depends on the snapshot alone, never on the disk or the machine. */
export async function discoverChecks(
  files: ProjectFiles,
  changed: string[],
  configured: ConfiguredCheck[] | undefined,
): Promise<CheckPlan> {
  const active = changed.filter((path) => !isInert(path))
  const plan = configured ? await configuredPlan(files, configured, changed) : await discoveredPlan(files, active)
  const present = new Set(plan.uncovered.length > 0 ? files.paths : [])
  return { ...plan, uncovered: plan.uncovered.filter((path) => present.has(path) && needsCover(path)) }
}
