/** The report that VSTest writes. */
import { children, type Element, parseXml, textOf } from "../shared/junit-xml"
import type { Place } from "../shared/place"
import { Run, type Status, type Tally } from "../shared/tally"
import { explain, identify } from "./results"

const ABORTED = /test run was aborted|Testhost process .* exited with error|Test host process crashed/i

const below = (element: Element, ...names: string[]) =>
  names.reduce((found, name) => found.flatMap((one) => children(one, name)), [element])

const linesOf = (elements: Element[]) => elements.flatMap((one) => textOf(one, "#text").split(/\r?\n/, 200))

const statusOf = (outcome: string): Status =>
  outcome === "Passed" ? "passed" : /^(NotExecuted|Inconclusive|Pending)$/.test(outcome) ? "skipped" : "failed"

function readRun(document: Element, tally: Tally, place: Place) {
  const classes = new Map(
    below(document, "TestDefinitions", "UnitTest").map((test) => {
      const [method = {}] = children(test, "TestMethod")
      // NUnit adds a fixture's arguments, and MSTest once added the assembly.
      return [textOf(test, "@id"), textOf(method, "@className").replace(/[(,].*/s, "")]
    }),
  )
  const run = new Run(tally)
  for (const result of below(document, "Results", "UnitTestResult")) {
    const test = identify(textOf(result, "@testName"), place, classes.get(textOf(result, "@testId")))
    const status = statusOf(textOf(result, "@outcome"))
    run.test(test.path, status, test.file)
    const parts = ["Message", "StackTrace"].flatMap((part) => below(result, "Output", "ErrorInfo", part))
    if (status === "failed") explain(test, linesOf(parts), tally, place)
  }
  const abort = linesOf(below(document, "ResultSummary", "RunInfos", "RunInfo", "Text")).find((line) =>
    ABORTED.test(line),
  )
  if (abort) tally.fail(undefined, abort)
  tally.add("dotnet", run, !abort)
}

/** Attachments, such as coverage, lie among the reports. */
export function readTrx(texts: string[], tally: Tally, place: Place) {
  for (const text of texts.filter((one) => one.slice(0, 200).includes("<TestRun"))) {
    const [document] = children(parseXml(text) ?? {}, "TestRun")
    if (document) readRun(document, tally, place)
    else tally.markIncomplete()
  }
}
