import type { Finding } from "../protocol/findings"
import type { JudgedFinding, Trace } from "../protocol/status"

/** A row has room for a few words, and a finding's message is a sentence or two. */
const TITLES: Record<Finding["kind"], string> = {
  "check-changed": "Check changed",
  "check-added": "Check added",
  "test-changed": "Test changed",
  "tests-missing": "Tests missing",
  "tests-skipped": "Tests skipped",
  "test-not-run": "New test never ran",
  suppressed: "Checker silenced",
  "for-the-test": "Code written for the test",
  "no-tests": "No tests ran",
  "could-not-tell": "Could not tell",
  "needs-consent": "Runs need your consent",
  unproven: "No new test fails on the old code",
  untested: "Not tested",
  "not-covered": "Not covered by a check",
  "not-installed": "Dependency not installed",
  flaky: "Flaky check",
  "config-changed": "Config changed",
  "records-altered": "Records altered",
  unsaved: "Unsaved text",
}

/** A question is about what the change did to a test's text, and the other findings of its kind about a run. */
const QUESTION_TITLES: Partial<typeof TITLES> = { "tests-missing": "Test removed", "tests-skipped": "Test skipped" }

export function titleOfFinding({ kind, question, blocking, ruling }: JudgedFinding) {
  if (question) return QUESTION_TITLES[kind] ?? TITLES[kind]
  return kind === "test-changed" && !blocking && !ruling ? "Tests rearranged" : TITLES[kind]
}

/** The key of its row in the Protocol view. */
export const keyOfFinding = ({ id }: Finding) => `finding:${id}`

/** Accepting the content as it is has settled its findings too. */
export const blockingIn = (change: Trace | undefined) =>
  change && change.state !== "accepted" ? change.findings.filter(({ blocking }) => blocking) : []

export const undecidedIn = (change: Trace | undefined) => blockingIn(change).filter(({ ruling }) => !ruling)
