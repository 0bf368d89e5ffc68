/** One run of some tests with one break, and what it shows. */
import { compact, isEqual, uniq } from "es-toolkit"
import type { Check, TestCase } from "../../protocol/checks"
import { missedCoverageFloor } from "../checks/reports/causes"
import { failedIn, hasTitle, isFileFailure, testsOf, unmatched } from "../evidence/names"
import type { Lab, Observed } from "./lab"
import type { Reach } from "./reach"

/** A run with a break gets this many times what all tests took without one, and then some. */
const SLOWDOWN = 3
const GRACE_MS = 2000

/** Tests of one check, by their keys. Null is all of them. */
export interface Selection {
  reach: Reach
  keys: string[] | null
  withNeighbours?: boolean
}

export interface Noticed {
  kind: "noticed"
  /** Empty where the run broke down before it could name one, or names none at all. */
  failed: TestCase[]
  /** The keys of the tests that came to the break and failed. Where no name tells, that of the last one that came. */
  suspects: string[]
}

/** `missed` says that some of the selected tests did not come to the changed code this time. */
export type Attempt = Noticed | { kind: "survived" | "missed" | "endless" | "unclear" }

export function selectionFor(reach: Reach, id: number): Selection | null {
  const keys = uniq(reach.hits.get(id)?.map(({ key }) => key) ?? [])
  return keys.length === 0 ? null : { reach, keys: keys.includes("") ? null : keys.sort() }
}

async function commandsOf({ reach, keys, withNeighbours }: Selection, stopsEarly: boolean): Promise<Check[]> {
  return (await reach.suite.some?.(keys, { stopsEarly, withNeighbours })) ?? []
}

/** With the tests that could see a break through what these leave behind. Null where no more would run. */
export async function widened(selection: Selection): Promise<Selection | null> {
  const wide = { ...selection, withNeighbours: true }
  return !selection.keys || isEqual(await commandsOf(selection, true), await commandsOf(wide, true)) ? null : wide
}

export async function runSelection(lab: Lab, selection: Selection, chosen: number, signal?: AbortSignal) {
  const { reach } = selection
  // A test that fails anyway would end the run before the others.
  const stopsEarly = chosen !== 0 && reach.run.verdict === "pass"
  const [first = reach.suite.all, ...others] = await commandsOf(selection, stopsEarly)
  return lab.observe([first, ...others], chosen, { timeoutMs: SLOWDOWN * reach.run.durationMs + GRACE_MS, signal })
}

export const namesFor = (key: string, { suite }: Reach) => compact([key && (suite.grading?.nameOf?.(key) ?? key)])

/** Some runners go on after a failure, so the last test is only a guess. */
function noticedBy(failed: TestCase[], keys: string[], reach: Reach): Noticed {
  const titlesFor = (key: string) => namesFor(key, reach).flatMap((name) => name.split(" > ").slice(-1))
  const named = uniq(keys).filter((key) => titlesFor(key).some((title) => failed.some((test) => hasTitle(test, title))))
  // Of tests with one title, the last is the one at which a run stops.
  return { kind: "noticed", failed, suspects: named.length > 0 ? named.reverse() : compact(keys.slice(-1)) }
}

export function outcomeOf({ run, hits, isEndless }: Observed, { reach, keys }: Selection, id: number): Attempt {
  if (isEndless) return { kind: "endless" }
  const broken = hits.filter((hit) => hit.id === id).map(({ key }) => key)
  if (broken.length === 0) return { kind: "missed" }
  if (run.verdict === "pass" && failedIn(run).length === 0) {
    const came = new Set(hits.map(({ key }) => key))
    return { kind: (keys ?? []).every((key) => came.has(key)) ? "survived" : "missed" }
  }
  if (run.verdict !== "fail") return { kind: "unclear" }
  const fresh = unmatched(failedIn(run), failedIn(reach.run)).missing
  // A test that is expected to fail counts as skipped, and a break that makes it pass shows nothing.
  const skipped = testsOf(reach.run).filter(({ status }) => status === "skipped")
  const passedBefore = fresh.filter((test) => !skipped.some(({ name }) => name === test.name))
  const failed = passedBefore.filter((test) => !isFileFailure(test))
  if (fresh.length > 0) return passedBefore.length > 0 ? noticedBy(failed, broken, reach) : { kind: "unclear" }
  const everyTestRan = run.report?.complete === true && run.report.counts.passed > 0
  const isOtherFault = everyTestRan || reach.run.verdict !== "pass" || missedCoverageFloor(run.output).length > 0
  return isOtherFault ? { kind: "unclear" } : noticedBy([], broken, reach)
}
