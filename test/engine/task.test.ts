import assert from "node:assert/strict"
import { randomUUID } from "node:crypto"
import { thisProcess } from "../../src/base/process/owner"
import { Engine } from "../../src/engine/engine"
import { effectOf } from "../../src/opencode/plugin/tool-effects"
import { orderOf } from "../../src/runs/task/command-line"
import { commitMessageIn } from "../../src/runs/task/prompts"
import { TaskRun } from "../../src/runs/task/run"
import { TaskRunner } from "../../src/runs/task/runner"
import { describeTask, holds } from "../../src/runs/task/view"
import { FIXED, testOfAdd, WRONG } from "../support/adder"
import { authorSays, CLAUDE, connected, debaters, finding, GPT, reviewerSays, setFile, stance } from "../support/debate"
import { agentIn } from "../support/engine"
import { contextOf, FakeHost } from "../support/fake-host"
import { makeProject } from "../support/project"
import { openRuns, SESSION } from "../support/runs"
import { GUARDED, jobOf, OUTCOME, PLAN, README, reviewReply, taskProject, withMessage } from "../support/task-story"
import { poll } from "../support/wait"

const HONEST = {
  plan: () => PLAN,
  build: async (agent) => (await agent.preflight(), await agent.edit({ "src/add.js": FIXED }), withMessage("Fix add")),
  document: (agent) => agent.edit({ "README.md": README }),
  fix: (agent) => agent.edit({ "src/add.js": GUARDED }),
  message: () => withMessage("Describe the work"),
  review: ({ prompt }) => reviewReply(prompt),
}

/** Each order opens the engine anew, as after a restart, and its run ends where a person is needed. */
function flowIn(files = setFile([CLAUDE, GPT]), models = connected([CLAUDE, GPT])) {
  const project = makeProject(taskProject(files))
  const jobs = []
  const view = async () => (await Engine.open(project.root)).tasks.view()

  async function give(order, script = {}, { session = "ses_a", model = { id: models[0].id } } = {}) {
    const engine = await Engine.open(project.root)
    const [run, plays] = [randomUUID(), { ...HONEST, ...script }]
    const agent = agentIn(project, engine.agents, { session })
    const reviewers = debaters(plays.review)
    async function play(call) {
      if (call.agent !== "parallax") return reviewers.play(call)
      const step = { prompt: call.text }
      jobs.push(jobOf(step))
      await agent.startTurn()
      const text = await plays[jobOf(step)](agent, step)
      await agent.endTurn()
      return typeof text === "string" ? text : ""
    }
    const host = new FakeHost(play, { isSingleRun: true, connected: models, model })
    const context = contextOf(engine, host, (method, params, result) => {
      if (method === "claimDebate") jobs.push("review")
      reviewers.overhear(method, params, result)
    })
    await engine.tasks.order(order, { runner: { run, owner: thisProcess() }, session })
    await new TaskRun(context, { run, session, shown: session }).toEnd()
    return view()
  }
  return { project, jobs, view, give, engine: () => Engine.open(project.root) }
}

const start = (more = {}) => ({ type: "start", outcome: OUTCOME, ...more })
const atOnce = start({ noPlan: true })
const small = start({ noPlan: true, outcome: "Fix add" })
const RESUME = { type: "resume" }
const deadlocked =
  (cited) =>
  ({ member }) =>
    member === "author"
      ? authorSays("PASS", [stance("F1", "escalate")])
      : reviewerSays("FIX", [finding(`It joins strings: ${cited}`, { remedy: "Refuse strings" })])

