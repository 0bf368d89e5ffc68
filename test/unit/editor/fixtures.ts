export const NOW = Date.parse("2026-01-01T12:00:00Z")
const TREE = "a".repeat(40)
export const OTHER_TREE = "b".repeat(40)

export const receipt = (fields = {}) => ({
  ...{ id: "r1", offset: 0, change: "c1", at: "2026-01-01T11:55:00Z", source: "agent", tree: TREE },
  ...{ command: "npm", args: ["test"], durationMs: 1234, verdict: "pass", timedOut: false, reason: null },
  ...{ runs: [], failures: [], failing: null, findings: [] },
  ...fields,
})

export const trace = (fields = {}) => ({
  lastWord: { state: "verified", caveat: null },
  ...{ id: "c1", session: "s1", openedAt: "2026-01-01T11:50:00Z", state: "verified", explanation: "It passed." },
  ...{ decision: null, summary: null, preflight: null, steps: [], files: [], edits: [], findings: [], proof: null },
  ...{ receipt: receipt(), receipts: [receipt()], acceptableFailures: [], override: null, score: null },
  ...{ overrideRequested: false, editsStopped: false },
  ...fields,
})

export const status = (change = trace(), fields = {}) => ({
  ...{ root: "/project", state: change.state, mode: "build", changes: [change], currentTrees: [TREE] },
  ...{ running: null, refusal: null, configError: null, timedOutAfterMs: null, notices: [], skipped: [] },
  ...fields,
})

export const view = (fields = {}) => ({
  ...{ key: "file:///project", name: "project", used: true, status: status(), error: null, inDoubt: false, gate: "on" },
  ...{ ledger: [{ offset: 0, integrity: "sealed", receipt: receipt() }], hasOlderReceipts: false },
  ...{ isActive: true, debates: [], plans: [] },
  ...fields,
})

/** A row as a person reads it. */
export const textOf = ({ label, description }) => [label, description].filter(Boolean).join(" ")
