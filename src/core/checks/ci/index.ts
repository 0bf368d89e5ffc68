/** Adds what the project's CI asks of a pull request to the checks that the toolchains found. */
import { isEqual, uniqBy } from "es-toolkit"
import { isWithin } from "../../../base/files/paths"
import { oneLine } from "../../../base/words"
import { type Check, nameOf, type NotChecked } from "../../../protocol/checks"
import { TOOLCHAINS } from "../../../toolchains"
import { isProgram, languageOf } from "../../../toolchains/file-kinds"
import type { Project } from "../../../toolchains/toolchain"
import { type Command, isCheck, type Unit, unitsOf } from "./follow"
import { FoundTests, testChecksFor } from "./found-tests"
import { githubSteps } from "./github"
import { gitlabSteps } from "./gitlab"
import type { Step } from "./step"
import { checkOf, commandsOfCheck, textOfUnit } from "./units"

interface Found {
  /** Those that the change calls for, and those of every package. */
  chosen: Check[]
  all: Check[]
  /** They are the user's own choice. */
  isConfigured?: boolean
}
interface Placed extends Unit {
  step: Step
}

async function stepsOf(project: Project, { isConfigured }: Found): Promise<Step[]> {
  const steps = [...(await githubSteps(project)), ...(await gitlabSteps(project))]
  if (isConfigured || (steps.length > 0 && !steps.some(({ isUnread }) => isUnread))) return steps
  for (const { ci } of TOOLCHAINS) {
    const usual = (await ci?.usualSteps?.(project)) ?? []
    steps.push(...usual.map(({ file, run }) => ({ files: [file], job: file, run, dir: ".", env: {} })))
  }
  return steps
}

async function unitsOfStep(step: Step, project: Project): Promise<Placed[]> {
  const { run, files, obstacle } = step
  const named: Command = { kind: "unknown", words: [run], written: [run], dir: ".", env: {}, files, obstacle }
  const units = step.isUnread ? [{ commands: [named] }] : await unitsOf(run, step, project)
  return units.map((unit) => ({ ...unit, step }))
}

const languagesOf = ({ toolchain }: Command) => Object.keys(toolchain?.files.languages ?? {})

/** A change bears on a command through a file in its folder, unless that is code of another ecosystem. */
function isCalledFor({ commands, step }: Placed, changed: string[], chosen: Check[]) {
  if (changed.length === 0) return true
  const paths = changed.filter((path) => step.runsFor?.(path) ?? true)
  return commands.some((command) => {
    const languages = languagesOf(command)
    const mayBear = (path: string) =>
      languages.length === 0 || !isProgram(path) || languages.includes(languageOf(path) ?? "")
    const isUsed = chosen.some(({ dir }) => isWithin(command.dir, dir))
    return paths.some((path) => mayBear(path) && (isUsed || isWithin(command.dir, path)))
  })
}

function doesWorkOf(done: Command, command: Command) {
  if (done.dir !== command.dir || done.tool !== command.tool) return false
  const { tool, words } = command
  if (!tool?.suite) return tool?.kind === "test" || isEqual(done.words, words)
  const [has, wants] = [tool.suite(done.words), tool.suite(words)]
  return isEqual(has, wants) || (has.length === 0 && tool.isPartOfAll?.(wants) === true)
}

/** Builds the plan step by step. */
class Planner {
  readonly builds: Check[] = []
  readonly added: Check[] = []
  readonly notChecked: NotChecked[] = []
  readonly unknown: NotChecked[] = []
  readonly tests = new Map<string, Command>()
  readonly foundTests: FoundTests

  constructor(
    private readonly found: Found,
    private readonly done: Command[],
    /** A build would write over it. */
    private readonly hasCommittedOutput: boolean,
  ) {
    this.foundTests = new FoundTests(found.chosen)
  }

  private isDone(command: Command) {
    return this.done.some((other) => doesWorkOf(other, command))
  }

  private leaveOut(unit: Unit, why: string) {
    const list = unit.commands.some(isCheck) ? this.notChecked : this.unknown
    list.push({ what: oneLine(textOfUnit(unit), 120), why })
  }

