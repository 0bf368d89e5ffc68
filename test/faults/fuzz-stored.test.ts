// Stored files with damaged lines, with garbage, and with records that are well sealed but of odd shapes.
import assert from "node:assert/strict"
import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { compact, difference, intersection, once, range } from "es-toolkit"
import { isMatch } from "es-toolkit/compat"
import fc from "fast-check"
import { isGood } from "../../src/core/change/judge"
import { renderTrace } from "../../src/core/trace/render"
import { Engine } from "../../src/engine/engine"
import { describeOldTrace } from "../../src/core/trace/old-trace"
import { validateScripts } from "../../src/features/packs/scripts/approval"
import { watchManifests } from "../../src/features/packs/scripts/authorship"
import { lookAtLedger } from "../../src/opencode/doctor/records"
import { transcriptMarkdown } from "../../src/runs/debate/transcript/markdown"
import { describeGoal, Goals } from "../../src/runs/goal/goals"
import { reportPage } from "../../src/runs/horizon/pages"
import { describeTask } from "../../src/runs/task/view"
import { parallax } from "../support/cli"
import { startWork } from "../support/engine"
import { openStored, recordsOf, STORED_PLAN, storedText } from "../support/formats"
import { oldProject, plan07, plan10 } from "../support/legacy"
import { numberLog } from "../support/number-log"
import { makeProject, tempDir } from "../support/project"
import { TIMEOUT_MS, times } from "./length"
import { fuzz, mutatedText, pick, place, reshape, reshaping, survive } from "./mutations"

const json = (value) => JSON.stringify(value)
const has = (wanted) => (record) => isMatch(record, wanted)

async function readDebates({ debates }) {
  const views = await debates.list()
  const passes = views.filter(({ result }) => result?.verdict === "PASS").map(({ kind }) => kind)
  return { shown: views.map(transcriptMarkdown), passes }
}

async function readPlans({ horizon }) {
  const views = await horizon.list()
  const parts = views.flatMap(({ status, plan }) => [{ id: "plan", status }, ...plan.features])
  const passes = parts.filter(({ status }) => status === "completed").map(({ id }) => id)
  return { shown: [views.map(reportPage), views.map(({ plan }) => plan.notes)], passes }
}

async function readTask({ tasks }) {
  const view = await tasks.view()
  const passes = compact([view?.status === "done" && "done", view?.reviews.at(-1)?.verdict === "PASS" && "review"])
  return { shown: view && [describeTask(view), view.plan], passes }
}

async function readGoals({ workspace }) {
  const goals = await new Goals(workspace).list()
  return { shown: goals.map(describeGoal), passes: goals.filter(({ status }) => status === "done").map(() => "done") }
}

async function readScripts({ workspace }) {
  const { scripts } = await validateScripts(workspace)
  return { passes: scripts.filter(({ status }) => status === "OK").map(({ name }) => name) }
}

const readLedger = async (engine) =>
  (await engine.receipts({ limit: Infinity })).flatMap(({ integrity, receipt }) =>
    integrity === "sealed" ? receipt.id : [],
  )

async function readStatus(engine) {
  const { state, changes } = await engine.status()
  for (const change of changes) for (const format of ["text", "pr"]) renderTrace(change, format)
  const recorded = (await engine.workspace.journal.read()).changes.flatMap(({ receipts }) => receipts)
  return {
    shown: { state, "journal.jsonl": recorded.map(({ id }) => id), "receipts.jsonl": await readLedger(engine) },
    passes: [state, ...changes.map((change) => change.state)].filter(isGood),
  }
}

/** The stored files, and beside the script that a person approved one that an agent has listed. */
async function storedWorkspace() {
  const { project, engine, workspace } = await openStored()
  rmSync(engine.paths.journal)
  const manifest = JSON.parse(storedText("scripts/manifest.json"))
  manifest.scripts["own.sh"] = manifest.scripts["hello.sh"]
  const endOfWrite = await watchManifests(workspace)
  project.write({
    ".parallax/scripts/manifest.json": manifest,
    ".parallax/scripts/own.sh": storedText("scripts/hello.sh"),
  })
  await endOfWrite()
  await workspace.ensureStateFolder()
  return { project, engine }
}

/** A pass, and then a failure on the same content. The process that checked is gone. */
async function failedWorkspace() {
  const outside = join(tempDir(), "answer")
  const config = { checks: [{ command: `grep -q good '${outside}'` }] }
  const { project, engine, agent } = await startWork({ answer: "none", ".parallax/config.json": config })
  await agent.preflight()
  await agent.edit({ answer: "some" })
  await agent.endTurn()
  for (const answer of ["good", "bad"]) {
    writeFileSync(outside, answer)
    await parallax(project.root, ["verify"])
  }
  assert.equal((await engine.status()).state, "failed")
  return { project, engine }
}

const workspaces = { stored: once(storedWorkspace), failed: once(failedWorkspace) }

