/** The jobs of GitLab CI that a merge request must pass. */
import { mapValues } from "es-toolkit"
import { minimatch } from "minimatch"
import { type Table, tableOf } from "../../../toolchains/shared/manifests"
import { setOf } from "../../../toolchains/shared/path-index"
import type { ProjectFiles } from "../../../toolchains/toolchain"
import { evaluate, mayHold } from "./expressions"
import { asList, readYaml, Reference, textOf } from "../../../toolchains/shared/yaml"
import { NEEDS_SECRETS, NEEDS_SERVICES, type Step, unread } from "./step"

const PIPELINE = ".gitlab-ci.yml"
const NO_JOB = /^(\.|(default|include|stages|variables|workflow|image|services|cache|(before|after)_script)$)/
/** GitLab's own limit for `extends`. It also ends a cycle. */
const DEEPEST = 11
const MOST_COMBINATIONS = 200

const EITHER_PIPELINE = {
  CI_COMMIT_REF_NAME: "some-branch",
  CI_DEFAULT_BRANCH: "main",
  CI_COMMIT_TAG: null,
  CI_OPEN_MERGE_REQUESTS: "1",
}
/** A merge request shows the pipeline that was made for it, or that of its branch. */
const PIPELINES: { refs: string; variables: Table }[] = [
  {
    refs: "merge_requests",
    variables: { ...EITHER_PIPELINE, CI_PIPELINE_SOURCE: "merge_request_event", CI_COMMIT_BRANCH: null },
  },
  {
    refs: "branches",
    variables: { ...EITHER_PIPELINE, CI_PIPELINE_SOURCE: "push", CI_COMMIT_BRANCH: "some-branch" },
  },
]

const isTable = (value: unknown) => tableOf(value) === value && !(value instanceof Reference)

/** Tables merge at any depth, and anything else is replaced. */
function merged(base: Table, over: Table): Table {
  const both = (value: unknown, key: string) =>
    isTable(value) && isTable(base[key]) ? merged(tableOf(base[key]), tableOf(value)) : value
  return { ...base, ...mapValues(over, both) }
}

interface Reading {
  project: ProjectFiles
  files: string[]
  unread: Step[]
}

