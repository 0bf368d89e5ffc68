import { readdir } from "node:fs/promises"
import { commandLine, type Environment } from "../../protocol/checks"
import type { Running } from "../running"
import { removeGradleResults, removeMavenOutput } from "./leftovers"

/** Set in a confined copy, which has no network. */
export const OFFLINE = "PARALLAX_JVM_OFFLINE"
/** Set in a copy whose sources stay as they are from one run to the next. */
export const KEEPS_OUTPUT = "PARALLAX_JVM_KEEPS_OUTPUT"
export const GRADLE_FILE = /(^|\/)(build|settings)\.gradle(\.kts)?$/

const BUILD_TOOL = /(^|[\\/])(gradle|mvn)w?(\.bat|\.cmd)?$/
const MAVEN_BUILDS_TESTS = /\bmvnw?\b[^&|;\n]*\s(test|verify|package|install)(\s|$)/
/** A daemon would run the tests out of our reach, or be ended with the check while it serves the user's IDE. */
const OPTIONS = {
  GRADLE_OPTS: "-Dorg.gradle.daemon=false -Dorg.gradle.caching=false",
  MAVEN_OPTS: "-Dmaven.build.cache.enabled=false -DrerunGoals",
}
const NO_JAVA = /JAVA_HOME (is not set|is set to an invalid|environment variable is not defined)/
const NOT_FETCHED = /in offline mode|available for offline mode|Could not (transfer (artifact|metadata)|(GET|HEAD) ')/

/** As variables, they also reach a build that a script starts. */
function addOptions(env: Environment) {
  for (const [name, options] of Object.entries(OPTIONS)) env[name] = `${env[name] ?? ""} ${options}`.trim()
}

export const run: Running = {
  async prepare(check, cwd, env) {
    addOptions(env)
    const line = commandLine(check)
    if (MAVEN_BUILDS_TESTS.test(line) && !env[KEEPS_OUTPUT]) await removeMavenOutput(cwd)
    if (/\bgradlew?\b/.test(line) || (await readdir(cwd)).some((name) => GRADLE_FILE.test(name)))
      await removeGradleResults(cwd)
    return undefined
  },
  launch: {
    handles: ({ command }) => BUILD_TOOL.test(command),
    plan: ({ args }, { env }) => ({ args: env[OFFLINE] ? ["--offline", ...args] : args }),
  },
  reportsEveryRun: true,
  replays: [
    { line: /^> Task (:[\w.-]+)*:(test|(?!clean)[a-z]\w*Test) FROM-CACHE$/m, remedy: "Give gradle --no-build-cache" },
    { line: /^> Task (:[\w.-]+)*:test UP-TO-DATE$/m, remedy: "Give gradle --rerun-tasks" },
  ],
  explainMissing(output) {
    if (NO_JAVA.test(output)) return "Java was not found. Install a JDK, or set JAVA_HOME to one."
    if (NOT_FETCHED.test(output)) return "The build could not fetch a dependency. Build it once with the network."
    return undefined
  },
}
