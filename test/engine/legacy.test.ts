import assert from "node:assert/strict"
import { appendFileSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { Engine } from "../../src/engine/engine"
import { adder, FIXED, quickConfig } from "../support/adder"
import { agentIn } from "../support/engine"
import { feature, startPlan } from "../support/horizon"
import { jsonl, oldProject, plan07, plan10, receipt07, receipt10 } from "../support/legacy"
import { contentOf, makeProject, tempDir } from "../support/project"

let home
function useOwnHome() {
  const usual = process.env.PARALLAX_HOME
  beforeEach(() => void (process.env.PARALLAX_HOME = (home = makeProject({}, { git: false })).root))
  afterEach(() => void (process.env.PARALLAX_HOME = usual))
}

async function open(more = (_root) => ({})) {
  const project = makeProject(adder(quickConfig()))
  project.write({ ...oldProject(project.root), ...more(project.root) })
  const engine = await Engine.open(project.root)
  const lines = async (page = { limit: 20 }) =>
    (await engine.receipts(page)).map(({ integrity, receipt }) => (integrity === "history" ? receipt.id : integrity))
  return {
    project,
    engine,
    lines,
    root: project.root,
    agent: agentIn(project, engine.agents, { session: "ses_early" }),
  }
}

const standing = ({ plan }) => plan.features.map(({ id, status, attempts }) => `${id} ${status} ${attempts.length}`)

describe("the predecessor's records", () => {
  useOwnHome()

  it("are history in one list, which pages from one ledger into the other", async () => {
    const { engine, lines } = await open()
    assert.deepEqual(await lines(), ["old-c", "old-b", "old-a"])
    const [, second] = await engine.receipts({ limit: 2 })
    assert.deepEqual(await lines({ before: second.offset, limit: 2 }), ["old-a"])
    assert.deepEqual([second.receipt.output, second.receipt.session], ["The cart: pass", "ses_early"])
    const counts = { total: 3, pass: 2, fail: 1, skipped: 0, unknown: 0, history: 3, altered: 0, damaged: 0 }
    assert.deepEqual(await engine.tally(), counts)
    const { state, notices } = await engine.status()
    assert.deepEqual([state, notices], ["idle", []])
  })

  it("lose only a torn line or a pass that its exit code contradicts", async () => {
    const { lines } = await open((root) => ({
      ".parallax/verification-ledger.jsonl": `\uFEFF${jsonl(receipt07(root, "first", "pass"), receipt07(root, "x", "pass", { exitCode: 1 })).replaceAll("\n", "\r\n")}{"sch`,
    }))
    assert.deepEqual(await lines(), ["old-c", "damaged", "damaged", "first"])
  })

  it("open no gate, and keep every byte through a new change", async () => {
    const { project, engine, agent } = await open()
    const before = contentOf(project.path(".parallax"))
    await agent.startTurn()
    await assert.rejects(agent.edit({ "src/add.js": FIXED }), /no preflight/)
    await agent.preflight()
    await agent.edit({ "src/add.js": FIXED })
    assert.equal((await engine.status()).state, "unverified")
    await agent.verify()
    await agent.close()
    const { state, notices } = await engine.status()
    assert.deepEqual([state, notices], ["verified", []])
    const after = contentOf(project.path(".parallax"))
    for (const [file, bytes] of before)
      assert.equal(file === engine.paths.ledger ? after.get(file).slice(0, bytes.length) : after.get(file), bytes)
  })

  it("stay history when 1.0 appends after us, unlike a line of a session that it never had", async () => {
    const { engine, lines, root } = await open()
    await engine.verify({ env: process.env })
    const ours = JSON.parse(readFileSync(engine.paths.ledger, "utf8").split("\n")[1])
    appendFileSync(engine.paths.ledger, jsonl(receipt10(root, "old-d", "pass")))
    const { state, notices } = await engine.status()
    assert.deepEqual([state, notices], ["failed", []])
    const copy = { ...ours, session: "ses_later", verdict: "pass", exitCode: 0 }
    appendFileSync(engine.paths.ledger, jsonl(receipt10(root, "forged", "pass", { session: "ses_none" }), copy))
    assert.deepEqual((await lines()).slice(0, 4), ["altered", "altered", "old-d", "sealed"])
  })

  it("do not take in a line of ours that was rewritten, or what an agent adds to them", async () => {
    const { project, engine, lines, agent, root } = await open()
    await engine.verify({ env: process.env })
    const [old, ours] = readFileSync(engine.paths.ledger, "utf8").split("\n")
    const rewritten = { ...JSON.parse(ours), format: undefined, verdict: "pass", exitCode: 0 }
    project.write({ ".parallax/receipts.jsonl": `${old}\n${jsonl(rewritten)}` })
    assert.equal((await lines())[0], "altered")

    await agent.startTurn()
    await agent.preflight()
    project.write({ "line.txt": jsonl(receipt07(root, "forged", "pass")) })
    await agent.shell("cat line.txt >> .parallax/verification-ledger.jsonl")
    assert.match(JSON.stringify(await engine.status()), /The agent altered \.parallax\/verification-ledger/)
  })

  it("give the traces of both versions, and the scores", async () => {
    const { engine } = await open()
    const [later, early, ...others] = await engine.oldTraces()
    assert.deepEqual(others, [])
    assert.deepEqual(early, {
      ...{ version: "0.7.4", session: "ses_early", at: "2025-03-01T09:58:00.000Z", files: ["src/cart.js"] },
      ...{ steps: ["ambiguity check", "analysis: rounding"], receipts: [{ id: "old-b", verdict: "pass" }] },
      ...{ decision: null, summary: null, score: 91 },
    })
    assert.deepEqual(
      [later.version, later.files, later.receipts, later.decision, later.steps[1]],
      ["1.0", ["src/tax.js"], [{ id: "old-c", verdict: "pass" }], "full", "criteria: Tax is 20%"],
    )
    assert.deepEqual([await engine.oldTrace("ses_later"), await engine.oldTrace("../x")], [later, undefined])
    const [{ score, grade, session }] = await engine.oldScores()
    assert.deepEqual([score, grade, session], [91, "S", "ses_early"])
  })
})

describe("the import", () => {
  useOwnHome()

  const imported = ({ paths }) => join(paths.own, "imported")
  async function everything(engine) {
    const receipts = await engine.receipts({ limit: 20 })
    return [
      ...receipts.map(({ receipt }) => receipt?.id ?? "damaged"),
      ...(await engine.oldTraces()).map(({ session }) => session),
      ...(await engine.oldScores()).map(({ score }) => score),
      ...(await engine.horizon.list()).map(({ plan }) => `${plan.setup.goal} ${plan.notes.length}`),
    ]
  }
  async function withPlans() {
    const opened = await open()
    home.write({ ...plan07(opened.root), ...plan10(opened.root), "horizon/config.json": { autonomyLevel: "semi" } })
    return opened
  }
  const ALL = ["old-c", "old-b", "old-a", "ses_later", "ses_early", 91, "Charge tax 1", "Open the shop 3"]

  it("happens once, whatever Parallax itself adds to the same folders", async () => {
    const { engine, root, agent } = await withPlans()
    const inodes = () => readdirSync(imported(engine)).map((name) => statSync(join(imported(engine), name)).ino)
    assert.deepEqual(await everything(engine), ALL)
    const first = inodes()
    await agent.startTurn()
    await agent.preflight()
    await agent.verify()
    assert.deepEqual((await everything(await Engine.open(root))).slice(1), ALL)
    assert.deepEqual(inodes(), first)
  })

  it("picks up what appears or changes later, and doubles nothing", async () => {
    const { engine, project, root } = await withPlans()
    await everything(engine)
    appendFileSync(project.path(".parallax/verification-ledger.jsonl"), jsonl(receipt07(root, "new-07", "pass")))
    appendFileSync(engine.paths.ledger, jsonl(receipt10(root, "new-10", "pass", { session: "ses_no_file" })))
    appendFileSync(project.path(".parallax/scores.jsonl"), jsonl({ sessionId: "ses_new", score: 50 }))
    appendFileSync(home.path("horizon/0a1b2c3d/notes.jsonl"), jsonl({ kind: "research", text: "Rates differ" }))
    project.write({ ".parallax/traces/ses_new.json": { session: { id: "ses_new", startedAt: "2026-01-01" } } })
    assert.deepEqual(await everything(engine), [
      ...["new-10", "old-c", "new-07", "old-b", "old-a", "ses_new", "ses_later", "ses_early"],
      ...[50, 91, "Charge tax 2", "Open the shop 3"],
    ])
    assert.equal((await engine.tally()).history, 5)
  })

  it("keeps its records when the old files are deleted", async () => {
    const { engine, project, root } = await withPlans()
    await everything(engine)
    for (const name of ["verification-ledger.jsonl", "scores.jsonl", "traces", "sessions"])
      project.write({ [`.parallax/${name}`]: null })
    home.write({ horizon: null })
    const later = await Engine.open(root)
    assert.deepEqual(await everything(later), ALL)
    await later.horizon.resume((await later.horizon.view("ses_shop")).plan.setup.id)
    const { setup, origin } = (await later.horizon.view("ses_shop")).plan
    assert.deepEqual([setup.autonomy, origin.takenUp], ["semi", true])
  })

  it("names each file that it cannot read until that is mended, and takes the rest", async () => {
    const { engine, project } = await withPlans()
    project.write({ ".parallax/traces/torn.json": '{"session":', ".parallax/traces/folder.json/a": "" })
    appendFileSync(project.path(".parallax/scores.jsonl"), "{")
    home.write({ "horizon/ffffffff/plan.json": "[]" })
    assert.deepEqual(await everything(engine), ALL)
    const [notice] = (await engine.status()).notices
    assert.match(notice, /folder\.json, .*torn\.json, .*scores\.jsonl, .*ffffffff.plan\.json, from parallax-opencode/)
    project.write({ ".parallax/traces": null, ".parallax/scores.jsonl": null })
    home.write({ "horizon/ffffffff": null })
    assert.deepEqual((await engine.status()).notices, [])
  })

  it("says nothing of another project's broken plan", async () => {
    const { engine } = await open()
    home.write({ ...plan07(tempDir()), "horizon/sessions/ses_shop/plan.json": "{" })
    assert.deepEqual([await engine.importNotices(), await engine.horizon.list()], [[], []])
  })

  it("is made again when its own files are cut short, and reads the old ones in place when it cannot write", async () => {
    const { engine } = await withPlans()
    await everything(engine)
    const files = makeProject({}, { git: false, root: imported(engine) })
    for (const name of readdirSync(files.root)) files.write({ [name]: files.read(name).slice(5) })
    assert.deepEqual(await everything(engine), ALL)
    files.write({ ".": null })
    makeProject({ imported: "A file is in the folder's place" }, { git: false, root: engine.paths.own })
    assert.deepEqual(await everything(engine), ALL)
  })

  it("writes nothing for a folder where Parallax was never used, or for one with no old data", async () => {
    const [unused, used] = [makeProject(adder(), { git: false }), makeProject(quickConfig(), { git: false })]
    await everything(await Engine.open(used.root))
    assert.deepEqual(contentOf(home.root), new Map())
    home.write(plan10(unused.root))
    const before = [contentOf(home.root), contentOf(unused.root)]
    const engine = await Engine.open(unused.root)
    assert.deepEqual([await everything(engine), (await engine.status()).state], [["Charge tax 1"], "idle"])
    assert.deepEqual([contentOf(home.root), contentOf(unused.root)], before)
  })
})

describe("the predecessor's plans", () => {
  useOwnHome()

  it("are shown, newest first, and looking changes no old file", async () => {
    const { engine, root } = await open()
    home.write({ ...plan07(root), ...plan10(root, { autonomy: "manual" }) })
    const before = contentOf(home.path("horizon"))
    const [tax, shop] = await engine.horizon.list()
    assert.deepEqual(standing(shop), ["cart completed 2", "pay blocked 0", "mail pending 5"])
    assert.deepEqual(
      [shop.status, shop.needsPerson, shop.plan.features[1].blocker.kind],
      ["paused", false, "credentials"],
    )
    assert.deepEqual([standing(tax), tax.plan.setup.autonomy], [["f1 completed 1", "f2 pending 1"], "supervised"])
    assert.deepEqual(await engine.horizon.view("ses_shop"), shop)
    assert.deepEqual(contentOf(home.path("horizon")), before)
  })

  it("belong to their own folder, follow it when it moves, and otherwise open by id alone", async () => {
    const goals = async ({ engine }) => (await engine.horizon.list()).map(({ plan }) => plan.setup.goal)
    home.write({ ...plan07(tempDir()), ...plan10("/gone/shop") })
    const here = await open()
    assert.deepEqual(await goals(here), [])
    await assert.rejects(here.engine.horizon.view("ses_shop"), /no plan/)
    await here.engine.horizon.resume((await here.engine.horizon.view("0a1b2c3d")).plan.setup.id)
    assert.deepEqual(await goals(here), ["Charge tax"])
    assert.deepEqual(await goals(await open(() => oldProject("/gone/shop"))), ["Charge tax"])
    home.write(plan07(undefined))
    assert.deepEqual(await goals(await open()), ["Open the shop"])
  })

  it("open with the gaps that a model left in them", async () => {
    const { engine, root } = await open()
    const features = [
      { name: "A", acceptanceCriteria: ["x", "y"] },
      { id: "f1", attempts: "two" },
      { id: "f1" },
      { id: "final" },
      7,
    ]
    home.write({
      ...plan07(root),
      "horizon/sessions/ses_shop/plan.json": { createdAt: "soon", milestones: [{ features }] },
    })
    const view = await engine.horizon.view()
    assert.deepEqual(standing(view), ["f2 pending 0", "f1 pending 0", "f3 pending 0", "f4 pending 0"])
    assert.deepEqual([view.plan.setup.goal, view.plan.features[0].criteria], ["Open the shop", "x\ny"])
    home.write({ "horizon/sessions/ses_shop/plan.json": "{" })
    assert.match((await (await Engine.open(root)).horizon.view()).detail, /plan\.json cannot be read/)
  })

  async function resumable(files, options = {}) {
    const rig = await startPlan([feature("other")], options)
    home.write(files(rig.project.root))
    rig.id = (await rig.engine.horizon.list()).at(-1).plan.setup.id
    return rig
  }

  it("are resumed by the supervisor with their notes, and no old file changes", async () => {
    const rig = await resumable(plan07)
    const before = contentOf(home.path("horizon/sessions"))
    assert.match(await rig.plan({ action: "read", id: "ses_shop" }), /was plan ses_shop of parallax-opencode 0\.7\.4/)
    assert.match(await rig.run(), /Blocked: Payment/)
    assert.match(rig.briefs[0].prompt, /Orders have no id yet.*Plain text.*Keep each mail short/s)
    await assert.rejects(rig.engine.horizon.revert(rig.id, "cart"), /kept no edits of cart/)
    await rig.engine.horizon.unblock(rig.id, "pay")
    assert.match(await rig.run(), /The final check and the final audit passed/)
    rig.engine = await Engine.open(rig.project.root)
    assert.deepEqual(await rig.statuses(), ["cart completed 2", "pay completed 1", "mail completed 6"])
    assert.equal((await rig.engine.horizon.list()).length, 2)
    assert.deepEqual(contentOf(home.path("horizon/sessions")), before)
  })

  it("never stand in for a plan that was run since, whatever date they claim", async () => {
    const rig = await startPlan([feature("other")])
    await rig.run()
    home.write(plan10(rig.project.root, { createdAt: "2999-01-01T00:00:00.000Z" }))
    const { status, plan } = await rig.engine.horizon.view()
    assert.deepEqual([status, plan.setup.id], ["completed", rig.id])
    assert.equal((await rig.engine.horizon.list())[0].plan.setup.id, rig.id)
  })

  it("do not complete on their old passes", async () => {
    const features = [{ id: "f1", status: "completed", attempts: [{ verdict: "pass", audit: "accept" }] }]
    const files = { "src/tax.js": "// BROKEN\n" }
    const rig = await resumable((root) => plan10(root, { milestones: [{ features }] }), { files })
    assert.match(await rig.run(), /The check of the whole tree did not hold/)
  })

  it("keep their pause, and are left alone while the old plugin runs them", async () => {
    const pause = { kind: "user-cancelled", evidence: "Esc was pressed" }
    const rig = await resumable((root) => plan10(root, { pause }))
    assert.match((await rig.view()).detail, /Esc was pressed/)
    home.write({ "horizon/0a1b2c3d/autopilot.lock": { owner: "x", expiresAt: Date.now() + 3_600_000 } })
    await assert.rejects(rig.engine.horizon.resume(rig.id), /still running plan 0a1b2c3d/)
    home.write({ "horizon/0a1b2c3d/autopilot.lock": { owner: "x", expiresAt: 1 } })
    await rig.engine.horizon.resume(rig.id)
    await rig.run()
    assert.deepEqual(
      [(await rig.view()).status, await rig.statuses()],
      ["completed", ["f1 completed 1", "f2 completed 2"]],
    )
  })

  it("take the old autonomy where the project names none, and never fewer approvals than it does", async () => {
    home.write({ "horizon/config.json": { autonomyLevel: "semi", maxRetryCycles: 3, testCommand: "npm test" } })
    const autonomies = async (config) => {
      const { engine } = await resumable(plan07, { config })
      return (await engine.horizon.list()).map(({ plan }) => plan.setup.autonomy)
    }
    assert.deepEqual(await autonomies({}), ["semi", "semi"])
    assert.deepEqual(await autonomies({ autonomy: "full" }), ["full", "full"])
    assert.deepEqual(await autonomies({ autonomy: "supervised" }), ["supervised", "supervised"])
  })

  it("are shown under a broken old config, which has to be mended before one starts", async () => {
    const { engine, root } = await open()
    home.write({ ...plan07(root), "horizon/config.json": { autonomyLevel: "Supervised" } })
    const { id } = (await engine.horizon.view()).plan.setup
    await assert.rejects(engine.horizon.resume(id), /config\.json, from parallax-opencode: "autonomyLevel" must be/)
    await assert.rejects(engine.horizon.start("A goal"), /"autonomyLevel" must be/)
    home.write({ "horizon/config.json": '\uFEFF{\r\n// Ask me\r\n"autonomyLevel": "supervised",\r\n}' })
    await engine.horizon.resume(id)
    assert.equal((await engine.horizon.view(id)).plan.setup.autonomy, "supervised")
  })
})
