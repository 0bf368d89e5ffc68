import { type Location, Place } from "../shared/place"
import { type ReaderFactory, Run } from "../shared/tally"
import type { Output } from "../running"

/** The line for each class goes on with the time taken; the one for the module ends here. */
const MAVEN =
  /^(?:\[\w+\] )?Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})(?:, Flakes: \d+)?$/
const JVM_FRAME = /^\s+at (?:[^\s/]*\/){0,2}([\w.$]+)\.[^.(]+\(([\w$]+\.(java|kt|groovy|scala)):(\d{1,9})\)/
const SOURCE_FOLDERS: Record<string, string> = { java: "java", kt: "kotlin", groovy: "groovy", scala: "scala" }
const MAVEN_START = /^(?:\[INFO\] )? T E S T S$/

/** Counts from Maven's console. The names come from JUnit XML. */
const maven: ReaderFactory = (tally) => {
  let mavenIsOpen = false

  function end() {
    if (mavenIsOpen) tally.add("maven", new Run(tally), false)
    mavenIsOpen = false
  }

  return {
    line(text) {
      if (MAVEN_START.test(text)) {
        end()
        mavenIsOpen = true
        return true
      }
      const summary = MAVEN.exec(text)
      if (summary) {
        const [total = 0, failures = 0, errors = 0, skipped = 0] = summary.slice(1).map(Number)
        const failed = failures + errors
        tally.add("maven", new Run(tally), true, { passed: total - failed - skipped, failed, skipped })
        mavenIsOpen = false
        return true
      }
      return false
    },
    end,
  }
}

const FAILED_GOAL = /^\[ERROR\] Failed to execute goal (?:(\S+) \S+ )?on project [^:]+:(.*)$/
const SKIPPED_MODULE = /^\[INFO\] (.+?) \.* ?SKIPPED$/
const CRASH = /The forked VM terminated without properly saying goodbye/
const FAILED_TASK = /^Execution failed for task '([^']+)'/

/** What went wrong beside the tests that a report names. An old failure must not excuse it. */
const buildFailures: ReaderFactory = (tally) => {
  let task: string | undefined
  return {
    line(text) {
      const [, goal = "", cause] = FAILED_GOAL.exec(text) ?? []
      const isOfTests = /surefire|failsafe/.test(goal) && /^$|^ There are test failures/.test(cause ?? "")
      if (cause !== undefined && !isOfTests) tally.fail(undefined, cause)
      if (CRASH.test(text)) tally.fail(undefined, "The JVM that ran the tests ended before they did.")
      const module = SKIPPED_MODULE.exec(text)?.[1]
      if (module) tally.fail(undefined, `Maven left out ${module}, since another module failed.`)
      if (task && !text.startsWith("> There were failing tests"))
        tally.fail(undefined, `${task} failed: ${text.replace(/^> /, "")}`)
      task = FAILED_TASK.exec(text)?.[1]
      return false
    },
    end() {},
  }
}

function jvmFrames(lines: string[], place: Place): Location[] {
  return lines.flatMap((text) => {
    const [, owner, name, extension = "", line] = JVM_FRAME.exec(text) ?? []
    if (!owner) return []
    const path = [SOURCE_FOLDERS[extension], ...owner.split(".").slice(0, -1), name].join("/")
    const file = place.find(`src/test/${path}`, `src/main/${path}`)
    return file ? [{ file: place.root + file, line: Number(line) }] : []
  })
}

export const output: Output = {
  readers: [
    { read: maven, looseness: 4 },
    { read: buildFailures, looseness: 4 },
  ],
  errorLines: [
    /^\[ERROR\] (.+\.java):\[(\d{1,9}),\d{1,9}\] (.*)$/s,
    /^(\S.*\.java):(\d{1,9}): error: (.*)$/s,
    /^(?:e:|\[ERROR\]) (\S.*\.kts?):(\d{1,9}):\d{1,9} (.*)$/s,
  ],
  failure: /^[ \t]*\[ERROR\] |^\* What went wrong:| > .* FAILED$/,
  noise: [
    /^\[ERROR\]( ?$| (-> )?\[Help | (To see the full|Re-run Maven|For more information|Please refer to))/,
    /^\[INFO\](?!.* SKIPPED$)|^> Task \S+( UP-TO-DATE| NO-SOURCE)?$/,
  ],
  junit: {
    testFiles: (module, name) =>
      Object.entries(SOURCE_FOLDERS).map(([end, dir]) => `src/test/${dir}/${module}/${name}.${end}`),
    frames: jvmFrames,
    // Surefire reports a class that could not be set up under its own name, or under none.
    rename: (name, className, file) =>
      (name === "" || name === className) && /\.(java|kt|groovy|scala)$/.test(file ?? "")
        ? "initializationError"
        : undefined,
    moduleOf: (path) => /^(.+?)\/(target|build)\//.exec(path)?.[1],
    noReportsIn: /(^|\/)(src\/(main|test)|(test-)?classes|build\/(resources|tmp|intermediates))\/$/,
  },
}