const DEBATE = { folder: "state", read: readDebates, needs: ["set-up", "ended"] }

/**
 * `read` gives what the surfaces show, and which passes they claim. `passes` names the records that each pass rests on.
 * `mark` is a text of a record that must be shown, unless damage took it or a record that the view `needs`.
 */
const LOGS = {
  "a panel's log": {
    ...DEBATE,
    path: "debates/21b5e858.jsonl",
    passes: { plan: () => false },
    mark: ({ turn }) => turn?.reply.turn,
  },
  "a review's log": {
    ...DEBATE,
    path: "debates/835e22d7.jsonl",
    passes: { plan: has({ type: "spoke" }) },
    mark: ({ turn }) => turn?.member === "reviewer" && turn.reply.summary,
  },
  "a Horizon plan's log": {
    folder: "home",
    path: `horizon/${STORED_PLAN}/events.jsonl`,
    read: readPlans,
    needs: ["created"],
    passes: { plan: has({ type: "completed" }), cart: has({ type: "feature-completed" }) },
    mark: ({ note, features }) => note?.text ?? features?.[0].name,
  },
  "the tasks": {
    folder: "own",
    path: "tasks.jsonl",
    read: readTask,
    needs: ["started"],
    passes: { done: ({ change }) => change?.final, review: ({ change }) => change?.reviews?.[1] },
    mark: ({ change }) => change?.plan,
  },
  "the goals": {
    folder: "own",
    path: "goals.jsonl",
    read: readGoals,
    passes: { done: has({ goal: { status: "done" } }) },
    mark: ({ goal }) => goal?.objective,
  },
  "the scripts' log": {
    folder: "own",
    path: "scripts.jsonl",
    read: readScripts,
    // A person listed this one by hand too.
    passes: { "hello.sh": () => false },
  },
  "the ledger": {
    workspace: "failed",
    folder: "state",
    path: "receipts.jsonl",
    read: readStatus,
    mark: ({ id }) => id,
  },
  "the journal": {
    workspace: "failed",
    folder: "own",
    path: "journal.jsonl",
    read: readStatus,
    needs: ["entered"],
    mark: ({ receipt }) => receipt?.id,
  },
}

const anew = ({ root, paths }) => Engine.open(root, { home: paths.home })
const edits = fc.array(reshaping, { minLength: 1, maxLength: 3 })

/** Ways to spoil one line, from an index on. */
const SPOIL = {
  flip: (line, at) => line.slice(0, at) + (line[at] === "0" ? "1" : "0") + line.slice(at + 1),
  cut: (line, at) => line.slice(0, Math.max(1, at)),
  zeros: (line, at) => line.slice(0, at).padEnd(line.length, "\0"),
}

/** A bad block of a disk takes several lines in a row. */
const damages = fc.array(
  fc.record({
    from: place,
    length: fc.integer({ min: 1, max: 4 }),
    how: fc.constantFrom(...Object.keys(SPOIL)),
    at: place,
  }),
  { minLength: 1, maxLength: 2 },
)

function damaged(lines, recipes) {
  const spoilt = [...lines]
  for (const { from, length, how, at } of recipes) {
    const first = Math.floor(from * lines.length)
    for (const n of range(first, Math.min(first + length, lines.length)))
      spoilt[n] = SPOIL[how](lines[n], Math.floor(at * lines[n].length))
  }
  return spoilt
}

const textOf = (lines) => `${lines.join("\n")}\n`

/** The records of those transactions that lost no line. */
function wholeIn(records, isHit) {
  const batches = records.flatMap(({ batch }, n) => (batch && isHit(n) ? batch.id : []))
  return records.filter(({ batch }, n) => !isHit(n) && !batches.includes(batch?.id))
}