async function withIncludes(path: string, reading: Reading): Promise<Table> {
  if (reading.files.includes(path)) return {}
  reading.files.push(path)
  const own = await readYaml(reading.project, path)
  if (own === undefined) reading.unread.push(unread([path], path, "it is not valid YAML, or too large"))
  let config: Table = {}
  for (const include of asList(tableOf(own).include)) {
    const { local = include, ...elsewhere } = tableOf(include)
    const glob = textOf(local).replace(/^\.?\//, "")
    const paths = reading.project.paths.filter((one) => /\.ya?ml$/.test(one) && minimatch(one, glob, { dot: true }))
    const name = glob || textOf(Object.values(elsewhere)[0])
    if (paths.length === 0) reading.unread.push(unread([path], name, "it is defined in another repository"))
    for (const one of paths) config = merged(config, await withIncludes(one, reading))
  }
  return merged(config, tableOf(own))
}

function extended(name: string, config: Table, seen: string[] = []): Table {
  if (seen.includes(name) || seen.length > DEEPEST) return {}
  const own = tableOf(config[name])
  const parents = asList(own.extends).map((parent) => extended(textOf(parent), config, [...seen, name]))
  return [...parents, own].reduce(merged, {})
}

/** The items of a list, with those that it refers to. */
function itemsOf(list: unknown, config: Table, seen: Reference[] = []): unknown[] {
  return asList(list).flatMap((item) => {
    if (!(item instanceof Reference)) return [item]
    const [name = "", ...keys] = item.keys
    const target = keys.reduce<unknown>((value, key) => tableOf(value)[key], extended(name, config))
    return seen.includes(item) ? [] : itemsOf(target, config, [...seen, item])
  })
}

/** The rule that decides, or null where the job is not in this pipeline. */
function ruleFor(job: Table, config: Table, { refs, variables }: (typeof PIPELINES)[number]): Table | null {
  const lists = (policy: unknown) => asList(tableOf(policy).refs ?? policy).includes(refs)
  const isLeftOut = job.only !== undefined && (Array.isArray(job.only) || tableOf(job.only).refs) && !lists(job.only)
  if (isLeftOut || lists(job.except)) return null
  if (!job.rules) return {}
  const known = { ...variablesOf(config, job), ...variables }
  function lookup(token: string) {
    const name = token.replace(/[${}]/g, "")
    if (Object.hasOwn(known, name)) return known[name]
    // One that neither GitLab nor the file sets is there to start the job by hand.
    return !name.startsWith("CI_") || (refs === "branches" && name.startsWith("CI_MERGE_REQUEST")) ? null : undefined
  }
  const applies = (rule: Table) => {
    const value = evaluate(textOf(rule.if ?? true), lookup)
    return rule.when === "never" ? Boolean(value) && !rule.changes && !rule.exists : mayHold(value)
  }
  return itemsOf(job.rules, config).map(tableOf).find(applies) ?? null
}

const variablesOf = (config: Table, job: Table): Step["env"] =>
  mapValues({ ...tableOf(config.variables), ...tableOf(job.variables) }, (one) => textOf(tableOf(one).value ?? one))

function combinationsOf({ parallel }: Table): Step["env"][] {
  const all = asList(tableOf(parallel).matrix).flatMap((axes) => {
    let combinations: Step["env"][] = [{}]
    for (const [key, values] of Object.entries(tableOf(axes))) {
      combinations = combinations.flatMap((one) => asList(values).map((value) => ({ ...one, [key]: textOf(value) })))
      combinations = combinations.slice(0, MOST_COMBINATIONS)
    }
    return combinations
  })
  return all.length > 0 ? all : [{}]
}

function readJob(name: string, config: Table, files: string[]): Step[] {
  const { before_script, services } = config
  const job: Table = { before_script, services, ...tableOf(config.default), ...extended(name, config) }
  const rule = PIPELINES.map((pipeline) => ruleFor(job, config, pipeline)).find((one) => {
    const { when = "on_success", allow_failure } = { ...job, ...one }
    return one && allow_failure !== true && ["on_success", "always", "delayed"].includes(textOf(when))
  })
  if (!rule || job.environment || job.release || name === "pages" || /deploy|release|publish/.test(textOf(job.stage)))
    return []
  if (job.trigger) return [unread(files, name, "it starts another pipeline")]
  const changes = rule.changes ?? tableOf(job.only).changes ?? "**"
  const globs = asList(tableOf(changes).paths ?? changes).map(textOf)
  return combinationsOf(job).map((combination) => ({
    files,
    job: name,
    // One shell runs them all, so a `cd` lasts.
    run: itemsOf([job.before_script, job.script], config).map(textOf).join("\n"),
    dir: ".",
    env: { ...variablesOf(config, job), ...combination, CI_PROJECT_DIR: "." },
    obstacle: job.secrets || job.id_tokens ? NEEDS_SECRETS : undefined,
    testObstacle: asList(job.services).length > 0 ? NEEDS_SERVICES : undefined,
    runsFor: (path) => globs.some((glob) => glob.includes("$") || minimatch(path, glob, { dot: true })),
  }))
}

export async function gitlabSteps(project: ProjectFiles): Promise<Step[]> {
  if (!setOf(project.paths).has(PIPELINE)) return []
  const reading: Reading = { project, files: [], unread: [] }
  const config = await withIncludes(PIPELINE, reading)
  const jobs = Object.keys(config).filter((name) => !NO_JOB.test(name))
  return [...jobs.flatMap((name) => readJob(name, config, reading.files)), ...reading.unread]
}
