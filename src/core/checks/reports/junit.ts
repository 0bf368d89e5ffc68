import { groupBy } from "../../../base/lists"
import { fromToolchains } from "../../../toolchains"
import { children, type Element, parseJUnit, textOf } from "../../../toolchains/shared/junit-xml"
import { Place, type Where } from "../../../toolchains/shared/place"
import { type Reading, Run, type Status, Tally } from "../../../toolchains/shared/tally"
import { brief, until } from "../../../toolchains/shared/text"
import { placeAt } from "./place"

const DIALECTS = fromToolchains(({ output }) => output?.junit)
const FRAME = /^\s+at /
/** A row of a table without the name of its test, such as `[2] 5`. */
const NUMBERED_ROW = /^\[\d+\]|^repetition \d/

/** A class name is a package or module, which mirrors the file's path, and then the classes. */
function identify(testcase: Element, suites: string[], place: Place) {
  const name = textOf(testcase, "@name").replace(/\(\)$/, "")
  const classname = textOf(testcase, "@classname")
  const given = textOf(testcase, "@file")
  if (/\.[cm]?[jt]sx?$/.test(classname)) return { path: [name], file: place.file(classname) }
  if (!/^[\w.$-]*$/.test(classname)) {
    return { path: classname === name ? [name] : [classname, name], file: given ? place.file(given) : undefined }
  }
  const parts = classname.split(".")
  const firstClass = parts.findIndex((part) => /^[A-Z]/.test(part))
  const module = (firstClass < 0 ? parts : parts.slice(0, firstClass)).join("/")
  const classes = firstClass < 0 ? [] : parts.slice(firstClass).flatMap((part) => part.split("$"))
  const sources = DIALECTS.flatMap((dialect) => dialect.testFiles?.(module, classes[0]) ?? [])
  const file = given ? place.file(given) : place.find(...sources)
  const renamed = DIALECTS.map((dialect) => dialect.rename?.(name, classname, file)).find(Boolean)
  return {
    // node:test gives every test the class name "test", and nests its suites.
    path: [...(classname === "test" ? suites : classes), renamed ?? name],
    file,
  }
}

function explain(problem: Element, place: Place, file?: string) {
  const lines = textOf(problem, "#text")
    .split(/\r?\n/, 500)
    .map((line) => line.slice(0, 1000))
  const explained = DIALECTS.map((dialect) => dialect.explain?.(lines, place, file)).find(Boolean)
  if (explained) return explained
  return {
    message: brief(textOf(problem, "@message").split("\n", 50)) || brief(until(lines, FRAME)),
    location: place.blame(
      DIALECTS.flatMap((dialect) => dialect.frames?.(lines, place) ?? []),
      file,
    ),
  }
}

interface Attempt extends ReturnType<typeof identify> {
  /** The same for each attempt at one test. */
  key: string
  status: Status
  problems: Element[]
  /** The runner itself says that it failed first. */
  isFlaky: boolean
  /** No other test of its runner has its name. */
  isUnique: boolean
}

function attemptsIn(element: Element, suites: string[], place: Place): Attempt[] {
  const isUnique = DIALECTS.some(({ suiteOfUniqueNames }) => suiteOfUniqueNames && suiteOfUniqueNames === suites.at(-1))
  const own = children(element, "testcase").map((testcase): Attempt => {
    const skips = children(testcase, "skipped")
    // A test that is still to do is meant to fail. Any other can be skipped and then break its teardown.
    const isToDo = skips.some((skip) => textOf(skip, "@type") === "todo")
    const problems = isToDo ? [] : [...children(testcase, "failure"), ...children(testcase, "error")]
    return {
      ...identify(testcase, suites, place),
      key: JSON.stringify([suites, ...["@file", "@line", "@classname", "@name"].map((name) => textOf(testcase, name))]),
      status: problems.length > 0 ? "failed" : skips.length > 0 ? "skipped" : "passed",
      problems,
      isFlaky: Boolean(testcase.flakyFailure ?? testcase.flakyError),
      isUnique,
    }
  })
  return [
    ...own,
    ...children(element, "testsuites").flatMap((group) => attemptsIn(group, suites, place)),
    ...children(element, "testsuite").flatMap((suite) => attemptsIn(suite, [...suites, textOf(suite, "@name")], place)),
  ]
}

/**
 * Makes one test of the entries that are one test's. Different tests can share a name, so a failure counts as
 * retried only when a pass follows it and the runner, too, was content.
 */
function testsAmong(attempts: Attempt[], exitedWithZero: boolean): Attempt[] {
  return [...groupBy(attempts, ({ key }) => key).values()].flatMap((group) => {
    const last = group.at(-1)
    if (!last || group.length === 1) return group
    const failed = group.filter(({ status }) => status === "failed")
    const mayBeRetry = exitedWithZero && last.status === "passed" && !NUMBERED_ROW.test(last.path.at(-1) ?? "")
    if (mayBeRetry && failed.length === group.length - 1) return { ...last, isFlaky: true }
    if (!last.isUnique) return group
    return {
      ...last,
      status: failed.length > 0 ? "failed" : last.status,
      problems: failed.flatMap((one) => one.problems),
    }
  })
}

/** Adds one report to the tally, and says whether it could be read. */
export function addJUnit(xml: string, tally: Tally, place: Place, exitedWithZero: boolean) {
  const document = parseJUnit(xml)
  if (!document) {
    tally.markIncomplete()
    return false
  }
  const run = new Run(tally)
  for (const { path, file, status, problems, isFlaky } of testsAmong(attemptsIn(document, [], place), exitedWithZero)) {
    const isBrokenFile = problems.some((problem) => textOf(problem, "@message") === "collection failure")
    if (isBrokenFile) run.cutShort = true
    else Object.assign(run.test(path, status, file), isFlaky && status === "passed" && { isFlaky })
    for (const problem of problems) {
      if (!tally.hasRoomForFailures) break
      const { message, location } = explain(problem, place, file)
      tally.fail(isBrokenFile ? undefined : path, message, location)
    }
  }
  tally.add("junit", run, true)
  return true
}

/** Reads JUnit XML files as one report. A malformed one among them makes the report incomplete. */
export function readJUnit(xmlTexts: string[], where: Where, exitedWithZero = false): Reading {
  const place = placeAt(where)
  const tally = new Tally(place)
  for (const xml of xmlTexts) addJUnit(xml, tally, place, exitedWithZero)
  return tally.result()
}
