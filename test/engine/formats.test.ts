// What a release has stored must open whole. See test/fixtures/formats/README.md.
import assert from "node:assert/strict"
import { cpSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { omit } from "es-toolkit"
import { requireConfig } from "../../src/core/config/parse"
import { readSessionLog } from "../../src/core/store/session-logs"
import { CodeMap } from "../../src/features/packs/codemap/code-map"
import { listMemory } from "../../src/features/packs/memory/memory"
import { showRoles } from "../../src/features/packs/models/roles"
import { approvedScript } from "../../src/features/packs/scripts/approval"
import { watchManifests } from "../../src/features/packs/scripts/authorship"
import { readReport, reportFile } from "../../src/opencode/drift/records"
import { installsFolder, readRecord } from "../../src/opencode/install/record"
import { DebateEvent, DebateState } from "../../src/protocol/debate"
import { GoalEvent, GoalLog } from "../../src/protocol/goal"
import { Plan, PlanEvent } from "../../src/protocol/horizon"
import { TaskEvent, TaskLog } from "../../src/protocol/task"
import { WorkspaceEvent, WorkspaceState } from "../../src/protocol/workspace"
import { Debates } from "../../src/runs/debate/debates"
import { readFrozen } from "../../src/runs/debate/frozen-plans"
import { DebateStore } from "../../src/runs/debate/store"
import { rebuildHtml } from "../../src/runs/debate/transcript"
import { Goals } from "../../src/runs/goal/goals"
import { TaskStore } from "../../src/runs/task/store"
import { openStored, recordsOf, stored, STORED_PLAN, storedText } from "../support/formats"

const recordsIn = (file) => recordsOf(storedText(file))

/** A schema drops what it does not know, so parsing without an error proves too little. It may add fields. */
function assertKept(read, written, path) {
  if (written === null || typeof written !== "object") return assert.equal(read, written, path)
  if (Array.isArray(written)) assert.equal(read?.length, written.length, path)
  for (const [key, value] of Object.entries(written)) assertKept(read?.[key], value, `${path}.${key}`)
}

const withoutFormat = (record) => Object.fromEntries(Object.entries(record).filter(([key]) => key !== "format"))

/** `retired` names parts of the first state that were always empty. */
function assertLogKept(file, State, Event, retired = []) {
  const [start, ...events] = recordsIn(file)
  assertKept(State.parse(start.state), omit(start.state, retired), file)
  for (const event of events.map(withoutFormat)) assertKept(Event.parse(event), event, `${file} ${event.type}`)
}

describe("format 1 of", () => {
  const usualHome = process.env.PARALLAX_HOME
  let project, engine, workspace

  before(async () => {
    ;({ project, engine, workspace } = await openStored())
    process.env.PARALLAX_HOME = workspace.paths.home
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
    assertLogKept(`horizon/${STORED_PLAN}/events.jsonl`, Plan, PlanEvent, ["child"])
    const { status, plan } = await engine.horizon.view()
    assert.deepEqual(
      [status, plan.features.map((one) => `${one.id} ${one.status} ${one.attempts.length}`), plan.notes[0].text],
      ["completed", ["cart completed 2", "pay skipped 0"], "Prices are in cents"],
    )
  })

  it("the providers that a person allowed", async () => {
    assert.deepEqual(await new DebateStore(workspace).consents.read(), { providers: ["other"] })
  })

  it("the tasks", async () => {
    assertLogKept("tasks.jsonl", TaskLog, TaskEvent)
    const { log } = new TaskStore(workspace)
    const [{ plan, reviews, final }] = (await log.read()).tasks
    assert.deepEqual(
      [log.damagedLines, plan.slice(0, 6), reviews.map(({ verdict }) => verdict), final.state],
      [0, "# Plan", ["FIX", "PASS"], "verified"],
    )
  })

  it("the goals", async () => {
    assertLogKept("goals.jsonl", GoalLog, GoalEvent)
    const goals = (await new Goals(workspace).list()).map(({ objective, status }) => `${objective}: ${status}`)
    assert.deepEqual(goals, ["Add subtract: pending", "add gives the sum: done"])
  })

  it("a memory entry, with its file's fingerprint", async () => {
    const read = async () => (await listMemory(workspace)).entries[0]
    const { kind, source, created, text, changed } = await read()
    assert.deepEqual(
      [kind, source, created, text, changed],
      ["decision", "user", "2026-12-25T18:51:53.233Z", "src/add.js takes two numbers and no more", []],
    )
    const before = project.read("src/add.js")
    project.write({ "src/add.js": "other" })
    assert.deepEqual((await read()).changed, ["src/add.js"])
    project.write({ "src/add.js": before })
  })

  it("the roles' models", async () => {
    const { model, effort } = (await showRoles(workspace)).find(({ role }) => role === "horizon-worker")
    assert.deepEqual([model.value, model.origin, effort.value], ["mock/claude-x", "project", "high"])
  })

  it("a script's manifest and header, and who approved it", async () => {
    // An entry that an agent lists counts only if the log says that a person approved it too.
    project.write({ ".parallax/scripts/manifest.json": null })
    const endOfWrite = await watchManifests(workspace)
    project.write({ ".parallax/scripts/manifest.json": storedText("scripts/manifest.json") })
    await endOfWrite()
    assert.deepEqual((await approvedScript(workspace, "hello.sh")).limits, { timeout: 5, allowed_args: ["loud"] })
  })

  it("an attestation", async () => {
    const { ok, state, commits } = await engine.attestations.gate({ env: process.env, requireReview: true })
    assert.deepEqual([ok, state], [true, "verified"])
    assertKept(commits[0].statement, recordsIn("attestation.jsonl")[0], "attestation")
  })

  it("the code map's index", async () => {
    const map = CodeMap.of(workspace)
    const { indexed, unchanged } = await map.index()
    assert.deepEqual([indexed, unchanged, (await map.query("Cart"))[0].name], [0, 3, "Cart"])
  })

  it("an install's record", async () => {
    cpSync(stored("install.json"), join(installsFolder(), "9b01ef222464b9ed.json"))
    assert.deepEqual(
      await readRecord("/home/user/.config/opencode/opencode.json"),
      JSON.parse(storedText("install.json")),
    )
  })

  it("the self-test's report", async () => {
    cpSync(stored("drift.json"), reportFile("1.19.5"))
    assert.deepEqual(await readReport("1.19.5"), JSON.parse(storedText("drift.json")))
  })
})