  private takeFoundTests(command: Command, obstacle?: string) {
    const lacking = this.foundTests.take(command, !obstacle)
    if (lacking) this.leaveOut({ commands: [command] }, obstacle ?? `the tests ran without ${lacking}`)
  }

  /** Says whether the unit became a check. */
  take(unit: Placed, into: Check[]) {
    const working = unit.commands.filter(({ kind }) => kind !== "idle" && kind !== "setup")
    const main = working.find(isCheck) ?? working[0]
    if (!main || (isCheck(main) ? [main] : working).every((one) => this.isDone(one) && !one.tool?.widens)) return false
    const obstacle = main.obstacle ?? (main.kind === "test" ? unit.step.testObstacle : undefined)
    if (testChecksFor(main, this.found.all).length > 0) this.takeFoundTests(main, obstacle)
    else if (obstacle || main.kind === "unknown") this.leaveOut(unit, obstacle ?? "it is not known for a check")
    else if (!this.isDone(main) || !isCheck(main)) {
      const check = checkOf(unit)
      into.push(check)
      this.done.push(...working)
      if (main.kind === "test") this.tests.set(check.id, main)
      return true
    }
    return false
  }

  /** A build is run only for the checks after it in its job. A compiler that can is run as a check instead. */
  takeJob(units: Placed[]) {
    const isBuild = ({ commands }: Unit) => !commands.some(isCheck) && commands.some(({ kind }) => kind === "build")
    const lastTaken = units.map((unit) => !isBuild(unit) && this.take(unit, this.added)).lastIndexOf(true)
    for (const [index, unit] of units.entries()) {
      if (!isBuild(unit)) continue
      if (index < lastTaken && !this.hasCommittedOutput) this.take(unit, this.builds)
      else for (const command of unit.commands) this.takeBuildAsCheck(command, unit.step)
    }
  }

  private takeBuildAsCheck(command: Command, step: Step) {
    if (command.kind !== "build" || this.isDone(command)) return
    const extra = command.tool?.onlyChecksWith
    if (!extra) return this.leaveOut({ commands: [command] }, "it only builds")
    const [words, written] = [
      [...command.words, ...extra],
      [...command.written, ...extra],
    ]
    this.take({ commands: [{ ...command, kind: "lint", words, written }], step }, this.added)
  }
}

export interface CiPlan {
  checks: Check[]
  notChecked: NotChecked[]
  /** The id of a check that CI added, whose tests vouch for the file. */
  coverOf: (path: string) => string | undefined
  /** By a check's id, another program with which CI runs it. */
  calledWith: Record<string, string>
}

export async function withCiChecks(project: Project, changed: string[], found: Found): Promise<CiPlan> {
  const jobs = new Map<string, Placed[]>()
  for (const step of await stepsOf(project, found)) {
    const units = (await unitsOfStep(step, project)).filter((unit) => isCalledFor(unit, changed, found.chosen))
    if (units.length > 0) jobs.set(step.job, [...(jobs.get(step.job) ?? []), ...units])
  }
  const done: Command[] = []
  for (const check of jobs.size > 0 ? found.chosen : []) done.push(...(await commandsOfCheck(check, project)))
  const planner = new Planner(found, done, project.own(/(^|\/)dist\//).length > 0)
  for (const units of jobs.values()) planner.takeJob(units)

  const { builds, foundTests, added } = planner
  const checks = uniqBy([...builds, ...foundTests.checks, ...foundTests.otherBuilds, ...added], ({ id }) => id)
  const ran = checks.map(nameOf)
  const coverOf = (path: string) =>
    [...planner.tests].find(
      ([, test]) => isWithin(test.dir, path) && languagesOf(test).includes(languageOf(path) ?? ""),
    )?.[0]
  const notChecked = uniqBy([...planner.notChecked, ...planner.unknown], ({ what }) => what).filter(
    ({ what }) => !ran.includes(what),
  )
  const calls = [...jobs.values()]
    .flat()
    .flatMap(({ script, calledWith }) =>
      script && calledWith && calledWith !== script.command ? [[script.id, calledWith] as const] : [],
    )
  return { checks, notChecked, coverOf, calledWith: Object.fromEntries(calls) }
}
