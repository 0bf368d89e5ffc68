import type { Finding } from "../protocol/findings"

/** A row has room for a few words, and a finding's message is a sentence or two. */
export const FINDING_TITLES: Record<Finding["kind"], string> = {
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
