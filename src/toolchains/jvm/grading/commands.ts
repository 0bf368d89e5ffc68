/** Runs a build's tests without the plugins that probes would upset. */
import { mkdir, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { once } from "es-toolkit"
import { type Check, commandLine, type Environment } from "../../../protocol/checks"
import type { GradedCopy, TestCommands } from "../../grading"
import { KEEPS_OUTPUT } from "../run"
import { directCommands, readLaunches } from "./launches"
import { launchesIn } from "./runtime"

const SKIPPED_PLUGINS = [
  ...["checkstyle", "pmd", "cpd", "spotbugs", "spotless.check", "spotless.apply", "fmt", "formatter", "impsort"],
  ...["spring-javaformat", "prettier", "rat", "license", "enforcer", "jacoco", "animal.sniffer", "forbiddenapis"],
  ...["modernizer", "japicmp", "revapi", "maven.javadoc"],
]
const STOPS_EARLY = "parallax.stopsEarly"
const GRADLE_SETTINGS = `allprojects {
  tasks.configureEach { task ->
    if (task.name ==~ /(checkstyle|pmd|spotbugs|spotless|jacoco|kover|license|checkFormat|forbiddenApis|animalsniffer).*|rat|javadoc/)
      task.enabled = false
  }
  tasks.withType(Test).configureEach { if (System.getProperty("${STOPS_EARLY}")) failFast = true }
}
`
const MAVEN = /(^|[\\/])mvnw?(\.cmd)?$/
const GRADLE = /(^|[\\/])gradlew?(\.bat)?$/

const settingsIn = ({ harness }: GradedCopy) => join(harness.folder, "grading.init.gradle")
const adding = (check: Check, ...args: string[]): Check => ({ ...check, args: [...check.args, ...args] })

/** As variables, the options also reach a Maven that a script starts. */
export async function prepare(copy: GradedCopy): Promise<Environment> {
  await mkdir(launchesIn(copy.harness), { recursive: true })
  await writeFile(settingsIn(copy), GRADLE_SETTINGS)
  const skips = SKIPPED_PLUGINS.map((name) => `-D${name}.skip=true`)
  return { MAVEN_OPTS: [copy.env.MAVEN_OPTS ?? "", ...skips].join(" ").trim(), [KEEPS_OUTPUT]: "1" }
}

/** The check for its first run, and for later ones, which find everything compiled. */
function callsOf(check: Check, copy: GradedCopy) {
  if (!check.shell && MAVEN.test(check.command)) {
    const again = { ...check, args: check.args.filter((word) => word !== "clean") }
    const compiled = adding(again, "-Dmaven.main.skip=true")
    return { all: again, again: compiled, stopping: adding(compiled, "-Dsurefire.skipAfterFailureCount=1") }
  }
  if (!check.shell && GRADLE.test(check.command)) {
    const all = adding({ ...check, args: check.args.filter((word) => word !== "clean") }, "-I", settingsIn(copy))
    return { all, again: all, stopping: adding(all, `-D${STOPS_EARLY}=true`) }
  }
  return /\b(mvn|gradle)w?\b/.test(commandLine(check)) ? { all: check, again: check, stopping: check } : null
}

export function commandsFor(check: Check, copy: GradedCopy): TestCommands | null {
  const calls = callsOf(check, copy)
  if (!calls) return null
  const launches = once(() => readLaunches(copy))
  return {
    all: calls.all,
    compilesBetweenTests: true,
    async some(keys, options) {
      const known = await launches()
      const direct = keys && (await directCommands(known, check, keys, options))
      return direct ?? [options.stopsEarly ? calls.stopping : calls.again]
    },
  }
}
