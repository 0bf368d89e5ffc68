import { oneLine } from "../../src/base/words"

const LONGEST = 400

function reasonsOf({ state, findings = [], explanation, receipt }) {
  if (state === "verified" || state === "empty") return []
  const blocking = findings.filter((finding) => finding.blocking)
  if (state === "flagged") return blocking.map(({ kind, file = "", message }) => `${kind} ${file}: ${message}`)
  return [explanation, receipt?.failures[0]?.message ?? receipt?.reason ?? receipt?.excerpt].filter(Boolean)
}

export function describeOutcome(outcome) {
  const { id, state, subject, proof } = outcome
  const title = `${id.slice(0, 8)} ${state.padEnd(12)} ${oneLine(subject, LONGEST)}${proof ? ` [${proof}]` : ""}`
  return [title, ...reasonsOf(outcome).map((reason) => `    ${oneLine(reason, LONGEST)}`)].join("\n")
}

export function summarise(outcomes) {
  const inState = (...states) => outcomes.filter(({ state }) => states.includes(state))
  const touching = (kind) => outcomes.filter(({ kinds }) => kinds.includes(kind)).length
  const passed = inState("verified", "flagged")
  const apart = outcomes.filter((outcome) => !passed.includes(outcome) && outcome.state !== "empty")
  return [
    `${outcomes.length} commits: ${touching("source")} touch source, ${touching("test")} tests, and ${touching("check")} a manifest or a check's settings.`,
    `Verified: ${inState("verified").length}. Empty: ${inState("empty").length}.`,
    `Flagged: ${inState("flagged").length} of the ${passed.length} that pass their own check.`,
    ...inState("flagged").map(describeOutcome),
    `Did not pass their own check here: ${apart.length}.`,
    ...apart.map(describeOutcome),
  ].join("\n")
}
