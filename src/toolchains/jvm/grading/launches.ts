/** Starts the JVMs of a build's tests again without the build, which takes several times as long as most tests. */
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises"
import { delimiter, dirname, join, relative } from "node:path"
import { fileURLToPath } from "node:url"
import { uniq } from "es-toolkit"
import { within } from "../../../base/files/paths"
import { isReachable } from "../../../base/process/programs"
import type { Check } from "../../../protocol/checks"
import type { GradedCopy, SomeOptions } from "../../grading"
import { casesIn, parseJUnit, textOf } from "../../shared/junit-xml"
import { runnerSource } from "./runner"
import { ANY_TEST, launchesIn, RUNNER } from "./runtime"

/** With a JVM for each class, the build keeps them apart, and one JVM for all would not. */
const MOST_JVMS_A_FOLDER = 4
const FRAMEWORK_JAR = /[\\/](junit-(platform|jupiter|vintage)|opentest4j|apiguardian)[^\\/]*\.jar$/

export interface Launch {
  /** The tests that came to a probe in it. */
  keys: string[]
  /** Null where only the build can start it. */
  start: Start | null
}

interface Start {
  /** Relative to the copy. */
  dir: string
  /** Holds the runner, its facts and its report. */
  folder: string
  programs: string
  options: string[]
  classPath: string
}

const namesIn = (dir: string) => readdir(dir).catch(() => [])

async function testsRunIn(dir: string) {
  const results = join(dir, "build", "test-results")
  const folders = [
    join(dir, "target", "surefire-reports"),
    ...(await namesIn(results)).map((one) => join(results, one)),
  ]
  const facts: string[] = []
  for (const folder of folders) {
    for (const name of (await namesIn(folder)).filter((one) => /^TEST-.*\.xml$/.test(one))) {
      const cases = casesIn(parseJUnit(await readFile(join(folder, name), "utf8")) ?? {})
      facts.push(
        ...cases.flatMap((one) => (one.skipped ? [] : `ran=${textOf(one, "@classname")}=${textOf(one, "@name")}`)),
      )
    }
  }
  return facts
}

async function readLaunch(file: string, copy: GradedCopy): Promise<Launch> {
  const facts = (await readFile(file, "utf8")).split("\0")
  const all = (kind: string) =>
    facts.flatMap((fact) => (fact.startsWith(`${kind}=`) ? fact.slice(kind.length + 1) : []))
  const [[cwd], [home], [path]] = [all("property=user.dir"), all("property=java.home"), all("property=java.class.path")]
  const keys = all("key")
  const usesModules = all("property=jdk.module.path").length > 0
  const ran = cwd && within(copy.path, cwd) !== null ? await testsRunIn(cwd) : []
  if (!cwd || !home || !path || usesModules || ran.length === 0) return { keys, start: null }

  // Surefire adds JUnit's launcher and engines itself, and keeps them out of the class path that tests see.
  const loaded = all("manifest").flatMap((url) => /^jar:(file:.*)!\//.exec(url)?.[1] ?? [])
  const added = loaded.map((url) => fileURLToPath(url)).filter((jar) => FRAMEWORK_JAR.test(jar))
  const folder = `${file}.runner`
  const classPath = uniq([...path.split(delimiter).filter(Boolean), ...added, folder]).join(delimiter)
  const usesPlatform = classPath.includes("junit-platform-launcher")
  const hasJUnit4 = /[\\/]junit-?4[^\\/]*\.jar/.test(classPath) && !classPath.includes("junit-platform")
  const programs = join(home.endsWith("jre") ? dirname(home) : home, "bin")
  const hasCompiler = (await namesIn(programs)).some((name) => /^javac(\.exe)?$/.test(name))
  if (!hasCompiler || !(usesPlatform || hasJUnit4)) return { keys, start: null }

  await mkdir(folder, { recursive: true })
  await writeFile(join(folder, `${RUNNER}.java`), runnerSource(usesPlatform))
  await writeFile(join(folder, "facts"), [...facts.filter((fact) => fact.startsWith("property=")), ...ran].join("\0"))
  const options = all("option").filter((option) => !/jacoco|=worker\.org\.gradle/.test(option))
  return { keys, start: { dir: relative(copy.path, cwd) || ".", folder, programs, options, classPath } }
}

/** Call after the run of all tests, and before another writes over its reports. */
export async function readLaunches(copy: GradedCopy) {
  const folder = launchesIn(copy.harness)
  const names = (await namesIn(folder)).filter((name) => !name.includes("."))
  const launches = await Promise.all(names.map((name) => readLaunch(join(folder, name), copy)))
  const isCrowded = ({ start }: Launch) =>
    launches.filter((other) => other.start?.dir === start?.dir).length > MOST_JVMS_A_FOLDER
  return launches.map((launch) => (isCrowded(launch) ? { ...launch, start: null } : launch))
}

async function commandsOf(start: Start, check: Check, words: string[]): Promise<Check[]> {
  const { dir, folder, programs, options, classPath } = start
  const { id, ecosystem, env } = check
  const report = join(folder, "report.xml")
  const quickStart = "-XX:TieredStopAtLevel=1"
  const running: Check = {
    ...{ id, ecosystem, env, dir, runsTests: true, junit: report },
    command: join(programs, "java"),
    args: [quickStart, ...options, "-cp", classPath, RUNNER, join(folder, "facts"), report, ...words],
  }
  if (await isReachable(join(folder, `${RUNNER}.class`))) return [running]
  const args = [`-J${quickStart}`, "-nowarn", "-proc:none", "-cp", classPath, join(folder, `${RUNNER}.java`)]
  return [{ id, ecosystem, dir, runsTests: false, command: join(programs, "javac"), args }, running]
}

/** Null where one of the tests can be run only by the build. */
export async function directCommands(launches: Launch[], check: Check, keys: string[], options: SomeOptions) {
  const commands: Check[] = []
  if (!keys.every((key) => launches.some((launch) => launch.keys.includes(key)))) return null
  for (const { keys: known, start } of launches) {
    const own = keys.filter((key) => known.includes(key))
    if (own.length === 0) continue
    if (!start) return null
    // The tests that are known to come to the line go first.
    const named = own.filter((key) => key !== ANY_TEST)
    const ordered = options.withNeighbours || own.includes(ANY_TEST) ? [...named, ANY_TEST] : named
    commands.push(...(await commandsOf(start, check, [String(options.stopsEarly), ...ordered])))
  }
  return commands
}