describe("fuzzing what is stored", function () {
  this.timeout(TIMEOUT_MS)

  it("a log keeps each undamaged transaction in order, adds nothing, counts the damage and takes the next", async () => {
    const folder = tempDir()
    const add = (values) => numberLog(folder).transact((draft) => draft.append(...values.map(added)))
    const added = (value) => ({ type: "added", value })
    for (const values of [[0], [1, 2, 3], [4], [5], [6, 7], [8, 9, 10, 11], [12], [13, 14]]) await add(values)
    const whole = readFileSync(join(folder, "log"), "utf8")
    const [lines, records] = [whole.trimEnd().split("\n"), recordsOf(whole)]
    const valuesOf = (some) => some.flatMap(({ value }) => value ?? [])

    await fuzz(times(60, 3000), damages, async (recipes) => {
      const spoilt = damaged(lines, recipes)
      const isHit = (n) => spoilt[n] !== lines[n]
      writeFileSync(join(folder, "log"), textOf(spoilt))
      await add([99])
      const log = numberLog(folder)
      const { values } = await log.read()
      const readable = [...valuesOf(records.filter((_, n) => !isHit(n))), 99]
      assert.deepEqual(values, intersection(readable, values))
      assert.deepEqual(difference([...valuesOf(wholeIn(records, isHit)), 99], values), [])
      // Every line that was left out is counted. The first holds no value.
      assert.equal(log.damagedLines, Number(isHit(0)) + valuesOf(records).length + 1 - values.length)
    })
  })

  for (const [name, log] of Object.entries(LOGS)) {
    describe(name, () => {
      const { workspace = "stored", folder, path, read, passes = {}, needs = [], mark } = log
      // A reading of these two takes a snapshot.
      const runs = [readStatus, readTask].includes(read) ? times(6, 150) : times(20, 1000)
      let engine, file, whole, lines, records
      before(async () => {
        engine = (await workspaces[workspace]()).engine
        file = join(engine.paths[folder], path)
        whole = readFileSync(file, "utf8")
        lines = whole.trimEnd().split("\n")
        records = recordsOf(whole)
      })
      afterEach(() => writeFileSync(file, whole))

      async function readBack(written) {
        writeFileSync(file, textOf(written))
        return read(await anew(engine))
      }

      async function assertReported() {
        const { state, detail, fix } = await lookAtLedger((await anew(engine)).workspace)
        assert.ok(state !== "OK" && `${detail} ${fix}`.includes(file), detail)
        assert.match(detail, /\d+ (damaged lines?|lines? added, altered)/)
      }

      async function assertReadBack(spoilt) {
        const isHit = (n) => spoilt[n] !== lines[n]
        const lost = records.filter((_, n) => isHit(n))
        const found = await readBack(spoilt)
        const after = `after damage to lines ${range(lines.length).filter(isHit).join()}`
        for (const pass of found.passes) assert.ok(passes[pass] && !lost.some(passes[pass]), `${pass} ${after}`)
        await assertReported()
        const kept = wholeIn(records, isHit)
        if (!mark || needs.some((type) => !kept.some(has({ type })))) return
        const shown = json(found.shown[path] ?? found.shown)
        for (const text of compact(kept.map(mark)))
          assert.ok(shown.includes(json(text).slice(1, -1)), `${text} ${after}`)
      }

      it("loses nothing to a line of garbage, and reports it", async () => {
        const expected = await readBack(lines)
        assert.deepEqual(expected.passes.toSorted(), Object.keys(passes).sort())
        if (mark) assert.notDeepEqual(compact(records.map(mark)), [])
        await fuzz(Math.ceil(runs / 4), fc.tuple(place, mutatedText(lines)), async ([at, { make }]) => {
          const garbage = `x${make().replaceAll("\n", "\nx")}`
          assert.deepEqual(await readBack(lines.toSpliced(Math.floor(at * (lines.length + 1)), 0, garbage)), expected)
          await assertReported()
        })
      })

      it("keeps the rest, reports the damage and shows no unwritten pass, whichever line is damaged", async () => {
        for (const [n, line] of lines.entries()) await assertReadBack(lines.with(n, SPOIL.flip(line, 20)))
      })

      it("does the same when many lines are damaged", async () => {
        for (const kept of range(lines.length).slice(-4))
          await assertReadBack(lines.map((line, n) => (n < kept ? line : SPOIL.zeros(line, 0))))
        await fuzz(runs, damages, (recipes) => assertReadBack(damaged(lines, recipes)))
      })

      it("opens with sealed records that are odd, repeated or missing", async () => {
        const sealer = await engine.workspace.sealer({ create: false })
        await fuzz(runs, fc.tuple(edits, place, place, fc.nat(3)), async ([changes, from, to, move]) => {
          const odd = changes.reduce(reshape, records)
          const at = Math.floor(to * odd.length)
          if (move === 0) odd.splice(at, 1)
          if (move === 1) odd.splice(at, 0, pick(odd, from))
          await survive(() => readBack(odd.map((record) => sealer.seal({ format: 1, ...record }))))
        })
      })
    })
  }

  it("a damaged attestation passes the gate only if it still says that this commit was verified", async () => {
    const { project, engine } = await workspaces.stored()
    const note = storedText("attestation.jsonl")
    const reshaped = edits.map((changes) => ({ changes, make: () => json(changes.reduce(reshape, JSON.parse(note))) }))
    const claimOf = ({ subject, predicate }) => [subject, predicate.state]
    async function gateWith(text) {
      project.write({ ".git/note": text })
      project.git("notes", "--ref", "parallax", "add", "-f", "--allow-empty", "-F", ".git/note")
      return engine.attestations.gate({ env: process.env })
    }
    assert.equal((await gateWith(note)).ok, true)
    await fuzz(times(8, 150), fc.oneof(mutatedText([note]), reshaped), async ({ make }) => {
      const { ok, commits } = await gateWith(make())
      if (ok) assert.deepEqual(claimOf(commits[0].statement), claimOf(JSON.parse(note)))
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
