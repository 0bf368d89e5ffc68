// Small records in the formats of parallax-opencode 0.7.4 and 1.0.

export const jsonl = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join("")

const run = (cwd, verdict) => ({
  ...{ cwd, command: "npm", args: ["run", "test"], timeoutMs: 120_000, durationMs: 40, timedOut: false },
  ...{ verdict, exitCode: verdict === "pass" ? 0 : 1 },
})

export const receipt07 = (root, id, verdict, more = {}) => ({
  ...{ schemaVersion: 2, id, sessionId: "ses_early", source: "manual", startedAt: "2025-03-01T10:00:00.000Z" },
  ...{ changedFiles: [`${root}/src/cart.js`], stdout: "", stderr: "", combined: `The cart: ${verdict}` },
  ...{ outputTruncated: false, skipReason: null, ...run(root, verdict), ...more },
})

export const receipt10 = (root, id, verdict, more = {}) => ({
  ...{ v: 3, id, session: "ses_later", at: "2025-06-01T10:00:00.000Z", files: [`${root}/src/tax.js`] },
  ...{ output: `The tax: ${verdict}`, truncated: false, reason: null, ...run(root, verdict), ...more },
})

/** What both versions left in the project at `root`. */
export const oldProject = (root) => ({
  ".parallax/verification-ledger.jsonl": jsonl(receipt07(root, "old-a", "fail"), receipt07(root, "old-b", "pass")),
  ".parallax/scores.jsonl": jsonl({ sessionId: "ses_early", date: "2025-03-01T10:05:00Z", score: 91, project: root }),
  ".parallax/sessions/ses_early/state.json": { schemaVersion: 2, sessionId: "ses_early", protocol: { gateDone: true } },
  ".parallax/traces/ses_early.json": {
    schemaVersion: "1.0",
    session: { id: "ses_early", startedAt: "2025-03-01T09:58:00.000Z", project: root },
    phases: [
      { phase: "ambiguity_check", data: {} },
      { phase: "mode_switch", data: { analysisTopic: "rounding" } },
    ],
    writes: [{ file: `${root}/src/cart.js`, verification: "pass" }],
    verificationLedger: { schemaVersion: 2, receipts: [receipt07(root, "old-b", "pass")] },
    coherenceScore: 91,
  },
  ".parallax/receipts.jsonl": jsonl(receipt10(root, "old-c", "pass")),
  ".parallax/sessions/ses_later.json": {
    ...{ v: 3, id: "ses_later", agent: "parallax", pending: [], receipts: ["old-c"], lastFail: null },
    preflight: { at: "2025-06-01T09:59:00.000Z", ambiguity: "low", criteria: "Tax is 20%", invariants: "Cents only" },
    closed: { at: "2025-06-01T10:01:00.000Z", decision: "full", summary: "Added the tax" },
  },
})

const NO_KEY = { kind: "credentials", evidence: "The payment service gave no key" }
const feature07 = (id, name, status, more = {}) => ({
  ...{ id, name, description: name, acceptanceCriteria: `src/${id}.js exists`, status, attempts: 0 },
  ...{ verification: { passed: false }, ...more },
})

/** Paths are relative to PARALLAX_HOME. */
export const plan07 = (workspaceRoot, more = {}) => ({
  "horizon/index.json": { sessions: { ses_shop: { goal: "Open the shop", status: "executing", workspaceRoot } } },
  "horizon/sessions/ses_shop/plan.json": {
    ...{ schemaVersion: "1.1", sessionId: "ses_shop", workspaceRoot, goal: "Open the shop", autonomyLevel: "full" },
    ...{ status: "executing", createdAt: "2025-03-01T09:00:00.000Z", completedAt: null },
    milestones: [
      {
        ...{ id: "m1", name: "Selling" },
        features: [
          feature07("cart", "Cart", "completed", {
            ...{ attempts: 2, attemptHistory: [{ attempt: 1, receiptId: "old-a" }], subAgentSessionId: "ses_early" },
            verification: { passed: true, receiptId: "old-b", verdict: "pass" },
            audit: { verdict: "accept", summary: "It adds up." },
          }),
          feature07("pay", "Payment", "blocked", { blocker: NO_KEY }),
          feature07("mail", "Order mail", "failed", { attempts: 5 }),
        ],
      },
    ],
    ...more,
  },
  "horizon/sessions/ses_shop/state.json": { pauseReason: NO_KEY.evidence, blocker: NO_KEY },
  "horizon/sessions/ses_shop/decisions.jsonl": jsonl({ feature: "mail", decision: "Plain text", confidence: "high" }),
  "horizon/sessions/ses_shop/research/findings.md": "Orders have no id yet.\n",
  "horizon/sessions/ses_shop/skills/tone/SKILL.md": "Keep each mail short.\n",
})

export const plan10 = (root, more = {}) => ({
  "horizon/0a1b2c3d/plan.json": {
    ...{ v: 2, id: "0a1b2c3d", session: "ses_boss10", root, goal: "Charge tax", autonomy: "full", seq: 2 },
    ...{ createdAt: "2025-06-01T09:00:00.000Z", completedAt: null, pause: null },
    milestones: [
      {
        ...{ id: "m1", name: "Tax" },
        features: ["completed", "review"].map((status, at) => ({
          ...{ id: `f${at + 1}`, name: ["Rates", "Invoices"][at], criteria: "It adds up", status, blocker: null },
          attempts: [{ receipt: "old-c", verdict: "pass", summary: "Done", audit: at === 0 ? "accept" : null }],
        })),
      },
    ],
    ...more,
  },
  "horizon/0a1b2c3d/notes.jsonl": jsonl({
    at: "2025-06-01T09:10:00Z",
    kind: "decision",
    feature: null,
    text: "Round up",
  }),
})
