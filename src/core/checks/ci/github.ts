/** The steps of GitHub Actions that a pull request must pass. */
import { isDeepStrictEqual } from "node:util"
import { mapValues, pickBy, uniqBy } from "es-toolkit"
import { minimatch } from "minimatch"
import { fromToolchains, patternOf } from "../../../toolchains"
import { type Table, tableOf, valueAt } from "../../../toolchains/shared/manifests"
import { joinDir } from "../../../toolchains/shared/packages"
import { matching, setOf } from "../../../toolchains/shared/path-index"
import type { ProjectFiles } from "../../../toolchains/toolchain"
import { evaluate, mayHold } from "./expressions"
import { asList, readYaml, textOf } from "../../../toolchains/shared/yaml"
import { NEEDS_SECRETS, NEEDS_SERVICES, type Step, unread } from "./step"

const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/
const ACTIONS = new Map(fromToolchains(({ ci }) => Object.entries(ci?.actions ?? {})))
const UNUSUAL_SETUP = patternOf(({ ci }) => ci?.unusualSetup)
const NAMES_A_CHECK = /lint|test(?!ing|.?(report|result|summary))|check(?!out)|format|audit|analy[sz]e|\bci\b/i
const SECRET = /\bsecrets(\.(?!GITHUB_TOKEN)|\[)/
const EXPRESSION = /\$\{\{([^]*?)\}\}/g
const MOST_COMBINATIONS = 256
const DEEPEST_CALL = 4

const PULL_REQUEST = new Map<string, unknown>([
  ["github.event_name", "pull_request"],
  ["github.ref", "refs/pull/1/merge"],
  ["github.ref_type", "branch"],
  ["github.actor", "someone"],
  ["github.workspace", "."],
  ["github.event.pull_request", true],
  ["github.event.pull_request.user.login", "someone"],
  ["github.event.pull_request.draft", false],
  ["github.event.pull_request.merged", false],
  ["github.event.pull_request.labels.*.name", []],
  ["github.event.label.name", ""],
  ["runner.os", "Linux"],
])

/** Where in a workflow the reading stands. */
interface Scope extends Omit<Step, "run"> {
  project: ProjectFiles
  matrix?: Table
  inputs: Table
}

function valueOf(expression: string, { matrix, inputs, env }: Scope) {
  return evaluate(expression, (name) => {
    const [, context, path = ""] = /^(\w+)\.(.*)/.exec(name) ?? []
    if (context === "env") return env[path]
    const values = context === "matrix" ? matrix : context === "inputs" ? inputs : undefined
    if (!values) return PULL_REQUEST.get(name)
    const value = valueAt(values, path) ?? null
    return textOf(value).includes("${{") ? undefined : value
  })
}

/** An expression that only CI can work out stays as it is. */
const fill = (value: unknown, scope: Scope) =>
  textOf(value).replace(EXPRESSION, (whole, expression: string) => {
    const found = valueOf(expression, scope)
    return found === undefined ? whole : textOf(found)
  })

const conditionOf = (value: unknown, scope: Scope) => valueOf(textOf(value).replace(EXPRESSION, "($1)"), scope)

const isRequired = (part: Table, scope: Scope) =>
  mayHold(conditionOf(part.if ?? true, scope)) && !conditionOf(part["continue-on-error"] ?? false, scope)

const usesSecrets = (value: unknown) => SECRET.test(JSON.stringify(value ?? ""))

/** Adds the variables and the folder that a workflow, job or step sets. */
function enter(scope: Scope, part: Table): Scope {
  const env = { ...scope.env, ...mapValues(tableOf(part.env), (value) => fill(value, scope)) }
  const dir = part["working-directory"] ?? valueAt(part, "defaults.run.working-directory")
  return {
    ...scope,
    env: pickBy(env, (value) => !value.includes("${{")) as Step["env"],
    dir: dir === undefined ? scope.dir : joinDir(".", fill(dir, { ...scope, env })),
    testObstacle: scope.testObstacle ?? (usesSecrets(part.env) ? NEEDS_SECRETS : undefined),
  }
}

/** One combination with unknown values, if the matrix is computed. */
function combinationsOf(job: Table): (Table | undefined)[] {
  const matrix = valueAt(job, "strategy.matrix")
  const { include, exclude, ...axes } = tableOf(matrix)
  if (typeof matrix === "string" || typeof include === "string") return [undefined]
  let combinations: Table[] = Object.keys(axes).length > 0 ? [{}] : []
  for (const [key, values] of Object.entries(axes)) {
    combinations = combinations.flatMap((one) => asList(values).map((value) => ({ ...one, [key]: value })))
    combinations = combinations.slice(0, MOST_COMBINATIONS)
  }
  const agrees = (one: Table, other: Table, keys: string[]) =>
    keys.every((key) => isDeepStrictEqual(one[key], other[key]))
  for (const left of asList(exclude).map(tableOf))
    combinations = combinations.filter((one) => !agrees(one, left, Object.keys(left)))
  const added: Table[] = []
  for (const extra of asList(include).map(tableOf)) {
    const shared = Object.keys(extra).filter((key) => key in axes)
    const extended = combinations.filter((one) => agrees(one, extra, shared))
    for (const one of extended) Object.assign(one, extra)
    if (extended.length === 0) added.push(extra)
  }
  return combinations.length + added.length > 0 ? [...combinations, ...added] : [{}]
}

function inputsFor(caller: Table, declared: unknown, scope: Scope): Table {
  const defaults = mapValues(tableOf(declared), (input) => tableOf(input).default)
  const given = mapValues(tableOf(caller.with), (value) => (typeof value === "string" ? fill(value, scope) : value))
  return { ...defaults, ...given }
}

function toStep(run: string, { project: _project, matrix: _matrix, inputs: _inputs, ...rest }: Scope): Step {
  return { ...rest, run }
}

async function readAction(step: Table, scope: Scope): Promise<Step[]> {
  const [name = ""] = textOf(step.uses).split("@")
  if (name.startsWith("./")) {
    const paths = ["action.yml", "action.yaml"].map((file) => joinDir(name, file))
    const path = paths.find((one) => setOf(scope.project.paths).has(one))
    if (!path || scope.files.includes(path) || scope.files.length > DEEPEST_CALL) return []
    const action = tableOf(await readYaml(scope.project, path))
    const inputs = inputsFor(step, action.inputs, scope)
    return readSteps(valueAt(action, "runs.steps"), { ...scope, dir: ".", files: [...scope.files, path], inputs })
  }
  const command = ACTIONS.get(name.toLowerCase())?.(mapValues(tableOf(step.with), (value) => fill(value, scope)))
  // An action starts in the root, whatever the job's default.
  if (command !== undefined) return [toStep(command, { ...scope, dir: "." })]
  const isCheck = NAMES_A_CHECK.test(name) && !/setup|install|upload|cache/i.test(name)
  return isCheck ? [toStep(name, { ...scope, dir: ".", obstacle: "it is an action that only GitHub can run" })] : []
}

async function readSteps(list: unknown, jobScope: Scope): Promise<Step[]> {
  const steps: Step[] = []
  let { obstacle } = jobScope
  for (const step of asList(list).map(tableOf)) {
    const scope = enter({ ...jobScope, obstacle }, step)
    if (!isRequired(step, scope)) continue
    if (step.uses && UNUSUAL_SETUP.test(fill(JSON.stringify([step.uses, step.with]), scope)))
      obstacle ??= "its job sets up another compiler"
    if (usesSecrets(step)) scope.obstacle ??= NEEDS_SECRETS
    if (step.uses) steps.push(...(await readAction(step, scope)))
    else if (/^((ba)?sh|pwsh|powershell|cmd|$)/.test(fill(step.shell, scope)))
      steps.push(toStep(fill(step.run, scope), scope))
  }
  return steps
}

async function readCalled(job: Table, scope: Scope): Promise<Step[]> {
  const uses = textOf(job.uses)
  const path = joinDir(".", uses)
  if (!setOf(scope.project.paths).has(path))
    return [unread(scope.files, uses.replace(/@.*/, ""), "it is defined in another repository")]
  if (scope.files.includes(path) || scope.files.length > DEEPEST_CALL) return []
  const workflow = tableOf(await readYaml(scope.project, path))
  const inputs = inputsFor(job, valueAt(workflow, "on.workflow_call.inputs"), scope)
  return readJobs(workflow, { ...scope, files: [...scope.files, path], inputs, env: {}, dir: "." })
}

async function readJob(job: Table, outer: Scope): Promise<Step[]> {
  const system = /windows|macos/i.exec(fill(JSON.stringify(job["runs-on"] ?? ""), outer).replace(EXPRESSION, ""))?.[0]
  const scope = enter(outer, job)
  // A job with an environment deploys.
  if (!isRequired(job, scope) || job.environment) return []
  if (job.uses) return readCalled(job, scope)
  if (job.services) scope.testObstacle = NEEDS_SERVICES
  if (system) scope.obstacle = `CI runs it only on ${/^w/i.test(system) ? "Windows" : "macOS"}`
  return readSteps(job.steps, scope)
}

async function readJobs(workflow: Table, outer: Scope): Promise<Step[]> {
  const scope = enter(outer, workflow)
  const steps: Step[] = []
  for (const [name, job] of Object.entries(mapValues(tableOf(workflow.jobs), tableOf))) {
    for (const matrix of combinationsOf(job))
      steps.push(...(await readJob(job, { ...scope, matrix, job: `${scope.job}/${name}` })))
  }
  return uniqBy(steps, (step) => JSON.stringify(step))
}

/** The last pattern that matches decides. */
const isListed = (path: string, patterns: unknown) =>
  asList(patterns)
    .map(textOf)
    .findLast((glob) => minimatch(path, glob.replace(/^!/, "").replace(/\*\*(?=[^/])/, "**/*"), { dot: true }))
    ?.startsWith("!") === false

/** The filters of the events that an ordinary pull request sets off. */
function triggersOf({ on }: Table): Table[] {
  const named = asList(on).filter((event) => typeof event === "string")
  const events = { ...Object.fromEntries(named.map((event) => [event, {}])), ...tableOf(on) }
  return Object.entries(mapValues(events, tableOf)).flatMap(([event, filter]) => {
    const { types = "opened", branches, tags } = filter
    const isOpening = asList(types).some((type) => type === "opened" || type === "synchronize")
    const isAnyBranch = branches ? isListed("some-branch", branches) : !tags || "branches-ignore" in filter
    const isSetOff = event === "merge_group" || (event === "pull_request" ? isOpening : event === "push" && isAnyBranch)
    return isSetOff ? [filter] : []
  })
}

export async function githubSteps(project: ProjectFiles): Promise<Step[]> {
  const steps: Step[] = []
  for (const path of matching(project.paths, WORKFLOW)) {
    const workflow = await readYaml(project, path)
    if (workflow === undefined) steps.push(unread([path], path, "it is not valid YAML, or too large"))
    const triggers = triggersOf(tableOf(workflow))
    if (triggers.length === 0) continue
    const runsFor = (changed: string) =>
      triggers.some((filter) => isListed(changed, filter.paths ?? "**") && !isListed(changed, filter["paths-ignore"]))
    const scope = { project, files: [path], job: path, dir: ".", env: {}, inputs: {}, runsFor }
    steps.push(...(await readJobs(tableOf(workflow), scope)))
  }
  return steps
}
