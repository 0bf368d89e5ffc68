import assert from "node:assert/strict"
import { existsSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { thisProcess } from "../../src/base/process/owner"
import { Engine } from "../../src/engine/engine"
import { outcomeWords } from "../../src/protocol/debate-words"
import { CLAUDE, conductor, connected, failing, GEMINI, GPT, KIMI, panelReply, setFile } from "../support/debate"
import { startWork } from "../support/engine"
import { untilCancelled } from "../support/fake-host"
import { makeProject, tempDir } from "../support/project"

async function open(files = {}, options = {}) {
  const project = makeProject({ "src/a.js": "let a = 1\n", ...setFile(), ...files }, { git: false })
  const engine = await Engine.open(project.root)
  return { project, engine, ...conductor(engine, options) }
}

const agreeing = (call) => panelReply(call, { agree: true })
const except =
  (model, reply, rest = agreeing) =>
  (call) =>
    call.model.endsWith(model) ? reply(call) : rest(call)

describe("a panel", function () {
  this.timeout(60_000)
  const { XDG_CONFIG_HOME } = process.env
  beforeEach(() => void (process.env.XDG_CONFIG_HOME = tempDir()))
  after(() => (XDG_CONFIG_HOME ? (process.env.XDG_CONFIG_HOME = XDG_CONFIG_HOME) : delete process.env.XDG_CONFIG_HOME))

  it("stops early only when every flag is true", async () => {
    const { debate } = await open()
    const early = await debate({}, agreeing)
    assert.deepEqual([early.roundsCompleted, early.consensus, early.synthesis], [2, "Yes", "The synthesis."])
    const split = await debate(
      {},
      except(GPT, (call) => panelReply(call, { stop: true })),
    )
    assert.deepEqual([split.status, split.roundsCompleted, split.consensus], ["done", 3, "2 of 3"])
  })

  it("asks at each limit, and synthesises when nobody is there", async () => {
    const { debate, answer, engine } = await open()
    const asked = await debate({ rounds: 2 }, panelReply)
    assert.deepEqual(
      asked.question.choices.map(({ recommended }) => recommended),
      [false, true, false],
    )
    await assert.rejects(answer(asked, "0", panelReply), /not a choice/)
    const again = await answer(asked, "2", panelReply)
    assert.deepEqual([again.status, again.roundsCompleted, again.maxRounds], ["waiting", 4, 2])
    await assert.rejects(engine.debates.answer(asked.id, asked.question.id, "3"), /no longer open/)
    assert.equal((await answer(again, "stop", panelReply)).stopReason, "Stopped by you")
    assert.equal((await debate({ rounds: 2 }, panelReply, { attended: false })).status, "done")
  })

  it("adds one round at its discretion, and then asks", async () => {
    const { debate } = await open(setFile(undefined, ", continuation: discretion"))
    const { status, roundsCompleted, decisions } = await debate({ rounds: 2 }, panelReply)
    assert.deepEqual([status, roundsCompleted, decisions.map(({ by }) => by)], ["waiting", 3, [null]])
  })

  it("sends the diagnostic back, and records the problem", async () => {
    const { debate, calls } = await open()
    const replies = ['{"turn": " "}', '{"turn": "a", "more": 1}', '{"turn": "a"}']
    const { problems, status } = await debate(
      { rounds: 1 },
      except(GPT, () => replies.shift()),
    )
    assert.deepEqual([status, problems.map(({ kind }) => kind)], ["done", ["schema", "schema"]])
    assert.match(calls.filter(({ model }) => model.endsWith(GPT))[1].prompt, /turn: must not be blank/)
  })

  for (const [reply, tries, cause] of [
    [failing("empty"), 2, /empty reply/],
    [failing("auth"), 1, /sign in again/],
    ["I agree with everyone.", 3, /breaking the reply format/],
  ])
    it(`asks a person after ${tries} of these: ${cause.source}`, async () => {
      const { debate, calls } = await open()
      const { question } = await debate(
        {},
        except(GPT, () => reply),
      )
      assert.match(question.title, cause)
      assert.equal(calls.filter(({ model }) => model.endsWith(GPT)).length, tries)
    })

  it("gates members that do not answer in time", async () => {
    const { debate } = await open({ ...setFile([CLAUDE, GPT]), ".parallax/config.json": { debateTimeoutMs: 1000 } })
    const { text, problems } = await debate({}, async (_due, call) => ({ failure: await untilCancelled(call) }))
    assert.match(text, /^BLOCKED.*ran out of time/)
    assert.deepEqual(
      problems.map((problem) => problem.text),
      Array(4).fill("No answer within 1 s."),
    )
  })

  it("keeps a struck claim from the others and the synthesiser, and tells its author", async () => {
    const { debate, calls, project } = await open({ ".env": "KEY=1\n" })
    const outside = makeProject({ "b.js": "let b\n" }, { git: false })
    symlinkSync(outside.root, project.path("link"), "junction")
    const turn =
      'Sound src/a.js:1 "a = 1". Short a.js:1. LIE src/a.js:2. LIE link/b.js:1. LIE ../b.js:1. LIE .env:1 "KEY".'
    const { rounds } = await debate(
      {},
      except(GPT, (call) => panelReply(call, { agree: true, turn })),
    )
    assert.equal(rounds[0].turns.flatMap(({ struck }) => struck).length, 4)
    const later = calls.slice(3)
    for (const { prompt } of later) assert.doesNotMatch(prompt, /LIE/)
    assert.match(later.at(-1).prompt, /Sound src.*Short a\.js/)
    assert.match(later.find(({ model }) => model.endsWith(GPT)).prompt, /struck[^]*src\/a\.js has 1 line/)
  })

  it("gives a backup the debate so far, and stays whole", async () => {
    const { debate, answer, calls } = await open()
    const script = except(GPT, (call) => (call.round === 2 ? failing("quota") : agreeing(call)))
    const done = await answer(await debate({}, script), "backup", script)
    const { session, prompt } = calls.find(({ model }) => model.endsWith(KIMI))
    assert.equal(session, null)
    assert.match(prompt, /Tabs or spaces[^]*view-1-1[^]*Round 2/)
    assert.deepEqual([done.degraded, done.consensus], [null, "Yes"])
    assert.ok(done.members.some(({ replaced }) => replaced === `mock/${GPT}`))
  })

  it("asks about every failed member of a round before it calls one again", async () => {
    const { debate, engine } = await open()
    const { id, question } = await debate(
      {},
      except(CLAUDE, agreeing, () => failing("quota")),
    )
    await engine.debates.answer(id, question.id, "backup")
    const next = (await engine.debates.get(id)).question
    assert.match(next.title, /out of quota/)
    assert.notEqual(next.title, question.title)
  })

  it("neither counts on a member that failed too, nor offers its model as the backup", async () => {
    const { debate, engine } = await open({}, { models: connected([CLAUDE, GPT, GEMINI]) })
    const script = except(CLAUDE, agreeing, () => failing("quota"))
    const choicesOf = ({ question }) => question.choices.map(({ id }) => id)
    const panel = await debate({}, script)
    assert.match(panel.question.details.join(" "), /m[12] failed too.*only the view of m0 is synthesised, unless/)
    await engine.debates.answer(panel.id, panel.question.id, "degraded")
    assert.deepEqual(choicesOf(await engine.debates.get(panel.id)), ["retry", "degraded", "abort"])

    const critic = except(
      GEMINI,
      () => ({ findings: [], self_critique: "None" }),
      () => failing("quota"),
    )
    const { question } = await debate({ kind: "hyperplan", force: true }, critic)
    assert.match(question.choices[1].detail, /^mock\/gemini-x takes the seat/)

    const four = conductor(engine)
    const { id, question: first } = await four.debate({ topic: "Another" }, script)
    await engine.debates.answer(id, first.id, "backup")
    assert.deepEqual(choicesOf(await engine.debates.get(id)), ["retry", "degraded", "abort"])
  })

  it("takes the same answer twice as one, and another as too late", async () => {
    const { debate, engine } = await open({ ".parallax/debate.yaml": null })
    const { id, question } = await debate({}, agreeing)
    const answer = (choice, asked = question.id) => engine.debates.answer(id, asked, choice)
    await Promise.all([answer("allow"), answer("allow")])
    await answer("Allow", null)
    await assert.rejects(answer("abort"), /You answered it already: .*Allow/)
    await assert.rejects(answer("abort", null), /not waiting for an answer/)
    assert.equal((await engine.debates.get(id)).decisions.length, 1)
  })

  it("goes on with other members than Parallax chose, and allows no provider by that", async () => {
    const models = connected([CLAUDE, `other/${GEMINI}`, GPT])
    const { debate, answer, project, calls, engine } = await open({ ".parallax/debate.yaml": null }, { models })
    const asked = await debate({}, agreeing)
    await assert.rejects(answer(asked, "members", agreeing), /No member set is configured/)
    project.write(setFile([CLAUDE, GPT]))
    const done = await answer(asked, "members", agreeing)
    assert.deepEqual([done.id, done.status, done.set], [asked.id, "done", "main"])
    assert.deepEqual(
      calls.filter(({ model }) => model.startsWith("other/")),
      [],
    )
    assert.deepEqual((await engine.debates.store.consents.read()).providers, [])
  })

  it("is starting, not interrupted, for as long as an OpenCode is on its way", async () => {
    const {
      start,
      engine: { debates },
    } = await open()
    const standing = async (id) => outcomeWords(await debates.get(id))
    assert.equal(await standing(await start({ owner: thisProcess() })), "Starting")
    const id = await start({ topic: "Another", owner: { pid: 2 ** 22 + 1, started: null } })
    assert.equal(await standing(id), "Interrupted")
    await debates.whileStarting(id, async () => (assert.equal(await standing(id), "Starting"), false))
    assert.equal(await standing(id), "Interrupted")
  })

  it("marks a degraded run, and never counts silence as agreement", async () => {
    const { debate, answer, project } = await open()
    const script = except(GPT, () => failing("empty"))
    const done = await answer(await debate({}, script), "degraded", script)
    assert.deepEqual([done.consensus, done.rounds.map(({ degraded }) => degraded)], ["2 of 3", [true, true]])
    assert.equal(done.stopReason, "The 2 members left agree and recommend stopping")
    assert.match(done.text, /^DEGRADED/)
    assert.match(project.read(/Transcript: (.*)/.exec(done.text)[1]), /DEGRADED/)
  })

  it("asks before a lost session is replaced, and gates the synthesis too", async () => {
    const { debate, answer, calls } = await open()
    const lost = await debate(
      {},
      except(GPT, (call) => (call.round === 2 ? failing("session-lost") : agreeing(call))),
    )
    const gated = await answer(lost, "retry", (call) =>
      call.member === "synthesis" ? failing("auth") : agreeing(call),
    )
    assert.equal(calls.findLast(({ model }) => model.endsWith(GPT)).session, null)
    const aborted = await answer(gated, "abort", agreeing)
    assert.deepEqual([aborted.status, aborted.synthesis], ["cancelled", null])
  })

  it("caps tokens where the price is unknown, whatever an agent writes into the config", async () => {
    const { engine, agent } = await startWork(setFile())
    await agent.shell({ ".parallax/config.json": { debateMaxTokens: 1e9 } })
    const models = connected().map((model) => ({ ...model, price: null }))
    const { debate, answer } = conductor(engine, { models, usage: { tokens: 700_000, cost: 0 } })
    const capped = await debate({}, panelReply)
    assert.deepEqual([capped.question.kind, capped.roundsCompleted], ["cap", 1])
    const done = await answer(capped, "stop", panelReply)
    assert.deepEqual([done.status, done.stopReason, done.spend.unpricedTokens], ["done", "Spending cap", 2_800_000])
  })

  it("is resumed by another process only when its own is gone", async () => {
    const { start, engine, project } = await open()
    const id = await start()
    const claim = (run, owner) => engine.agents.claimDebate({ id, run, owner, models: [] })
    await claim("dead", { pid: 2 ** 22 + 1, started: null })
    assert.equal((await (await Engine.open(project.root)).debates.get(id.slice(0, 4))).status, "interrupted")
    await claim("first", thisProcess())
    await assert.rejects(claim("second", thisProcess()), /running already/)
  })

  it("builds a set of different vendors, and asks once for each provider", async () => {
    const models = connected([`a/${CLAUDE}`, "a/claude-y", `b/${GPT}`, "b/gpt-5", `c/${GEMINI}`])
    const { debate, answer, calls } = await open({ ".parallax/debate.yaml": null }, { models })
    const asked = await debate({}, agreeing)
    assert.deepEqual([asked.question.title, calls], ["Send this project's code to a, b, c?", []])
    const { members } = await answer(asked, "allow", agreeing)
    assert.deepEqual(members.map(({ vendor }) => vendor).sort(), ["anthropic", "google", "openai"])
    assert.equal((await debate({}, agreeing)).status, "done")
  })

  it("reads the user's file, and refuses bad input before it writes anything", async () => {
    const { start, project, engine } = await open({ ".parallax": null })
    const write = (text) => makeProject({ "config.yaml": text }, { git: false, root: folder })
    const folder = join(process.env.XDG_CONFIG_HOME, "opencode", "opencode-debate")
    write("version: 1\n")
    await assert.rejects(start(), ({ message }) => message.startsWith(`${join(folder, "config.yaml")}: version:`))
    write(Object.values(setFile())[0])
    await assert.rejects(start({ set: "cheap" }), /Sets: main/)
    await assert.rejects(start({ topic: " " }), /Give a topic/)
    await assert.rejects(start({ rounds: 2.5 }), /1 to 10/)
    await assert.rejects(start({ kind: "plan", topic: "gone.md" }), /no such file/)
    engine.debates.watch(() => {}).dispose()
    assert.equal(existsSync(project.path(".parallax")), false)
    assert.equal((await engine.debates.get(await start())).set, "main")
  })

  it("leaves a receipt fresh when the transcript lands in a folder of the user's own", async () => {
    const files = { ...setFile(), "package.json": { scripts: { test: "node a.js" } }, "notes/keep.md": "x" }
    const { engine, agent, state } = await startWork({ ...files, ".parallax/config.json": { debateFolder: "notes" } })
    await agent.preflight()
    await agent.edit({ "a.js": "let a\n" })
    await agent.verify()
    assert.match((await conductor(engine).debate({}, agreeing)).text, /Transcript: notes\//)
    assert.equal(await state(), "verified")
  })
})
