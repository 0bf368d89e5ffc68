import { fromToolchains } from "../../../toolchains"
import { children, type Element, parseJUnit, textOf } from "../../../toolchains/shared/junit-xml"
import { Place, type Where } from "../../../toolchains/shared/place"
import { type Reading, Run, Tally } from "../../../toolchains/shared/tally"
import { brief, until } from "../../../toolchains/shared/text"
import { placeAt } from "./place"

const DIALECTS = fromToolchains(({ output }) => output?.junit)
const FRAME = /^\s+at /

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
  return {
    // node:test gives every test the class name "test", and nests its suites.
    path: [...(classname === "test" ? suites : classes), name],
    file: given ? place.file(given) : place.find(...sources),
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

/** Reads JUnit XML files as one report. A malformed one among them makes the report incomplete. */
export function readJUnit(xmlTexts: string[], where: Where): Reading {
  const place = placeAt(where)
  const tally = new Tally(place)

  function visit(element: Element, suites: string[], run: Run) {
    for (const testcase of children(element, "testcase")) {
      const { path, file } = identify(testcase, suites, place)
      const [problem] = [...children(testcase, "failure"), ...children(testcase, "error")]
      const isBrokenFile = problem && textOf(problem, "@message") === "collection failure"
      if (isBrokenFile) run.cutShort = true
      else run.test(path, testcase.skipped ? "skipped" : problem ? "failed" : "passed", file)
      if (!problem || testcase.skipped || !tally.hasRoomForFailures) continue
      const { message, location } = explain(problem, place, file)
      tally.fail(isBrokenFile ? undefined : path, message, location)
    }
    for (const group of children(element, "testsuites")) visit(group, suites, run)
    for (const suite of children(element, "testsuite")) visit(suite, [...suites, textOf(suite, "@name")], run)
  }

  for (const xml of xmlTexts) {
    const document = parseJUnit(xml)
    if (!document) {
      tally.markIncomplete()
      continue
    }
    const run = new Run(tally)
    visit(document, [], run)
    tally.add("junit", run, true)
  }
  return tally.result()
}
