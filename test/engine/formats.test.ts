// What a release has stored must open whole. See test/fixtures/formats/README.md.
import assert from "node:assert/strict"
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { requireConfig } from "../../src/engine/config/parse"
import { Debates } from "../../src/engine/debate/debates"
import { readFrozen } from "../../src/engine/debate/frozen-plans"
import { rebuildHtml } from "../../src/engine/debate/transcript"
import { Horizon } from "../../src/engine/horizon"
import { readSessionLog } from "../../src/engine/store/session-logs"
import { Workspace } from "../../src/engine/workspace"
import { DebateEvent, DebateState } from "../../src/protocol/debate"
import { Plan, PlanEvent } from "../../src/protocol/horizon"
import { WorkspaceEvent, WorkspaceState } from "../../src/protocol/workspace"
import { tempDir } from "../support/project"

const stored = (...parts) => join("test/fixtures/formats/1", ...parts)
const PLAN = "e90531a0"

const recordsIn = (file) =>
  readFileSync(stored(file), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line, (key, value) => (key === "seal" ? undefined : value)))

/** A schema drops what it does not know, so parsing without an error proves too little. It may add fields. */
function assertKept(read, written, path) {
  if (written === null || typeof written !== "object") return assert.equal(read, written, path)
  if (Array.isArray(written)) assert.equal(read?.length, written.length, path)
  for (const [key, value] of Object.entries(written)) assertKept(read?.[key], value, `${path}.${key}`)
}

const withoutFormat = (record) => Object.fromEntries(Object.entries(record).filter(([key]) => key !== "format"))

function assertLogKept(file, State, Event) {
  const [start, ...events] = recordsIn(file)
  assertKept(State.parse(start.state), start.state, file)
  for (const event of events.map(withoutFormat)) assertKept(Event.parse(event), event, `${file} ${event.type}`)
}

describe("format 1 of", () => {
  const usualHome = process.env.PARALLAX_HOME
  let workspace

  before(() => {
    process.env.PARALLAX_HOME = tempDir()
    workspace = new Workspace(tempDir())
    const { state, home, own } = workspace.paths
    const places = [
      [state, ["config.json", "debate.yaml", "receipts.jsonl", "sessions", "debates", "plans", "transcripts"]],
      [home, ["key", "horizon"]],
      [own, ["journal.jsonl"]],
    ]
    for (const [folder, names] of places)
      for (const name of names) cpSync(stored(name), join(folder, name), { recursive: true })
  })
  after(() => {
    if (usualHome === undefined) delete process.env.PARALLAX_HOME
    else process.env.PARALLAX_HOME = usualHome
  })

  it("the config", () => {
    const text = readFileSync(workspace.paths.config, "utf8")
    assertKept(requireConfig(text), JSON.parse(text), "config")
  })

  it("the key and the ledger", async () => {
    const lines = (await workspace.ledger.page({ limit: 9 })).reverse()
    assert.deepEqual(
      lines.map(({ integrity, receipt }) => `${integrity} ${receipt.verdict}`),
      ["sealed fail", "sealed pass"],
    )
    assertKept(
      lines.map(({ receipt }) => receipt),
      recordsIn("receipts.jsonl"),
      "ledger",
    )
    assert.equal(await workspace.ledger.holds(lines[1].receipt), true)
  })

  it("the journal", async () => {
    assertLogKept("journal.jsonl", WorkspaceState, WorkspaceEvent)
    const { changes, scores } = await workspace.journal.read()
    assert.deepEqual(
      [workspace.journal.damagedLines, changes[0].receipts.length, changes[0].closing.decision, scores.length],
      [0, 2, "full", 1],
    )
  })

  it("a session's log", async () => {
    const events = await readSessionLog(workspace.paths, await workspace.sealer({ create: false }), "ses_a")
    assertKept(events, recordsIn("sessions/ses_a.jsonl").map(withoutFormat), "session")
  })

  it("a debate's log, and the plan that it froze", async () => {
    for (const name of readdirSync(stored("debates"))) assertLogKept(`debates/${name}`, DebateState, DebateEvent)
    const [panel, review] = await new Debates(workspace).list()
    assert.deepEqual(
      [panel.kind, panel.status, review.status, review.result.verdict],
      ["panel", "done", "done", "PASS"],
    )
    assert.match(await readFrozen(workspace.root, review.plan), /Add subtract\(\) beside add\(\).*## Amendments/s)
  })

  it("debate.yaml", async () => {
    const { participants, sets, error } = await new Debates(workspace).sets()
    assert.deepEqual(
      [error, participants.map(({ model }) => model), sets[0].participants],
      [null, ["mock/claude-x", "mock/gpt-4.1", "mock/gemini-x"], ["m0", "m1", "m2"]],
    )
  })

  it("a transcript", async () => {
    const htmlOf = async (name) =>
      readFileSync(await rebuildHtml(join(workspace.paths.state, "transcripts", `2026-12-25-${name}.md`)), "utf8")
    assert.match(await htmlOf("tabs-or-spaces"), /Tabs or spaces\?.*view-0-1.*view-2-2.*The synthesis\./s)
    assert.match(await htmlOf("subtract"), /Add subtract.*No test.*Adjudicated/s)
  })

  it("a Horizon plan's log", async () => {
    assertLogKept(`horizon/${PLAN}/events.jsonl`, Plan, PlanEvent)
    const horizon = new Horizon(workspace)
    mkdirSync(horizon.plans.index)
    writeFileSync(join(horizon.plans.index, PLAN), "")
    const { status, plan } = await horizon.view()
    assert.deepEqual(
      [status, plan.features.map((one) => `${one.id} ${one.status} ${one.attempts.length}`), plan.notes[0].text],
      ["completed", ["cart completed 2", "pay skipped 0"], "Prices are in cents"],
    )
  })
})