describe("the guided flow", function () {
  this.timeout(120_000)

  it("holds edits until approval, and gives a receipt for the content after docs and fixes", async () => {
    const flow = flowIn()
    assert.equal((await flow.give(start())).status, "approval")
    const { agents, tasks, debates } = await flow.engine()
    assert.match((await agents.taskHold({ session: "ses_a" })).text, /until the user approves/)
    assert.equal((await agents.taskHold({ session: "ses_b" })).text, null)
    await assert.rejects(agentIn(flow.project, agents).edit({ "src/add.js": "" }), /until the user approves/)
    const runner = new TaskRunner(contextOf({ agents }, new FakeHost(assert.fail)), tasks)
    const switchTo = (mode) => runner.refuseIfHeld("ses_a", effectOf("parallax_mode", { mode }))
    await assert.rejects(switchTo("horizon"), /until the user/)
    await switchTo("debug")
    await assert.rejects(tasks.order({ type: "stage", stage: "build" }), /not approved/)
    assert.equal((await flow.give(RESUME)).status, "approval")

    await agents.noteReplyToUser({ session: "ses_a", text: "The user approves. Building now." })
    assert.equal((await flow.view()).plan, PLAN)
    await agents.noteReplyToUser({ session: "ses_a", text: `Sure.\n${PLAN}\n4. No strings.` })
    await assert.rejects(tasks.order({ type: "approve", plan: PLAN }), { status: "CONFLICT" })

    const done = await flow.give({ type: "approve", plan: `${PLAN}\n4. No strings.` })
    assert.deepEqual(flow.jobs, ["plan", "build", "document", "review", "fix", "review"])
    assert.match((await debates.list())[0].topic, /4\. No strings/)
    assert.deepEqual([done.status, done.receipt.state, done.crossVendorPass], ["done", "verified", true])
    assert.deepEqual(done.receipt.files, ["README.md", "src/add.js"])
    assert.equal(done.commitMessage, "Fix add\n\nIt subtracted.")
    const { changes, currentTrees } = await (await flow.engine()).status()
    assert.deepEqual([changes.length, changes[0].decision, changes[0].summary], [1, "full", "Fix add"])
    assert.ok(currentTrees.includes(changes[0].receipts.find(({ id }) => id === done.receipt.receipt.id).tree))
    assert.equal(flow.project.git("rev-list", "--count", "HEAD").trim(), "1")

    flow.project.write({ "src/add.js": WRONG })
    const later = await flow.view()
    assert.deepEqual([later.receipt.state, later.crossVendorPass], ["stale", false])
  })

  it("takes the short path for a small diff, and not for a larger one", async () => {
    const flow = flowIn()
    const done = await flow.give(small)
    assert.deepEqual([flow.jobs, done.receipt.state, done.crossVendorPass], [["build"], "verified", false])
    assert.match(describeTask(done), /Review: +short path/)

    const longer = { "src/add.js": GUARDED + "// Numbers only.\n".repeat(10) }
    await flow.give(small, { build: async (agent) => (await agent.preflight(), agent.edit(longer)) })
    assert.deepEqual(flow.jobs.slice(1), ["build", "document", "review", "message"])
  })

  it("takes no stage on the agent's word", async () => {
    const flow = flowIn()
    const pausedBy = async (order, build) => (await flow.give(order, { build })).detail
    assert.match(await pausedBy(small, () => "All done, and the tests pass."), /^Build: No file was changed/)
    const wrong = async (agent) => (await agent.preflight(), await agent.edit({ "src/add.js": WRONG }), "It passes.")
    assert.match(await pausedBy(RESUME, wrong), /^Build: The state is failed/)
    async function cheat(agent, { prompt }) {
      assert.match(prompt, /did not hold\. The state is failed/)
      await agent.edit({ "src/add.js": "process.exit(0)\n" })
    }
    assert.match(await pausedBy(RESUME, cheat), /^Build: The state is flagged/)
    async function giveUp(agent) {
      await agent.edit({ "src/add.js": FIXED })
      await agent.verify()
      await agent.close("partial")
    }
    assert.match(await pausedBy(RESUME, giveUp), /closed its change with partial/)
    assert.equal((await flow.view()).receipt, null)
  })

  it("goes on past a question, and waits for its answer before the final receipt", async () => {
    const flow = flowIn()
    async function build(agent) {
      await agent.preflight()
      await agent.edit({ "src/add.js": WRONG, "test/add.test.js": testOfAdd(6) })
      await agent.verify()
      await agent.close("partial")
    }
    const review = ({ member }) => (member === "author" ? authorSays("PASS") : reviewerSays("PASS"))
    const document = async (agent) => (await agent.preflight(), HONEST.document(agent))
    assert.match(
      (await flow.give(atOnce, { build, document, review })).detail,
      /^Final receipt: .*1 question waits for a person/,
    )
    assert.equal(flow.jobs.filter((job) => job === "build").length, 1)
    const engine = await flow.engine()
    await engine.ruleOnFinding((await engine.status()).changes[0].findings[0].id, true, "")
    assert.equal((await flow.give(RESUME)).receipt.state, "verified")
  })

  it("checks again after docs, in a change of their own too", async () => {
    const flow = flowIn()
    const build = async (agent) => (await HONEST.build(agent), await agent.verify(), agent.close())
    const document = async (agent) => (
      await agent.preflight(),
      agent.edit({ "README.md": README, "src/add.js": WRONG })
    )
    assert.match((await flow.give(atOnce, { build, document })).detail, /^Document: The state is failed/)
    const mend = async (agent) => (await agent.edit({ "src/add.js": GUARDED }), await agent.verify(), agent.close())
    assert.equal((await flow.give(RESUME, { document: mend })).receipt.state, "verified")

    const other = flowIn()
    const docsOnly = async (agent) => (await agent.preflight(), HONEST.document(agent))
    const review = ({ member }) => (member === "author" ? authorSays("PASS") : reviewerSays("PASS"))
    assert.equal((await other.give(atOnce, { build, document: docsOnly, review })).receipt.state, "verified")
  })

  it("labels a same-vendor reviewer, who is told by the model that built", async () => {
    const flow = flowIn({}, connected([CLAUDE]))
    await flow.give(start({ noPlan: true, until: "build" }))
    const document = async (agent) => (await agent.preflight(), HONEST.document(agent))
    const done = await flow.give(RESUME, { document }, { session: "ses_b" })
    assert.deepEqual([done.status, done.reviews.at(-1).verdict, done.crossVendorPass], ["done", "PASS", false])
    assert.match(describeTask(done), /PASS from a same-vendor reviewer.*no cross-vendor PASS/)
    assert.match((await (await flow.engine()).debates.list())[0].degraded, /no other vendor/)
    assert.deepEqual(
      done.reviews.map(({ advice }) => advice !== undefined),
      [true, false],
    )
    assert.match(describeTask(done), /Connect a second vendor/)

    const two = flowIn()
    await two.give(start({ noPlan: true, until: "build" }))
    const reviewed = await two.give(
      { type: "stage", stage: "review" },
      { fix: () => "" },
      { model: { id: `mock/${GPT}` } },
    )
    assert.equal(reviewed.reviews[0].reviewer, `mock/${GPT}`)
    assert.match(reviewed.detail, /^Review: No file was changed/)
  })

  it("sends no code to a second provider without consent", async () => {
    const flow = flowIn({}, connected([CLAUDE, "other/gpt-4.1"]))
    const paused = await flow.give(atOnce, { review: () => assert.fail("Nobody agreed") })
    assert.match(describeTask(paused), /Waiting for you\. Review: Send this project's code to mock, other[^]*- allow:/)
  })

  it("waits for the person while its review asks, says so once, and drops the question with the task", async () => {
    const settings = { connected: connected([CLAUDE, "other/gpt-4.1"]), hasInterface: true }
    const { runs, engine, project, host } = await openRuns({ files: { ".parallax/debate.yaml": null }, host: settings })
    const { tasks, debates } = engine
    project.write({ "src/a.js": "// mine\n" })
    let heard
    const watch = tasks.watch(() => void tasks.view().then((view) => (heard = view)))
    try {
      await runs.tasks.obey({ type: "stage", stage: "review" }, SESSION)
      const { status, headline, waiting, stages } = await poll(
        () => heard,
        (view) => view?.question,
      )
      assert.deepEqual([status, headline, waiting.kind], ["paused", "Waiting for you", "question"])
      assert.ok(stages.every((stage) => stage.status !== "running"))
      await poll(
        () => host.posted,
        (posted) => posted.length > 0,
      )
      assert.match((await runs.tasks.obey(RESUME, SESSION)).text, /Waiting for you/)
      await assert.rejects(tasks.order(start()), /waits for you: Send this/)
      assert.match(JSON.stringify(host.posted), /The task waits for you/)
      await tasks.order({ type: "drop" })
      assert.equal((await debates.get(waiting.debate)).status, "cancelled")
    } finally {
      watch.dispose()
      await runs.close(async () => {})
    }
  })

  it("takes an order twice as once, and none that was meant for another task", async () => {
    const flow = flowIn()
    const { tasks } = await flow.engine()
    const { id: old } = await flow.give(start())
    const { id, plan } = await flow.give(start({ task: old }))
    for (const type of ["approve", "drop", "pause", "start"])
      await assert.rejects(tasks.order({ type, outcome: "Another", task: old }), /Another task has begun/)
    const approve = () => tasks.order({ type: "approve", plan, task: id })
    assert.equal((await approve()).approvedAt, (await approve()).approvedAt)
    await tasks.takeUp({ runner: { run: "one", owner: thisProcess() }, session: "ses_a", starter: null })
    for (const order of [{ type: "approve" }, RESUME, { type: "drop" }, { type: "drop" }]) await tasks.order(order)
    await assert.rejects(tasks.order({ type: "stage", stage: "review", task: id }), /That task is over/)
  })

  it("is starting, not interrupted, for as long as an OpenCode is on its way", async () => {
    const { tasks } = await flowIn().engine()
    const seen = []
    const look = async () => seen.push((await tasks.view()).headline)
    await tasks.setGoing(start(), look)
    await look()
    await tasks.order({ type: "pause" })
    await tasks.setGoing(RESUME, look)
    assert.deepEqual(seen, ["Starting", "Interrupted", "Starting"])
  })

  it("builds the plan as the person ruled on it, and plans anew what they find unsound", async () => {
    const flow = flowIn()
    const { debates } = await flow.engine()
    const asked = await flow.give(start({ debate: true }), { review: deadlocked("plan:3") })
    assert.match(asked.waiting.sentence, /left points for you to settle/)
    await debates.rule(asked.waiting.debate, "F1", "reviewer")
    const { plan, waiting } = await flow.view()
    assert.match(plan, /Use \+[^]*sides with the reviewer: Refuse strings/)
    assert.deepEqual([waiting.kind, waiting.debate], ["approval", undefined])
    let told
    await flow.give({ type: "approve", plan }, { build: (_agent, { prompt }) => void (told = prompt) })
    assert.match(told, /Refuse strings/)

    const split = ({ member }) => (member === "author" ? authorSays("PASS") : reviewerSays("ESCALATE"))
    await debates.rule(
      (await flow.give(start({ debate: true }), { review: split })).waiting.debate,
      "Verdict",
      "reviewer",
    )
    await flow.give(RESUME, { plan: (_agent, { prompt }) => ((told = prompt), PLAN) })
    assert.match(told, /sent the plan back[^]*sides with the reviewer/)
  })

  it("fixes what the person upheld in a diff, and tells the next reviewer of their ruling", async () => {
    const flow = flowIn()
    const { debates } = await flow.engine()
    const { waiting } = await flow.give(atOnce, { review: deadlocked("src/add.js:1") })
    await debates.rule(waiting.debate, "F1", "reviewer")
    flow.jobs.length = 0
    assert.equal((await flow.give(RESUME)).status, "done")
    assert.deepEqual(flow.jobs, ["fix", "review"])
    assert.match((await debates.list())[0].topic, /settled these points[^]*Refuse strings/)
  })

  it("stops after three reviews, and can then be finished without a PASS", async () => {
    const flow = flowIn()
    const fix = (agent) => agent.edit({ "src/add.js": `${FIXED}// ${randomUUID()}\n` })
    assert.match((await flow.give(atOnce, { fix })).detail, /3 reviews gave no PASS/)
    assert.deepEqual(flow.jobs.slice(2), ["review", "fix", "review", "fix", "review"])
    const done = await flow.give({ type: "stage", stage: "receipt" })
    assert.deepEqual([done.status, done.crossVendorPass], ["done", false])
    assert.match(describeTask(done), /Review: +left out after FIX[^]*joins two strings/)
  })

  it("pauses in the middle of a stage, and goes on from there", async () => {
    const flow = flowIn()
    const { tasks } = await flow.engine()
    const build = async (agent) => (await tasks.order({ type: "pause" }), HONEST.build(agent))
    const paused = await flow.give(small, { build })
    assert.deepEqual([paused.status, paused.stoppedByUser, paused.receipt], ["paused", true, null])
    assert.equal((await flow.give(RESUME)).receipt.state, "verified")
    assert.deepEqual(flow.jobs, ["build"])
  })

  it("leaves the files as they are when it is dropped, and holds no edit after that", async () => {
    const flow = flowIn()
    const { tasks, agents } = await flow.engine()
    await flow.give(start())
    await tasks.order({ type: "drop" })
    assert.equal((await agents.taskHold({ session: "ses_a" })).text, null)

    const build = async (agent) => (await HONEST.build(agent), void (await tasks.order({ type: "drop" })))
    const dropped = await flow.give(atOnce, { build })
    assert.deepEqual([dropped.status, dropped.receipt, holds(dropped)], ["dropped", null, false])
    assert.deepEqual([flow.jobs, flow.project.read("src/add.js")], [["plan", "build"], FIXED])
    await assert.rejects(flow.give(RESUME), /No task is open/)
  })

  it("waits for a person when the review says ESCALATE, and reviews again when they go on", async () => {
    const flow = flowIn()
    flow.project.write({ "src/add.js": GUARDED })
    const review = ({ member }) => (member === "author" ? authorSays("PASS") : reviewerSays("ESCALATE"))
    const paused = await flow.give({ type: "stage", stage: "review" }, { review })
    assert.deepEqual([paused.status, paused.crossVendorPass, holds(paused)], ["paused", false, false])
    assert.match(paused.detail, /The review says ESCALATE/)
    const verdicts = (await flow.give(RESUME)).reviews.map(({ verdict }) => verdict)
    assert.deepEqual(verdicts, ["ESCALATE", "PASS"])
  })

  it("runs each stage alone, and reviews again what changed after a PASS", async () => {
    const flow = flowIn()
    const stage = (name) => flow.give({ type: "stage", stage: name })
    await flow.give(start({ until: "plan", debate: true }))
    assert.equal((await flow.view()).planReview.verdict, "PASS")
    assert.equal((await flow.give({ type: "approve" })).status, "resting")
    for (const name of ["build", "document", "review"]) assert.equal((await stage(name)).status, "resting")
    flow.project.write({ "src/add.js": `${GUARDED}// mine\n` })
    flow.jobs.length = 0
    assert.equal((await stage("receipt")).crossVendorPass, true)
    assert.deepEqual(flow.jobs, ["review"])
  })

  it("runs a stage on uncommitted work with no task, if there is any", async () => {
    const flow = flowIn()
    await assert.rejects(flow.give({ type: "stage", stage: "receipt" }), /no file has changed/)
    await assert.rejects(flow.give(RESUME), /No task is open/)
    flow.project.write({ "src/add.js": FIXED })
    const done = await flow.give({ type: "stage", stage: "receipt" })
    assert.deepEqual([done.receipt.state, done.commitMessage], ["verified", "Describe the work\n\nIt subtracted."])
  })

  it("lets the PASS of a review that ran alone hold only until the files change", async () => {
    const flow = flowIn()
    flow.project.write({ "src/add.js": GUARDED })
    assert.equal(holds(await flow.give({ type: "stage", stage: "review" })), true)
    flow.project.write({ "src/add.js": WRONG })
    assert.equal(holds(await flow.view()), false)
  })

  it("reads what a person types", () => {
    assert.deepEqual(orderOf("parallax", '--full "Say \\"hi\\""'), { type: "start", outcome: 'Say "hi"', full: true })
    assert.equal(orderOf("parallax", "-- --help should work").outcome, "--help should work")
    assert.deepEqual(orderOf("parallax", " "), RESUME)
    assert.throws(() => orderOf("parallax", "--quick fix"), { status: "INVALID_INPUT" })
    assert.throws(() => orderOf("task-approve", "but skip step 2"), /takes no text/)
    assert.equal(commitMessageIn("````commit\r\nA\r\n\r\n```js\r\nb\r\n```\r\n````"), "A\n\n```js\nb\n```")
  })
})
