// Stored files, with lines of garbage and with records that are well sealed but of odd shapes.
import assert from "node:assert/strict"
import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { renderTrace } from "../../src/core/trace/render"
import { Engine } from "../../src/engine/engine"
import { describeOldTrace } from "../../src/core/trace/old-trace"
import { validateScripts } from "../../src/features/packs/scripts/approval"
import { transcriptMarkdown } from "../../src/runs/debate/transcript/markdown"
import { describeGoal, Goals } from "../../src/runs/goal/goals"
import { renderReport } from "../../src/runs/horizon/report"
import { describeTask } from "../../src/runs/task/view"
import { startWork } from "../support/engine"
import { openStored, recordsOf, STORED_PLAN, storedText } from "../support/formats"
import { oldProject, plan07, plan10 } from "../support/legacy"
import { makeProject } from "../support/project"
import { TIMEOUT_MS, times } from "./length"
import { fuzz, mutatedText, pick, place, reshape, reshaping, survive } from "./mutations"

const readDebates = async ({ debates }) => (await debates.list()).map(transcriptMarkdown)
const readPlans = async ({ horizon }) => (await horizon.list()).map(renderReport)

async function readTask({ tasks }) {
  const view = await tasks.view()
  return view && describeTask(view)
}

async function readStatus(engine) {
  const { state, changes } = await engine.status()
  for (const change of changes) for (const format of ["text", "pr"]) renderTrace(change, format)
  return state
}

const readLedger = async (engine) =>
  (await engine.receipts({ limit: Infinity })).flatMap(({ integrity, receipt }) =>
    integrity === "sealed" ? receipt.id : [],
  )

/** Each log's place, and what the surfaces read from it. */
const LOGS = {
  "a panel's log": ["state", "debates/21b5e858.jsonl", readDebates],
  "a review's log": ["state", "debates/835e22d7.jsonl", readDebates],
  "a Horizon plan's log": ["home", `horizon/${STORED_PLAN}/events.jsonl`, readPlans],
  "the tasks": ["own", "tasks.jsonl", readTask],
  "the goals": ["own", "goals.jsonl", async ({ workspace }) => (await new Goals(workspace).list()).map(describeGoal)],
  "the scripts' log": ["own", "scripts.jsonl", ({ workspace }) => validateScripts(workspace)],
  "the ledger": ["state", "receipts.jsonl", readLedger],
  "the journal": ["own", "journal.jsonl", readStatus],
}

/** The journal names snapshots, so it is made here: a pass, an edit, and a failure. */
async function liveJournal() {
  const config = { checks: [{ command: "grep -q good answer" }] }
  const { engine, agent } = await startWork({ answer: "none", ".parallax/config.json": config })
  await agent.preflight()
  for (const answer of ["good", "bad"]) await agent.edit({ answer }).then(() => agent.verify())
  await agent.close("partial")
  await agent.endTurn()
  return engine
}

const anew = ({ root, paths }) => Engine.open(root, { home: paths.home })
const edits = fc.array(reshaping, { minLength: 1, maxLength: 3 })

describe("fuzzing what is stored", function () {
  this.timeout(TIMEOUT_MS)
  let stored
  before(async () => {
    stored = await openStored()
    rmSync(stored.engine.paths.journal)
  })

  for (const [name, [folder, path, read]] of Object.entries(LOGS)) {
    describe(name, () => {
      // A reading of these two takes a snapshot.
      const runs = [readStatus, readTask].includes(read) ? times(10, 150) : times(40, 1000)
      let engine, file, whole
      before(async () => {
        engine = read === readStatus ? await liveJournal() : stored.engine
        whole = readFileSync((file = join(engine.paths[folder], path)), "utf8")
      })
      afterEach(() => writeFileSync(file, whole))

      it("loses nothing to a line of garbage", async () => {
        const expected = await read(await anew(engine))
        const lines = whole.trimEnd().split("\n")
        await fuzz(Math.ceil(runs / 4), fc.tuple(place, mutatedText(lines)), async ([at, { make }]) => {
          const garbage = `x${make().replaceAll("\n", "\nx")}`
          writeFileSync(file, lines.toSpliced(Math.floor(at * (lines.length + 1)), 0, garbage).join("\n"))
          assert.deepEqual(await read(await anew(engine)), expected)
        })
      })

      it("opens without any one of its lines", async () => {
        const lines = whole.split("\n")
        for (const at of lines.keys()) {
          writeFileSync(file, lines.toSpliced(at, 1).join("\n"))
          await read(await anew(engine))
        }
      })

      it("opens with sealed records that are odd, repeated or missing", async () => {
        const sealer = await engine.workspace.sealer({ create: false })
        await fuzz(runs, fc.tuple(edits, place, place, fc.nat(3)), async ([changes, from, to, move]) => {
          const records = changes.reduce(reshape, recordsOf(whole))
          const at = Math.floor(to * records.length)
          if (move === 0) records.splice(at, 1)
          if (move === 1) records.splice(at, 0, pick(records, from))
          writeFileSync(file, records.map((record) => `${sealer.seal({ format: 1, ...record })}\n`).join(""))
          await survive(async () => read(await anew(engine)))
        })
      })
    })
  }

  it("an attestation that is damaged crashes no gate", () => {
    const note = storedText("attestation.jsonl")
    const reshaped = edits.map((changes) => ({
      changes,
      make: () => JSON.stringify(changes.reduce(reshape, JSON.parse(note))),
    }))
    return fuzz(times(8, 150), fc.oneof(mutatedText([note]), reshaped), async ({ make }) => {
      stored.project.write({ ".git/note": make() })
      const blob = stored.project.git("hash-object", "-w", ".git/note")
      stored.project.git("notes", "--ref", "parallax", "add", "-f", "--allow-empty", "-C", blob)
      await stored.engine.attestations.gate({ env: process.env })
    })
  })

  it("the predecessor's files crash nothing, and are never evidence", async () => {
    const [project, home] = [makeProject({}, { git: false }), makeProject({}, { git: false })]
    const files = [
      ...Object.entries(oldProject(project.root)).map((file) => [project, ...file]),
      ...Object.entries({ ...plan07(project.root), ...plan10(project.root) }).map((file) => [home, ...file]),
    ]
    for (const [folder, path, content] of files) folder.write({ [path]: content })
    await fuzz(times(60, 1500), fc.tuple(place, edits, mutatedText([""])), async ([at, changes, { make }]) => {
      const [folder, path, content] = pick(files, at)
      const jsonl = () => changes.reduce(reshape, recordsOf(content)).map((record) => `${JSON.stringify(record)}\n`)
      if (path.endsWith(".md")) folder.write({ [path]: make() })
      else folder.write({ [path]: path.endsWith(".jsonl") ? jsonl().join("") : changes.reduce(reshape, content) })
      const engine = await Engine.open(project.root, { home: home.root })
      await readPlans(engine)
      await engine.scores()
      for (const trace of await engine.oldTraces()) describeOldTrace(trace)
      assert.deepEqual(await readLedger(engine), [])
      folder.write({ [path]: content })
    })
  })
})
