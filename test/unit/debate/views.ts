const spend = { tokens: 1200, cost: 0.5, unpricedTokens: 0 }

const member = (name, index) => ({
  ...{ id: `p${index + 1}`, label: `Participant ${index + 1}`, name, model: `mock/${name}` },
  ...{ variant: null, vendor: null, replaced: null, status: "done", spend },
})

const round = (number, text) => ({
  ...{ number, title: "Replies", members: ["p1", "p2", "p3"], complete: true, degraded: false, consensus: null },
  turns: ["p1", "p2", "p3"].map((id) => ({
    ...{ member: id, text: text ?? `${id} in round ${number}`, verdict: null, citations: [], struck: [], check: null },
    ...{ consensusReached: number > 1 ? true : null, recommendStopping: number > 1 ? false : null },
  })),
})

/** A finished panel of two rounds. `text` is what every member says. */
export const debateView = ({ text = undefined, ...changes } = {}) => ({
  ...{ format: 1, id: "abc", kind: "panel", topic: "Tabs?", title: "Tabs?", slug: "tabs", status: "done", set: null },
  ...{ startedAt: "2026-01-31T23:59:00Z", endedAt: null, maxRounds: 2, roundsCompleted: 2, consensus: "Yes" },
  ...{ members: ["ann", "bob", "cy"].map(member), rounds: [round(1, text), round(2, text)], findings: [] },
  ...{ stopReason: null, question: null, degraded: null, decisions: [], problems: [], synthesising: false },
  ...{ result: { type: "synthesis" }, synthesis: "Tabs.", plan: null, reviewed: null, spend },
  ...{ cap: { cost: 5, unpricedTokens: 2e6 }, transcript: null, transcriptError: null },
  ...{ starting: false, task: null, oneVendor: null },
  ...changes,
})
